from scheme.library.move cimport play_side
