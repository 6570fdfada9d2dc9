cimport cython

from scheme.core.data cimport Char, String, Symbol, cons, make_char, string
from scheme.core.machine cimport Machine

cdef str _paid_text(Machine m, value)

@cython.locals(first="long long", last="long long")
cdef str _slice(Machine m, whole, start, end)

cdef _string_of(Machine m, list characters)
