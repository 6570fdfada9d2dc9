cimport cython

from scheme.core.data cimport Procedure
from scheme.core.environment cimport Globals
from scheme.core.expander cimport Known
from scheme.core.machine cimport Frame, Invocation, Lambda, Machine, Node, frame_of, top_frame
from scheme.library.setting cimport Setting

cdef Globals STANDARD

@cython.locals(machine=Machine, setting=Setting)
cdef _play_side(me, them, fuel, tuple stream, trace)

@cython.locals(node=Node, frame=Frame)
cdef _decide(Machine machine, me, them)
