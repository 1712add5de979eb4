"""The operations that a pending value can hold. The front end has validated their arguments.

Plans are cached by the identity of their operations, so whoever makes one keeps it for reuse.
"""

cimport cython
cimport numpy as cnp

from ..kernels.api cimport (
    Rounding, kHalfEven, kHalfUp, kInvalidFlag, kLoopCost, kMaximum, kNoOp, kOpCount, kOperations,
    kTowardZero, kUnderflowFlag,
)
from .elements cimport element_of, is_numeric
from .layout cimport tuple_of

from functools import lru_cache

import numpy as np

cnp.import_array()


cdef extern from "numpy/ufuncobject.h":
    ctypedef struct PyUFuncObject:
        int nargs, ntypes
        void** functions
        void** data
        const char* types


cdef extern from "graph/look_up.h" namespace "lt":
    void* find_look_up(size_t, size_t)


cdef extern from "graph/search.h" namespace "lt":
    void* find_search(char, size_t, bint, bint)


INVALID_FLAG, LOOP_COST = kInvalidFlag, kLoopCost
ROUNDINGS = {"toward_zero": kTowardZero, "half_up": kHalfUp, "half_even": kHalfEven}

cdef dict OPS = {kOperations[op].name.decode(): op for op in range(kOpCount)}
cdef object keep = lru_cache(maxsize=4096)


@cython.final
@cython.no_gc
cdef class Operation:
    def __cinit__(self, Kind kind, str name, tuple inputs, cnp.dtype dtype, int warn, detail):
        self.kind, self.name, self.inputs, self.dtype = kind, name, inputs, dtype
        self.warn, self.detail = warn, detail
        self.wording = "{} encountered in " + ("reduce" if kind == FOLD else name)
        self.cost = 0 if has_pieces(self) else 1
        self.result = element_of(dtype)
        self.input_count = len(inputs)
        self.is_thread_safe = True
        for source in inputs:
            self.elements.push_back(element_of(source))

    @property
    def is_elementwise(self):
        """Whether its inputs are broadcast together. A gather's table is not."""
        return is_elementwise(self) and not self.reads_table


cdef Op op_named(str name) except *:
    return <Op><int>OPS.get(name, kNoOp)


cdef object identity_of(cnp.dtype dtype):
    """Dtypes that differ only in their metadata or C type compare equal."""
    cdef int number = element_of(dtype).number
    if number >= 0:
        return number
    has_parts = (<object>dtype).metadata or cnp.PyDataType_HASFIELDS(dtype)
    return id(dtype) if has_parts else dtype.type_num


def make_plain(Kind kind, str name, cnp.dtype dtype, identity, int warn, detail):
    inputs = {JOIN: (), WHERE: (np.dtype(bool), dtype, dtype)}.get(kind, (dtype,))
    cdef Operation operation = Operation(kind, name, inputs, dtype, warn, detail)
    if kind == JOIN:
        operation.axis = detail
    elif kind == FOLD:
        operation.op, operation.axes = op_named(name), detail
    return operation


cdef object kept_plain = keep(make_plain)


cdef Operation plain(Kind kind, str name, cnp.dtype dtype, int warn, detail):
    return kept_plain(<int>kind, name, dtype, identity_of(dtype), warn, detail)


cpdef Operation cast(cnp.dtype dtype, int warn=0):
    """A cast between numeric dtypes, or a plain copy of any movable dtype to itself."""
    return plain(CAST, "cast", dtype, warn, None)


cpdef Operation where(cnp.dtype dtype):
    """`np.where(condition, x, y)` with a native numeric result."""
    return plain(WHERE, "where", dtype, 0, None)


cpdef Operation join(cnp.dtype dtype, int axis, str name="concatenate"):
    """Joins non-empty pieces that already have this movable dtype, along a non-negative axis."""
    return plain(JOIN, name, dtype, 0, axis)


