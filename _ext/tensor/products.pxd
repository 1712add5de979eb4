cdef object inner_product(a, b)
