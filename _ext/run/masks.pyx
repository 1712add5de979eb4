"""Moves the cells that a mask picks to a list, or back from one, on threads.

A cell is what lies behind the axes of the mask. Both are in memory, and the mask is dense.
"""

cimport numpy as cnp
from libc.string cimport memcmp

from ..graph.layout cimport ceil_divide, is_dense
from ..graph.nodes cimport address_of, cell_after, count_of
from ..graph.stl cimport vector
from ..kernels.api cimport Masked
from ..plan.tuning cimport BRIEF_BYTES, tuning
from ..runtime._lazytensor_engine cimport Kernels, current_kernels, get_num_threads
from .job cimport Tasks, share_work

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    cnp.npy_intp PyArray_CountNonzero(cnp.ndarray) except -1


cdef struct Job:
    Masked whole
    void (*kernel)(const Masked&) noexcept nogil
    size_t flags_per_task
    size_t* picked_before  # For each task, and then for the end.
    Tasks* tasks


cpdef int64_t count_picked(View mask) except -1:
    return PyArray_CountNonzero(mask.as_array(False))


def are_same_flags(View a not None, View b not None):
    """False too if that would take more than a glance at both."""
    if a.layout.shape != b.layout.shape or a.storage.is_pending or b.storage.is_pending:
        return False
    a.storage.require_open()
    b.storage.require_open()
    if address_of(a) == address_of(b) and a.layout.strides == b.layout.strides:
        return True
    return is_dense(a.layout, 1, False) and is_dense(b.layout, 1, False) and not memcmp(
        address_of(a), address_of(b), count_of(a)
    )


cdef bint lay_out(View cells, View mask, Masked* job) noexcept:
    cdef int64_t length = 1
    job.cell = job.stride = cell_after(cells, mask.layout.shape.size())
    for axis in reversed(range(mask.layout.shape.size())):
        if length == 1:
            job.stride = cells.layout.strides[axis]
        elif cells.layout.shape[axis] > 1 and cells.layout.strides[axis] != job.stride * length:
            return False
        length *= cells.layout.shape[axis]
    job.flags, job.cells, job.length = address_of(mask), address_of(cells), length
    return job.cell != 0


cdef bint has_even_cells(View cells, View mask) noexcept:
    """Whether each is contiguous, and they lie one stride apart."""
    cdef Masked job
    return lay_out(cells, mask, &job)


cdef int compress(View cells, View mask, char* out, int64_t count) except -1:
    return move(cells, mask, out, count, False, False)


cdef int expand(View cells, View mask, char* values, int64_t count, bint repeats) except -1:
    """Touches no cell that is not picked. If it `repeats`, they all get the first value."""
    return move(cells, mask, values, count, True, repeats)


cdef void work(void* context, int seat) noexcept nogil:
    cdef Job* job = <Job*>context
    cdef size_t task = 0, turn = 0, first
    cdef Masked part
    while job.tasks.claim(seat, turn, task):
        part, first = job.whole, task * job.flags_per_task
        part.flags, part.cells = part.flags + first, part.cells + <int64_t>first * part.stride
        part.length = min(job.flags_per_task, part.length - first)
        if not part.repeats:
            part.listed += job.picked_before[task] * part.cell
            part.room = job.picked_before[task + 1] - job.picked_before[task]
        job.kernel(part)


cdef int move(
    View cells, View mask, char* listed, int64_t count, bint writes_cells, bint repeats
) except -1:
    cdef Job job
    cdef Tasks tasks
    cdef Kernels kernels = current_kernels()
    cdef vector[size_t] picked_before = vector[size_t](1)
    cdef size_t first = 0, picked
    cdef View view
    if not (lay_out(cells, mask, &job.whole) and is_dense(mask.layout, 1, False)):
        raise SystemError("lazytensor has a mask or cells that are not evenly spaced")
    if not count:
        return 0
    exports = []  # Until these are released, nobody can close the memory.
    for view in (cells, mask):
        view.storage.require_open()
        if view.storage.lender is not None:
            exports.append(memoryview(view.storage.lender))
    job.whole.listed, job.whole.room, job.whole.repeats = listed, count, repeats
    if not writes_cells and job.whole.cell < 4:
        kernels = kernels.narrow
    job.kernel = kernels.expand if writes_cells else kernels.compress
    cdef int64_t length = job.whole.length
    cdef int64_t size = length // 4 + min(length, 8 * count) * job.whole.cell  # As bytes moved.
    cdef int threads = max(1, min(get_num_threads(), size // tuning.parallel_bytes))
    job.flags_per_task = length if threads == 1 else 64 * ceil_divide(length, 64 * 8 * threads)
    job.tasks = &tasks
    tasks.divide(ceil_divide(length, job.flags_per_task), threads)
    while not repeats and first + job.flags_per_task < length:
        picked = kernels.count_flags(job.whole.flags + first, job.flags_per_task)
        # Another thread may have set more flags since they were counted.
        picked_before.push_back(min(picked_before.back() + picked, <size_t>count))
        first += job.flags_per_task
    picked_before.push_back(count)
    job.picked_before = picked_before.data()
    if size < BRIEF_BYTES and threads == 1:
        work(&job, 0)
    else:
        with nogil:
            share_work(work, &job, threads - 1)
    return 0
