cimport cython

from scheme.core.data cimport Char, Empty, Foreign, Pair, Procedure, String, Symbol


@cython.locals(pair=Pair, pieces=list, tails=list, piece=str)
cpdef str unfold(value, long long limit, bint display, bint abbreviate=*)

cdef str _abbreviation(value)

@cython.locals(pair=Pair)
cdef tuple _next_in_list(list tails)

cdef str _atom(value, long long limit, bint display)
