cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t


cdef struct Thresholds:
    int64_t step  # In elements. NumPy has finished a smaller step before it could be recorded.
    int64_t call  # The same for a function that is recorded in Python, or that runs on its line.
    bint is_stressed


cdef struct Scale:
    # A glance at the arguments of a call.
    int64_t elements, largest_integer
    bint names_fortran
    int depth, visits_left


@cython.final
cdef class Code:
    cdef object original  # A weak reference.
    cdef void* key
    cdef object gated, gated_entry
    cdef bint is_followed, is_library, is_own, names_fortran, has_worked
    cdef int plain_start, plain_end  # The offsets between which `gated` has loops with no gates.
    cdef int64_t runs
    cdef int idle_runs, skipped_runs
    cdef Scale idle_scale

    cdef bint wants_gates(self, Scale scale) noexcept
    cdef with_gates(self, function, bint is_entry)


cdef Thresholds thresholds

cdef Code code_of(function)
cdef bint has_gates_at(PyObject* code, int offset) noexcept
cdef Scale no_scale() noexcept
cdef void measure(Scale* scale, PyObject* value) noexcept
cdef bint is_fortran_order(value) noexcept
cdef void credit_callers() noexcept
