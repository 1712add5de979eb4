cdef object inner_product(a, b, bint is_dot=*)
