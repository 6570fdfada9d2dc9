from scheme.core.data cimport Pair, Symbol, cons, make_list
from scheme.core.syntax cimport Keyword, Syntax

cdef Keyword BEGIN, DEFINE, LAMBDA, QUOTE
cdef object NIL
cdef long long MANY

cpdef bind(list names, list values, list body)
cpdef branch(test, consequent, alternative)
cdef _sequence(list body)
