"""Indexing by arrays: short lists are gathered here, and large gathers are told from the rest."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

from ..graph.elements cimport element_of, is_integer
from ..graph.handle cimport tensor_of
from ..graph.layout cimport Ints
from ..graph.nodes cimport address_of, cell_after, constant, count_of
from ..kernels.api cimport kI4, kI8, kU4
from ..plan.tuning cimport tuning
from ..run.evaluate cimport compute
from ..runtime.buffers cimport new_array
from .operands cimport plain_view

cnp.import_array()

cdef enum:
    FEW = 1024


cdef Handle gather_few(View view, key):
    """Elements or contiguous rows, by one list of indices. Anything else gives None."""
    cdef View picks = plain_view(key)
    cdef int64_t offsets[FEW]
    cdef Ints shape
    if picks is None or picks.layout.shape.size() != 1 or not is_integer(picks.element):
        return None
    if not view.layout.shape.size() or view.element.number < 0:
        return None
    cdef int64_t cell = cell_after(view, 1)
    if not cell or cell // view.element.size * picks.layout.shape[0] >= tuning.least_fused:
        return None
    if picks.layout.shape[0] > FEW or view.storage.is_pending and count_of(view) > FEW:
        return None
    compute(view.storage)
    compute(picks.storage)
    if view.storage.lender is not None or picks.storage.lender is not None:
        return None
    shape.assign(view.layout.shape)
    shape[0] = list_offsets(view, picks, offsets)
    if shape[0] < 0:
        return None
    cdef cnp.ndarray result = new_array(shape, view.dtype)
    cdef char* out = cnp.PyArray_BYTES(result)
    if cell == 4:
        copy_each(out, address_of(view), offsets, shape[0], 4)
    elif cell == 8:
        copy_each(out, address_of(view), offsets, shape[0], 8)
    else:
        copy_each(out, address_of(view), offsets, shape[0], cell)
    cdef View gathered = constant(result)
    gathered.storage.origin = "indexing"
    return tensor_of(gathered)


cdef int list_offsets(View view, View picks, int64_t* offsets) noexcept:
    """Returns how many there are, or -1 if NumPy would refuse these."""
    cdef int64_t length = view.layout.shape[0], stride = view.layout.strides[0], index
    cdef int64_t count = picks.layout.shape[0], step = picks.layout.strides[0]
    cdef int32_t narrow
    cdef const char* first = address_of(picks)
    if picks.element.type not in (kI8, kI4, kU4):
        return -1
    for k in range(count):
        if picks.element.type == kI8:
            memcpy(&index, first + k * step, 8)
        else:
            memcpy(&narrow, first + k * step, 4)
            index = <int64_t>narrow if picks.element.type == kI4 else <int64_t><uint32_t>narrow
        if not -length <= index < length:
            return -1
        offsets[k] = (index + length * (index < 0)) * stride
    return count


cdef inline void copy_each(
    char* out, const char* source, int64_t* offsets, int count, size_t size
) noexcept:
    for k in range(count):
        memcpy(out + k * size, source + offsets[k], size)


cpdef bint is_large_gather(View view, key) except -1:
    """A quick upper bound: whether integer arrays may pick many elements, or of a large value."""
    cdef tuple items = key if type(key) is tuple else (key,)
    cdef double size = count_of(view)
    cdef int axis = 0, rank = view.layout.shape.size()
    cdef int64_t picked
    if view.storage.is_pending and size >= tuning.least_fused:
        return True
    for item in items:
        if item is Ellipsis:
            axis += rank - len([other for other in items if other is not None]) + 1
        elif item is not None:
            picked = picks_in(item)
            if not 0 <= axis < rank or not picked or not size:
                return False
            size *= 1 if type(item) is slice else <double>picked / view.layout.shape[axis]
            axis += 1
    return size >= tuning.least_fused


cdef int64_t picks_in(item) except -1:
    """How many indices it holds; 0 for a mask."""
    if isinstance(item, Handle) and (<Handle>item).held is not None:
        return count_of((<Handle>item).held) * is_integer((<Handle>item).held.element)
    if cnp.PyArray_Check(item):
        return cnp.PyArray_SIZE(item) * is_integer(element_of((<cnp.ndarray>item).descr))
    return len(item) if type(item) is list else 1
