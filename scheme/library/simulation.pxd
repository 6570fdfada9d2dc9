from scheme.core.data cimport Pair, Procedure, Signature, make_list
from scheme.core.machine cimport Frame, Invocation, Machine, Node, Pending, frame_of
from scheme.library.control cimport Unread
from scheme.library.lists cimport is_equal

cdef long long MANY

cpdef Invocation call_of(Machine m, procedure, me, them, past)


cdef class Playing(Node):
    cdef object me, them, past

    cdef resume(self, Machine m, Pending pending, value)
    cdef recover(self, Machine m, failure)


cdef class Outcome(Node):
    cdef resume(self, Machine m, Pending pending, value)


cdef _quoted(datum)
