cdef class Walk:
    cdef dict seen  # What each container has become, by its id.

    cdef visit(self, value)
    cdef visit_items(self, value)
    cdef array(self, value)
    cdef container(self, value, list before, list after)


cdef list items_of(container)
cdef bint are_same(list before, list after) noexcept
cdef rebuilt(container, list items)
cdef int update(container, list before, list after) except -1
