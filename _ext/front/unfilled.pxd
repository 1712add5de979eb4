cimport cython
cimport numpy as cnp
from libc.stdint cimport int64_t, uintptr_t

from ..graph.layout cimport Ints
from ..graph.nodes cimport Home, Storage, View
from ..graph.stl cimport ordered_map
from .cpython_api cimport Frame
from .lines cimport Ledger


@cython.final
cdef class Table(Ledger):
    cdef ordered_map[uintptr_t, uintptr_t] entries  # By the address of their memory. Not held.
    cdef Table inner, outer
    cdef int depth  # How many fused calls are under way.
    cdef Frame* consumer  # The gated frame that is taking an item from a generator.
    cdef bint has_met_tensors, reads_lent_memory
    cdef list dying, fortran
    cdef object error
    # Since the last large step:
    cdef int small_steps, idle_calls
    cdef bint is_step_large  # Of the step that is being recorded.
    cdef int64_t large_steps


@cython.final
cdef class Entry(Home):
    cdef Table table
    cdef View value  # All of it, in the order of its memory.
    cdef object reference  # A weak one, to the array or to the tensor that stands for it.
    cdef cnp.ndarray hidden  # The array, if only a tensor stands for it.
    cdef char* start
    cdef bint holds_garbage  # If so, its blank parts must be written once any has been read.
    cdef bint is_dying  # Whether it is a temporary that this instruction is the last to use.


cdef inline bint has_unfilled(Table table) noexcept:
    return not table.entries.empty()


cdef extern from "numpy/arrayobject.h":
    """
    static PyObject* as_ndarray(PyObject* array) { return PyArray_EnsureArray(Py_NewRef(array)); }
    """
    object as_ndarray(object)  # For a memmap, a plain view of it.


cdef Table current_table()
cdef Table engine_table()
cdef Table enter_engine(Table table)
cdef int leave_engine(Table table, Table previous) except -1
cdef bint may_leave_unfilled() noexcept
cdef Entry entry_of(Table table, cnp.ndarray array)
cdef void note_temporary(Table table, value) noexcept
cdef void forget_temporaries(Table table) noexcept
cdef View view_of_array(Table table, cnp.ndarray array)
cdef bint owns_memory(Storage storage) noexcept
cdef bint is_held(Storage value) noexcept
cdef cnp.ndarray new_unfilled(Table table, View value, Ints& order, cnp.ndarray array=*)
cdef as_tensor_alone(Entry entry)
cdef cnp.ndarray array_behind(value)
cdef int compute_values(Table table, list values, str reason, bint is_written=*) except -1
cdef int fill(Table table, cnp.ndarray array, str cause, subject=*) except -1
cdef int barrier(Table table, str cause, subject=*) except -1
cdef void settle(Table table, str cause, subject=*) noexcept
cdef int raise_deferred(Table table) except -1
cdef str name_of(subject)
