"""Reads and writes by a mask over the leading axes. None or False leaves the job to NumPy."""

cimport numpy as cnp
from libc.stdint cimport int64_t

from ..graph.elements cimport Number
from ..graph.handle cimport tensor_of
from ..graph.layout cimport Ints, is_dense, overlap
from ..graph.nodes cimport address_of, addresses_of, constant, count_of
from ..kernels.api cimport kB1
from ..run.evaluate cimport compute
from ..run.masks cimport compress, count_picked, expand, has_even_cells
from ..run.overlap cimport overlaps_itself
from ..run.readers cimport detach_cheaply
from ..runtime.buffers cimport new_array
from .operands cimport UNUSUAL, Operand, classify, convert, is_rounded_twice, plain_view

cnp.import_array()


cdef View mask_for(View view, key, Ints& rest):
    """Computes both. `rest` gets the shape of a cell."""
    cdef View mask = plain_view(key)
    if mask is None or mask.element.type != kB1 or view.element.number < 0:
        return None
    cdef int axis, rank = mask.layout.shape.size()
    if not 0 < rank <= view.layout.shape.size() or not is_dense(mask.layout, 1, False):
        return None
    for axis in range(view.layout.shape.size()):
        if axis >= rank:
            rest.push_back(view.layout.shape[axis])
        elif view.layout.shape[axis] != mask.layout.shape[axis]:
            return None
    if not (count_of(view) and has_even_cells(view, mask)):
        return None
    compute(view.storage)
    compute(mask.storage)
    return mask if view.storage.lender is None and mask.storage.lender is None else None


cdef Handle get_masked(View view, key):
    cdef Ints shape
    cdef View mask = mask_for(view, key, shape)
    if mask is None:
        return None
    shape.insert(0, count_picked(mask))
    cdef View result = constant(new_array(shape, view.dtype))
    compress(view, mask, address_of(result), shape[0])
    result.storage.origin = "indexing"
    return tensor_of(result)


cdef bint set_masked(View view, key, value) except -1:
    """Writes one scalar, or a value for each place, to a writeable view."""
    cdef Ints shape
    cdef Operand operand
    cdef Number number
    cdef View source, mask = None if overlaps_itself(view) else mask_for(view, key, shape)
    cdef char* values = <char*>&number
    if mask is None or classify(value, &operand) == UNUSUAL:
        return False
    cdef int64_t count = count_picked(mask)
    if operand.is_known:
        if shape.size() or is_rounded_twice(&operand, view.element):
            return False
        if not convert(&operand, view.element, &number):
            return False
    else:
        source = plain_view(value)
        shape.insert(0, count)
        if source is None or source.element.type != view.element.type:
            return False
        if source.layout.shape != shape or not is_dense(source.layout, view.element.size, False):
            return False
        compute(source.storage)
        if source.storage.lender is not None or overlap(addresses_of(source), addresses_of(view)):
            return False
        values = address_of(source)
    if overlap(addresses_of(mask), addresses_of(view)) or not detach_cheaply(addresses_of(view)):
        return False
    expand(view, mask, values, count, operand.is_known)
    return True
