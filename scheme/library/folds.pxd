cimport cython

from scheme.core.data cimport Pair, Procedure, make_list
from scheme.core.machine cimport Frame, Machine, Node, Pending, frame_of
from scheme.library.lists cimport search

cdef long long MANY
cdef object NIL


cdef class Routine(Node):
    cdef object callee, result
    cdef Py_ssize_t count

    cdef Frame ask(self, Machine m, value)
    cdef start(self, Machine m, callee)
    cdef evaluate(self, Machine m, Frame frame)
    cdef resume(self, Machine m, Pending pending, value)
    cdef go_on(self, Machine m, Frame frame, value)


cdef class Mapping(Routine):
    cdef list lists, values

    @cython.locals(pair=Pair, slot=Py_ssize_t)
    cdef Frame ask(self, Machine m, value)

@cython.locals(mapping=Mapping)
cdef _mapping(Machine m, callee, list lists, list values)


cdef class Stepping(Routine):
    cdef str name
    cdef object steps

    cdef Frame ask(self, Machine m, value)

@cython.locals(stepping=Stepping)
cpdef step_through(Machine m, callee, steps)
