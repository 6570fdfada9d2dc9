cimport cython

from scheme.core.data cimport Char, Empty, Pair, String, Symbol


cdef class Meter:
    cdef public long long fuel
    cdef readonly int language
    cdef long long pool, allowance, free, work
    cdef str doing

    cdef int pay(self, long long fuel) except -1
    cdef void begin(self, str name) noexcept

    @cython.locals(free="long long")
    cpdef int charge(self, long long items) except -1

    cpdef long long affordable(self) except -1

    @cython.locals(count="long long", most="long long", pair=Pair)
    cpdef long long length(self, value) except -2

    @cython.locals(count=Py_ssize_t, index=Py_ssize_t, items=list, pair=Pair)
    cpdef list items(self, value)

    cpdef Pair pair(self, value)
    cpdef Symbol symbol(self, value)

    @cython.locals(held=String)
    cpdef str text(self, value)

    @cython.locals(held=Char)
    cpdef int code(self, value) except -1

    cpdef double number(self, value) except? -1

    @cython.locals(number=double, whole="long long")
    cpdef double whole(self, value) except? -1

    @cython.locals(number=double)
    cpdef long long count(self, value) except -1
