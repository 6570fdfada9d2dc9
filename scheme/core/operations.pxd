cimport cython

from scheme.core.data cimport Char, Empty, Foreign, Pair, String, Symbol, cons, is_eqv, make_char
from scheme.core.meter cimport Meter

cdef object NIL
cdef list _SMALL


cdef class Operation:
    cdef of(self, x, y)

cdef class Walk(Operation):
    cdef of(self, x, y)
    cdef paid(self, Meter meter, x, y)

cdef class Search(Walk):
    cdef bint by_key

    @cython.locals(pair=Pair, holder=Pair, count="long long", most="long long")
    cdef paid(self, Meter meter, x, y)

cdef class Length(Walk):
    @cython.locals(pair=Pair, count="long long", most="long long")
    cdef paid(self, Meter meter, x, y)

cdef class Step(Operation):
    cdef double step
    cdef of(self, x, y)

cdef class Extreme(Operation):
    cdef bint is_max

    @cython.locals(a=double, b=double)
    cdef of(self, x, y)

cdef class Recase(Operation):
    cdef int first

    @cython.locals(held=Char)
    cdef of(self, x, y)

cdef class Car(Operation):
    @cython.locals(pair=Pair)
    cdef of(self, x, y)

cdef class Cdr(Operation):
    @cython.locals(pair=Pair)
    cdef of(self, x, y)

cdef class Select(Operation):
    cdef int steps

    @cython.locals(pair=Pair, steps=int)
    cdef of(self, x, y)

cdef class IsA(Operation):
    cdef object kind
    cdef of(self, x, y)

cdef class Compare(Operation):
    cdef bint below, same, above

    @cython.locals(a=double, b=double)
    cdef of(self, x, y)

cdef class Divide(Operation):
    cdef bint gives_remainder
    cdef of(self, x, y)

cdef class StringLength(Operation):
    @cython.locals(held=String)
    cdef of(self, x, y)

cdef class StringRef(Operation):
    @cython.locals(held=String)
    cdef of(self, x, y)

cdef class Cons(Operation):
    cdef of(self, x, y)

cdef class List(Operation):
    cdef of(self, x, y)

cdef class Not(Operation):
    cdef of(self, x, y)

cdef class IsEqv(Operation):
    cdef of(self, x, y)

cdef class IsEqual(Operation):
    cdef of(self, x, y)

cdef class Add(Operation):
    cdef of(self, x, y)

cdef class Subtract(Operation):
    cdef of(self, x, y)

cdef class Multiply(Operation):
    cdef of(self, x, y)

cdef class IsZero(Operation):
    cdef of(self, x, y)

cdef class Abs(Operation):
    cdef of(self, x, y)

cdef class IsSameChar(Operation):
    cdef of(self, x, y)


@cython.locals(number=double, whole="long long")
cdef long long _natural(value) except -2

@cython.locals(whole=int)
cdef _number(double number)
