cimport cython

from scheme.core.analyser cimport Analyser
from scheme.core.data cimport Pair, Procedure, make_list
from scheme.core.environment cimport Globals, rebound
from scheme.core.expander cimport Expander, Known
from scheme.core.machine cimport Direct, Frame, Lambda, Machine, Node, Pending, top_frame
from scheme.library.setting cimport Setting

cdef long long MANY
cdef object NOBODY


cdef class Unread(Node):
    cdef object expression

    cdef evaluate(self, Machine m, Frame frame)


cdef class Boundary(Node):
    cdef public long long kept, left
    cdef public bint cut_short
    cdef readonly Boundary outer
    cdef readonly long long depth
    cdef object context

    cdef int open(self, Machine m, long long grant, bint cut_short) except -1
    cdef close(self, Machine m, result)
    cdef resume(self, Machine m, Pending pending, value)
    cdef recover(self, Machine m, failure)


cdef _as_list(Machine m, environment)
cdef _namespace_for(Machine m, expression)
cdef Node _analysed(Machine m, Setting setting, expression)


cdef class Apply(Direct):
    @cython.locals(slot=Py_ssize_t)
    cdef apply(self, Machine m, Frame arguments, Py_ssize_t count)
