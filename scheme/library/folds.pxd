cimport cython

from scheme.core.data cimport Pair, Procedure, cons, make_list
from scheme.core.machine cimport Closure, Direct, Frame, Machine, Node, Pending, frame_of
from scheme.library.lists cimport search

cdef long long MANY
cdef object NIL, VOID


cdef class Routine(Node):
    cdef object callee, result
    cdef Py_ssize_t count

    cdef Frame ask(self, Machine m, value)
    cdef start(self, Machine m, callee)
    cdef evaluate(self, Machine m, Frame frame)
    cdef resume(self, Machine m, Pending pending, value)
    cdef go_on(self, Machine m, Frame frame, value)


cdef class Mapping(Routine):
    cdef object rest
    cdef Frame others
    cdef Pair last

    @cython.locals(pair=Pair, slot=Py_ssize_t)
    cdef Frame ask(self, Machine m, value)


cdef class Map(Direct):
    cdef object empty

    @cython.locals(mapping=Mapping, slot=Py_ssize_t)
    cdef apply(self, Machine m, Frame arguments, Py_ssize_t count)


cdef class Stepping(Routine):
    cdef str name
    cdef object steps

    cdef Frame ask(self, Machine m, value)

@cython.locals(stepping=Stepping)
cpdef step_through(Machine m, callee, steps)
