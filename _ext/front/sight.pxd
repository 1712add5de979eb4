from .unfilled cimport Table

cdef bint is_inert(value) noexcept
cdef bint is_array(value) noexcept
cdef bint is_container(value) noexcept
cdef bint is_plain_instance(value) noexcept
cdef bint is_data(value) noexcept
cdef int look(Table table, value, str cause, subject=*) except -1
cdef int publish(Table table, value) except -1
cdef int signal_threads(Table table) except -1
cdef bint iterate(Table table, value) except -1
