"""Reads and writes by a mask over the leading axes. None or False leaves the job to NumPy.

NumPy copies run by run, and mispredicts a branch at each end. Here 64 flags become one word.
"""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from ..graph.elements cimport Number
from ..graph.handle cimport tensor_of
from ..graph.layout cimport Ints, is_dense, overlap
from ..graph.nodes cimport address_of, addresses_of, constant, count_of
from ..kernels.api cimport kB1
from ..plan.tuning cimport BRIEF_BYTES
from ..run.evaluate cimport compute
from ..run.overlap cimport overlaps_itself
from ..run.writes cimport detach_cheaply
from ..runtime.buffers cimport new_array
from .gathers cimport cell_after
from .operands cimport UNUSUAL, Operand, classify, convert, is_rounded_twice, plain_view

cnp.import_array()


cdef extern from * nogil:
    int lowest_bit "__builtin_ctzll"(unsigned long long)


cdef extern from "numpy/arrayobject.h":
    cnp.npy_intp PyArray_CountNonzero(cnp.ndarray) except -1


cdef struct Transfer:
    # Between the picked cells of an array and a list of them.
    const char* flags
    char* cells
    char* listed
    int64_t length, picked
    int64_t cell, stride, listed_stride  # In bytes.
    bint is_write


cdef inline uint64_t bits_of(const char* flags, int64_t count) noexcept nogil:
    """Of the first 64 at most. Any byte but 0 is true."""
    cdef uint64_t bits = 0, word, low = <uint64_t>0x7F7F7F7F7F7F7F7F
    cdef int k, words = min(count, 64) // 8
    for k in range(words):
        memcpy(&word, flags + 8 * k, 8)
        word = ((word & low) + low | word) & ~low
        bits |= word * <uint64_t>0x0002040810204081 >> 56 << 8 * k
    for k in range(8 * words, min(count, 64)):
        bits |= <uint64_t>(flags[k] != 0) << k
    return bits


cdef inline void move_cells(Transfer job, size_t cell, bint is_write) noexcept nogil:
    cdef uint64_t bits
    cdef int64_t start
    cdef char* at
    for start in range(0, job.length, 64):
        bits = bits_of(job.flags + start, job.length - start)
        while bits and job.picked:  # Another thread may have set more flags since the count.
            at = job.cells + (start + lowest_bit(bits)) * job.stride
            memcpy(at if is_write else job.listed, job.listed if is_write else at, cell)
            bits &= bits - 1
            job.listed += job.listed_stride
            job.picked -= 1


cdef inline void move_one_way(Transfer job, bint is_write) noexcept nogil:
    # With a constant size, each copy is one instruction.
    if job.cell == 1:
        move_cells(job, 1, is_write)
    elif job.cell == 4:
        move_cells(job, 4, is_write)
    elif job.cell == 8:
        move_cells(job, 8, is_write)
    elif job.cell == 16:
        move_cells(job, 16, is_write)
    else:
        move_cells(job, job.cell, is_write)


cdef void move(Transfer job) noexcept nogil:
    if job.is_write:
        move_one_way(job, True)
    else:
        move_one_way(job, False)


cdef void run(Transfer job) noexcept:
    if job.length + job.picked * job.cell < BRIEF_BYTES:
        move(job)
    else:
        with nogil:
            move(job)


cdef View mask_for(View view, key, Transfer* job, Ints& rest):
    """Computes both. `rest` gets the shape of a cell."""
    cdef View mask = plain_view(key)
    if mask is None or mask.element.type != kB1 or view.element.number < 0:
        return None
    cdef int axis, rank = mask.layout.shape.size()
    cdef int64_t run = 1
    if not 0 < rank <= view.layout.shape.size() or not is_dense(mask.layout, 1, False):
        return None
    job.cell = cell_after(view, rank)
    if not job.cell:
        return None
    for axis in reversed(range(view.layout.shape.size())):
        if axis >= rank:
            rest.insert(0, view.layout.shape[axis])
        elif view.layout.shape[axis] != mask.layout.shape[axis]:
            return None
        elif run == 1:
            job.stride, run = view.layout.strides[axis], view.layout.shape[axis]
        elif view.layout.shape[axis] == 1 or view.layout.strides[axis] == job.stride * run:
            run *= view.layout.shape[axis]
        else:
            return None
    compute(view.storage)
    compute(mask.storage)
    if not count_of(view) or view.storage.lender is not None or mask.storage.lender is not None:
        return None
    job.flags, job.cells, job.length = address_of(mask), address_of(view), run
    return mask


cdef inline int64_t count_picked(View mask) except -1:
    return PyArray_CountNonzero(mask.as_array(False))


cdef Handle get_masked(View view, key):
    cdef Transfer job
    cdef Ints shape
    cdef View mask = mask_for(view, key, &job, shape)
    if mask is None:
        return None
    job.picked = count_picked(mask)
    shape.insert(0, job.picked)
    cdef View result = constant(new_array(shape, view.dtype))
    job.listed, job.listed_stride, job.is_write = address_of(result), job.cell, False
    run(job)
    result.storage.origin = "indexing"
    return tensor_of(result)


cdef bint set_masked(View view, key, value) except -1:
    """Writes one scalar, or a value for each place, to a writeable view."""
    cdef Transfer job
    cdef Ints shape
    cdef Operand operand
    cdef Number number
    cdef View source
    cdef View mask = None if overlaps_itself(view) else mask_for(view, key, &job, shape)
    if mask is None or classify(value, &operand) == UNUSUAL:
        return False
    if operand.is_known:
        if shape.size() or is_rounded_twice(&operand, view.element):
            return False
        if not convert(&operand, view.element, &number):
            return False
        job.listed, job.listed_stride, job.picked = <char*>&number, 0, job.length
    else:
        source, job.picked = plain_view(value), count_picked(mask)
        shape.insert(0, job.picked)
        if source is None or source.element.type != view.element.type:
            return False
        if source.layout.shape != shape or not is_dense(source.layout, view.element.size, False):
            return False
        compute(source.storage)
        if source.storage.lender is not None or overlap(addresses_of(source), addresses_of(view)):
            return False
        job.listed, job.listed_stride = address_of(source), job.cell
    if mask.storage.lender is not None or overlap(addresses_of(mask), addresses_of(view)):
        return False
    if not detach_cheaply(addresses_of(view)):
        return False
    job.is_write = True
    run(job)
    return True