cdef Operation patch(cnp.dtype dtype, Window& window):
    """Both inputs have this dtype, and list their elements in C order in any shape."""
    ranges = tuple_of(window.starts), tuple_of(window.counts), tuple_of(window.steps)
    cdef Operation made = Operation(PATCH, "patch", (), dtype, 0, ranges)
    made.window = window
    return made


cdef Operation selection(cnp.dtype dtype):
    """Picks by a mask in memory, which has the shape of the leading axes."""
    return plain(SELECTION, "select", dtype, 0, None)


cdef tuple NAMES = tuple(OPS)


cdef Operation fold_of(Op op, cnp.dtype dtype, uint64_t axes, int warn):
    """Reduces a non-empty input over some axes, which the result keeps with length 1.

    Sums take integers, float32, float64 and complex; products the same but complex; maximum and
    minimum the same as products, and bool. The input is cast to `dtype`, which is native.
    """
    return plain(FOLD, NAMES[<int>op], dtype, warn, axes)


cdef Operation TALLY = Operation(FOLD, "count", (np.dtype("i4"),), np.dtype("i4"), 0, None)
TALLY.op, TALLY.axes, TALLY.tallies = kMaximum, ~<uint64_t>0, True


cdef Operation tally():
    """Counts int32 terms into the table of its plan. Its own value, their maximum, is of no use."""
    return TALLY


@keep
def scan(str name, str dtype_code, int axis, int warn):
    """By the ufunc of this name, or "sort". The caller has seen that there is a kernel."""
    dtype = np.dtype(dtype_code)
    label = name if name == "sort" else f"{name}.accumulate"
    cdef Operation made = Operation(SCAN, label, (dtype,), dtype, warn, axis)
    made.op, made.axis, made.cost = op_named(name), axis, kLoopCost
    made.wording = "{} encountered in accumulate"
    return made


cdef Operation inexact_form(Operation exact):
    """The same operation if it has none."""
    if exact.kind != UFUNC or exact.op != kNoOp or exact.reads_table or exact.context is not None:
        return exact
    # A step may raise the flag for underflow where NumPy would not.
    if exact.dtype.char not in "fd" or exact.warn & kUnderflowFlag:
        return exact
    if exact.inexact is None and op_named("inexact_" + exact.name) != kNoOp:
        detail = (*exact.detail, "inexact")
        exact.inexact = Operation(UFUNC, exact.name, exact.inputs, exact.dtype, exact.warn, detail)
        exact.inexact.elements, exact.inexact.cost = exact.elements, exact.cost
        exact.inexact.op, exact.inexact.wording = op_named("inexact_" + exact.name), exact.wording
    is_real = exact.inputs[0] == exact.dtype
    return exact.inexact if exact.inexact is not None and is_real else exact


cdef int find_ufunc_loop(cnp.ufunc ufunc, tuple dtypes) except -2:
    """From the public tables of NumPy's C API."""
    cdef PyUFuncObject* table = <PyUFuncObject*>ufunc
    cdef int index, arg
    for index in range(table.ntypes):
        for arg in range(table.nargs):
            if table.types[index * table.nargs + arg] != (<cnp.dtype?>dtypes[arg]).type_num:
                break
        else:
            return index if table.functions[index] else -1
    return -1


def has_loop(ufunc, tuple dtypes):
    """Whether `call` can fuse this ufunc, for dtypes as `ufunc.resolve_dtypes` gives them."""
    return (
        ufunc.signature is None
        and len(dtypes) <= MAX_LOOP_ARGS
        and all([is_numeric(dtype) for dtype in dtypes])
        and find_ufunc_loop(ufunc, dtypes) >= 0
    )


