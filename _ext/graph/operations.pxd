cimport cython
cimport numpy as cnp
from libc.stdint cimport uint64_t

from ..kernels.api cimport Loop, LoopParams, Op
from .elements cimport Element
from .layout cimport Window
from .stl cimport vector


cpdef enum Kind:
    CAST, UFUNC, WHERE, PIXEL  # These are elementwise.
    JOIN  # Its inputs, side by side.
    PATCH  # Its first input, but its second within a window.
    FOLD
    SCAN  # Its input, accumulated or sorted along an axis, in place as the tiles are written.
    SELECTION  # Of its first input, by its second. It takes a pass of its own kind.


# How NumPy would hand a power's loop its exponent. A stride of 0 lets it take shortcuts.
cpdef enum Exponent:
    ANY, SCALAR, FULL


cdef enum:
    MAX_LOOP_ARGS = 12


@cython.final
@cython.no_gc
cdef class Operation:
    cdef readonly Kind kind
    cdef readonly str name
    cdef readonly tuple inputs  # Inputs of other numeric dtypes are cast to these in the pass.
    cdef readonly cnp.dtype dtype
    cdef readonly int warn  # The flags that were set to "warn" when it was recorded.
    cdef readonly object detail  # The rest of what tells it from other operations.
    cdef str wording  # Of its warnings, with a place for what was met.
    cdef Op op  # Its row in the table, if it has one.
    cdef readonly int cost  # In register steps.
    cdef Element result
    cdef vector[Element] elements  # Of the inputs and, for a ufunc, of all its outputs.
    cdef int input_count
    cdef int axis  # Of a join or a scan.
    cdef Window window  # Of a patch.
    cdef uint64_t axes  # Of a fold, as a mask.
    cdef bint tallies  # Of a fold: whether it also counts each of its terms.
    cdef LoopParams scale  # Of a pixelwise product.
    # Of a ufunc:
    cdef Loop loop
    cdef void* loop_data
    cdef int output
    cdef Exponent exponent
    cdef bint has_plain_bounds, is_thread_safe
    cdef bint reads_table  # Whether its first input is given to the loop whole.
    cdef Operation inexact  # Its stand-in under `exact=False`, once that has been asked for.
    cdef object context  # Gives the context manager that a foreign loop must run in.


cdef inline bint is_elementwise(Operation operation) noexcept:
    return <int>operation.kind <= <int>PIXEL


cdef inline bint has_pieces(Operation operation) noexcept:
    """Whether each of its elements is that of one input."""
    return operation.kind == JOIN or operation.kind == PATCH


cdef inline bint is_never_fused(Operation operation) noexcept:
    """Into what reads it."""
    return operation.kind == SCAN or operation.kind == SELECTION


cpdef Operation cast(cnp.dtype dtype, int warn=*)
cpdef Operation where(cnp.dtype dtype)
cpdef Operation join(cnp.dtype dtype, int axis, str name=*)
cdef Operation patch(cnp.dtype dtype, Window& window)
cdef Operation selection(cnp.dtype dtype)
cdef Operation fold_of(Op op, cnp.dtype dtype, uint64_t axes, int warn)
cdef Operation tally()
cdef Operation inexact_form(Operation exact)
cdef Op op_named(str name) except *
