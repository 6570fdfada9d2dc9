cimport cython


@cython.final
cdef class Setting:
    cdef object _seed, _stream
    cdef public object known, watcher
