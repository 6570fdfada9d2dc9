from scheme.core.data cimport Empty, Foreign, Pair, String, cons, is_eqv, make_list, prepend
from scheme.core.machine cimport Machine

cdef object NIL

cpdef bint is_equal(Machine m, one, other) except -1
cdef bint _is_same_text(Machine m, one, other) except -1
cdef bint _may_be_same(Machine m, one, other, list waiting) except -1
cpdef search(Machine m, wanted, listed, bint by_key, bint deeply)
