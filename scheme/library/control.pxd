from scheme.core.analyser cimport Analyser
from scheme.core.data cimport Procedure, make_list
from scheme.core.environment cimport Globals, rebound
from scheme.core.expander cimport Expander
from scheme.core.machine cimport Frame, Invocation, Machine, Node, Pending, frame_of, top_frame

cdef long long MANY


cdef class Unread(Node):
    cdef object expression

    cdef evaluate(self, Machine m, Frame frame)


cdef class Boundary(Node):
    cdef long long kept
    cdef bint cut_short

    cdef resume(self, Machine m, Pending pending, value)
    cdef recover(self, Machine m, failure)
