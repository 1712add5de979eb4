cdef class Walk:
    cdef dict seen  # What each container has become, by its id.

    cdef visit(self, value)
    cdef visit_items(self, value)
    cdef array(self, value)


cdef rebuilt(container, list items)