def call(
    ufunc, tuple dtypes, int warn, int output, bint has_plain_bounds, Exponent exponent,
    bint is_thread_safe, context, str wording,
):
    """One output of a ufunc. Only another library's has a `context`.

    `has_plain_bounds` promises that every input of a clip, maximum or minimum but the first is a
    scalar other than NaN, which allows a cheaper step. A `wording` replaces that of its warnings.
    """
    cdef PyUFuncObject* table = <PyUFuncObject*>ufunc
    cdef int index = find_ufunc_loop(ufunc, dtypes)
    if index < 0:
        raise ValueError(f"{ufunc.__name__} has no loop for {dtypes}")
    inputs, outputs = dtypes[:ufunc.nin], dtypes[ufunc.nin:]
    detail = (ufunc, outputs, output, has_plain_bounds, <int>exponent)
    cdef Operation made = Operation(UFUNC, ufunc.__name__, inputs, outputs[output], warn, detail)
    for dtype in outputs:
        made.elements.push_back(element_of(dtype))
    made.op = op_named(made.name) if context is None and len(set(inputs)) == 1 else kNoOp
    is_loop = made.op == kNoOp or inputs[0].kind == "c"
    made.cost = kLoopCost if is_loop else kOperations[<int>made.op].cost
    made.loop = <Loop>table.functions[index]
    made.loop_data = table.data[index] if table.data else NULL
    made.output, made.exponent, made.has_plain_bounds = output, exponent, has_plain_bounds
    made.is_thread_safe, made.context = is_thread_safe, context
    made.wording = wording or made.wording
    return made


@keep
def term_by_term(str name, str dtype_code, int warn):
    """One step of a reduction by this ufunc."""
    dtypes, wording = (np.dtype(dtype_code),) * 3, "{} encountered in reduce"
    return call(getattr(np, name), dtypes, warn, 0, False, ANY, True, None, wording)


@keep
def look_up(str dtype_code, str index_code):
    """Gathers numbers by integers. Its first input is the table: flat, dense and under 2 GiB."""
    dtype, index = np.dtype(dtype_code), np.dtype(index_code)
    inputs = (np.dtype(np.uint8), index, np.dtype(np.int64))
    cdef Operation made = Operation(UFUNC, "gather", inputs, dtype, 0, None)
    made.loop = <Loop>find_look_up(index.itemsize, dtype.itemsize)
    if not made.loop or index.kind not in "iu":
        raise TypeError(f"there is no gather of {dtype} by {index}")
    made.elements.push_back(made.result)
    made.cost, made.reads_table = kLoopCost // 2, True
    return made


@keep
def search(str dtype_code, bint from_right, bint is_even):
    """`np.searchsorted`. Its first input is the table: flat, dense, sorted and without a NaN.

    If it `is_even`, each entry is within a quarter of a step of where equal steps would put it.
    """
    dtype, intp = np.dtype(dtype_code), np.dtype(np.intp)
    inputs = (np.dtype(np.uint8), dtype, np.dtype(np.int64))
    cdef Operation made = Operation(UFUNC, "search", inputs, intp, 0, (from_right, is_even))
    made.loop = <Loop>find_search(ord(dtype.kind), dtype.itemsize, from_right, is_even)
    if not made.loop:
        raise TypeError(f"there is no search among {dtype}")
    made.elements.push_back(made.result)
    made.cost, made.reads_table = kLoopCost, True
    return made


@keep
def pixel_product(cnp.dtype dtype, scale, str rounding, bint saturate):
    """The exact `a * b * scale`, rounded once, for integers of up to 32 bits.

    The scale's numerator is below 2**63 and its denominator below 2**96.
    """
    detail = (scale, rounding, saturate)
    cdef Operation made = Operation(PIXEL, "pixelwise_multiply", (dtype, dtype), dtype, 0, detail)
    made.scale.numerator = scale.numerator
    made.scale.denominator_high, made.scale.denominator_low = divmod(scale.denominator, 1 << 64)
    made.scale.rounding, made.scale.saturate = <Rounding><int>ROUNDINGS[rounding], saturate
    return made
