cimport cython

from scheme.core.data cimport Empty, Pair, Symbol, cons, make_list, prepend
from scheme.core.meter cimport Meter
from scheme.core.syntax cimport Keyword, Syntax

cdef Keyword BEGIN, DEFINE, LAMBDA, QUOTE, SET
cdef object NIL
cdef long long INSIDE


@cython.final
cdef class Known:
    cdef readonly object source, node
    cdef long long core_pairs, derived_pairs


@cython.final
cdef class Expander(Syntax):
    cdef list known, holes, scopes
    cdef readonly object form

    cpdef expression(self, form)
    cpdef top_level(self, form)

    @cython.locals(hole=Pair)
    cdef _complete(self, Pair top)

    cdef Pair _later(self, form, rest)
    cdef _all_later(self, list forms)

    @cython.locals(known=Known)
    cdef _expand(self, form)

    cdef Symbol _variable(self, Symbol name)
    cdef _application(self, form)
    cdef _core(self, Keyword keyword, form)

    @cython.locals(index=Py_ssize_t)
    cdef _parameters(self, list names)

    cdef Symbol _declare(self, Symbol name)
    cdef _lambda(self, parameters, list forms, whole)
    cdef _body(self, list forms)

    @cython.locals(flat=list, waiting=list)
    cdef list _flatten(self, list forms)

    cdef tuple _definition(self, form)


cdef bint _has_default(list parameters) except -1
