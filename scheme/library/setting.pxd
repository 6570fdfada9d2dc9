cimport cython


@cython.final
cdef class Setting:
    cdef object _seed, stream
    cdef readonly bint drew_random
    cdef public object known, watcher
    cdef list recent
