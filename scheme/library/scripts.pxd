from scheme.core.environment cimport Globals
from scheme.core.machine cimport Frame, Machine, Node, Pending, frame_of, top_frame
from scheme.library.control cimport Unread

cdef long long MANY


cdef class Script(Node):
    cdef str name
    cdef object steps
    cdef Frame frame

    cdef resume(self, Machine m, Pending pending, value)
    cdef recover(self, Machine m, failure)


cpdef script(Machine m, steps)
cpdef list new_stack(Machine m, steps)
cpdef tail_call(Machine m, procedure, list arguments)
cpdef Globals callers_globals(Machine m)
