cdef int offer_memory(type tensor_type) except -1
