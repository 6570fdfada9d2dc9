cimport cython

from scheme.core.data cimport Empty, Pair, Symbol
from scheme.core.meter cimport Meter


@cython.final
cdef class Keyword:
    cdef readonly Symbol symbol, renamed
    cdef readonly str shape
    cdef readonly long long bit, least, most, since
    cdef public object rewrite


cdef class Syntax:
    cdef Meter meter
    cdef readonly long long scope
    cdef readonly long long core_pairs, derived_pairs
    cdef readonly Keyword current

    @cython.locals(paid="long long")
    cpdef int count(self, long long core_pairs, long long derived_pairs) except -1

    @cython.locals(name=Symbol, keyword=Keyword)
    cdef Keyword keyword(self, datum)

    @cython.locals(pair=Pair)
    cdef Keyword head(self, form)

    @cython.locals(pair=Pair, items=list)
    cdef list spread(self, listed, bint core)

    cdef list parts(self, form, Keyword keyword)
    cpdef list items(self, listed, long long least, long long most)
    cpdef Symbol name(self, datum)
