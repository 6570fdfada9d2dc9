cimport cython

from scheme.core.data cimport cons
from scheme.core.environment cimport Globals
from scheme.core.expander cimport Known
from scheme.core.machine cimport Frame, Invocation, Lambda, Machine, Node, top_frame
from scheme.library.setting cimport Setting
from scheme.library.simulation cimport call_of

cdef Globals STANDARD


@cython.final
cdef class Past:
    cdef readonly object listed
    cdef readonly bint was_given
    cdef object stream

cdef _symbol(str move)

@cython.locals(machine=Machine, setting=Setting)
cpdef play_side(me, them, long long fuel, tuple stream, int language, Past past, bint trace)

@cython.locals(node=Node, frame=Frame, call=Invocation)
cdef _decide(Machine machine, Known me, them, Past past)
