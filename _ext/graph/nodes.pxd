cimport cython
cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint64_t, uintptr_t

from .address_index cimport Listing
from .elements cimport Element, Number
from .layout cimport Ints, Layout, Span, distinct_in, is_dense, size_of, span_of
from .lock cimport if_alive
from .operations cimport Operation
from .ownership cimport Ownership


cdef enum:
    SMALL_VIEW = 4096  # In bytes. Copying so little costs less than watching it.


cdef class Home:
    cdef PyObject* array  # Not held: whoever made the home takes it away when the array dies.
    cdef Storage blank  # A constant that need not be written, since the array as good as holds it.

    cdef void close(self) noexcept


@cython.final
@cython.no_gc
cdef class Storage:
    cdef readonly cnp.ndarray array  # None if it is pending or frozen.
    cdef readonly cnp.dtype dtype
    cdef readonly Operation operation
    cdef readonly tuple reads
    cdef readonly object origin  # The NumPy call that made it, for `explain`.
    cdef readonly object unwrapped  # The bytes copied to read an ndarray on its line, likewise.
    cdef Home home  # The unfilled array that is to hold it.
    cdef object line  # The line of a fused function that recorded it, which gives its warnings.
    cdef bint is_registered  # Whether `storage_of` finds it.
    cdef readonly bint is_pending
    cdef readonly bint is_opted_in  # Whether the user has agreed that it is read late.
    cdef readonly bint is_promised  # Whether it is known not to change until then.
    cdef bint is_wrapped
    cdef bint is_exposed  # Whether arrays outside the graph can reach its memory.
    cdef bint is_frozen  # Whether it is a private copy, which is never written.
    cdef Element element
    cdef Layout layout
    cdef char* data
    cdef Number inline_data
    cdef int64_t size
    cdef Span span
    cdef Ownership ownership
    cdef object lender
    cdef Span lent
    cdef PyObject* first_reader
    cdef Py_ssize_t view_count, read_view_count
    cdef int depth
    cdef int64_t elements_asked
    cdef uint64_t serial
    cdef uint64_t fused_into  # The last evaluation to compute it without keeping it.
    cdef PyObject* next_waiting  # In the list of recorded values that are still pending.
    cdef PyObject** waiting_link  # What points to it there, if it is listed.

    cpdef View whole(self)
    cdef int publish(self, cnp.ndarray array) except -1
    cdef bint is_closed(self) noexcept
    cdef int require_open(self) except -1
    cdef bint is_reachable(self) except -1


@cython.final
@cython.no_gc
cdef class View:
    cdef readonly Storage storage
    cdef readonly cnp.dtype dtype
    cdef readonly bint writeable
    cdef Element element
    cdef Layout layout
    cdef Py_ssize_t read_count
    cdef View last_copy

    cpdef cnp.ndarray as_array(self, bint writeable=*)
    cpdef View with_phantom(self, cnp.ndarray phantom)
    cdef cnp.ndarray make_phantom(self)


cdef class Watch:
    cdef bint has_changed(self, View view) except -1


@cython.final
@cython.no_gc
cdef class Read:
    cdef readonly View view
    cdef PyObject* reader  # The pending storage that it belongs to, if there still is one.
    cdef PyObject* previous  # Its neighbours among the storage's readers.
    cdef PyObject* next
    cdef bint is_urgent  # Whether it is consumed at once, and so needs no protection.
    cdef Listing listing
    cdef bint needs_watch  # Whether others can write to it, and it has no watch yet.
    cdef Watch watch

    cpdef bint redirect(self, View original, View copy) except -1
    cdef bint has_changed(self) except -1


cdef inline Storage reader_of(Read read):
    return <Storage>if_alive(read.reader)


cdef inline char* address_of(View view) noexcept:
    return view.storage.data + view.layout.offset


cdef inline int64_t count_of(View view) noexcept:
    return size_of(view.layout.shape)


cdef inline int64_t distinct_bytes(View view) noexcept:
    return distinct_in(view.layout.shape, view.layout.strides) * view.element.size


cdef inline Span addresses_of(View view) noexcept:
    return span_of(
        view.layout.shape, view.layout.strides, <uintptr_t>address_of(view), view.element.size
    )


cdef inline int64_t cell_after(View view, int axes) noexcept:
    """The bytes in what so many indices pick, or 0 unless that is contiguous."""
    cdef int64_t cell = view.element.size
    for axis in reversed(range(axes, view.layout.shape.size())):
        if view.layout.shape[axis] != 1 and view.layout.strides[axis] != cell:
            return 0
        cell *= view.layout.shape[axis]
    return cell


cdef inline bint is_whole(View view) noexcept:
    """Whether it is all of a value of lazytensor's own, in C order."""
    return (
        not view.storage.is_wrapped
        and count_of(view) * view.element.size == view.storage.size
        and is_dense(view.layout, view.element.size, False)
    )


cdef View blank_like(View view)
cdef View copy_of_view(View view)
cdef cnp.ndarray make_array(cnp.dtype dtype, Ints& shape, Ints& strides, char* data, bint writeable)
cdef View new_pending(Operation operation, Ints& shape)
cdef int64_t list_as_waiting(Storage storage) noexcept
cdef list waiting_values()
cdef View new_frozen(cnp.dtype dtype, Element element, int64_t size)
cdef Read new_read(View view, Storage reader, bint is_urgent)
cdef list reads_of(Storage storage)
cdef Storage storage_of(PyObject* array)
cdef View view_like(Storage storage, cnp.ndarray array, char* start)
cdef View shared_view(cnp.ndarray array)
cpdef View constant(cnp.ndarray array)
cpdef View adopt(cnp.ndarray array, origin=*)
cpdef View wrap(cnp.ndarray array, origin=*, bint is_promised=*)
