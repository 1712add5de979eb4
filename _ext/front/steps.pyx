"""Records steps and writes on ndarrays, where they repay it.

Whatever cannot be recorded gives NotImplemented, and so does an error: NumPy then runs the call,
and raises in its own words.
"""

cimport cython
cimport numpy as cnp
from libc.string cimport memcmp

from ..eager.ufuncs cimport apply_ufunc
from ..graph.elements cimport element_of, is_movable
from ..graph.errstate cimport MUST_RUN_NOW, warning_flags
from ..graph.handle cimport Handle, tensor_of, view_in
from ..graph.layout cimport Ints
from ..graph.nodes cimport Storage, count_of
from ..run.writes cimport may_wait
from .following cimport credit_callers, thresholds
from .lines cimport ALWAYS_PAYS, claim, is_overdrawn, is_resting, warnings_raise
from .orders cimport order_like, order_of_loop
from .sight cimport is_array, is_inert
from .unfilled cimport (
    Entry, as_ndarray, as_tensor_alone, barrier, compute_values, engine_table, enter_engine,
    entry_of, fill, forget_temporaries, has_unfilled, leave_engine, may_leave_unfilled,
    new_unfilled, view_of_array,
)
from .writing cimport write_value

import numpy as np

cnp.import_array()

cdef enum:
    MOST_SMALL_STEPS = 24  # In a row. A few follow any reduction, but a loop of them is NumPy's.
    SHORT_ROW = 32  # NumPy takes as long to start a row as to compute so many elements.

cdef tuple NUMBERS = (float, np.integer)
cdef object TIMEDELTA = np.timedelta64, general_ufunc = None


def use_general_ufunc(recorder):
    """It is called as `recorder(ufunc, *operands, out=, reused=)` for what has no short way."""
    global general_ufunc
    general_ufunc = recorder


cdef bint is_operand(value) noexcept:
    kind = type(value)
    if kind is float or kind is int or kind is bool or kind is complex:
        return True
    return is_array(value) or kind is list or kind is tuple or (
        cnp.PyArray_IsAnyScalar(value) and is_inert(value)
    )


cdef bint continues_pending(Table table, cnp.ndarray array) noexcept:
    """Whether it is much of an unfilled array, or any part of one too large to fill for that."""
    cdef Entry entry = entry_of(table, array)
    return entry is not None and table.small_steps < MOST_SMALL_STEPS and (
        4 * cnp.PyArray_NBYTES(array) >= entry.value.storage.size
        or count_of(entry.value) >= thresholds.call
    )


cdef bint is_worth_a_step(Table table, operands, bint writes=False) except -1:
    """For operands that are broadcast together."""
    cdef int64_t extents[4]  # Of the last axes.
    cdef int64_t most = 0, widest = 1, size
    cdef cnp.ndarray array
    cdef bint has_short_rows = False, continues = False
    for axis in range(4):
        extents[axis] = 1
    for operand in operands:
        if is_array(operand) and (<cnp.ndarray>operand).ndim:
            array = operand
            continues |= has_unfilled(table) and continues_pending(table, array)
            size = 1
            for axis in range(array.ndim):
                size *= array.shape[axis]
                if axis < 4:
                    extents[axis] = max(extents[axis], array.shape[array.ndim - 1 - axis])
            has_short_rows |= most and size != most or not (
                cnp.PyArray_IS_C_CONTIGUOUS(array) or cnp.PyArray_IS_F_CONTIGUOUS(array)
            )
            most, widest = max(most, size), max(widest, cnp.PyArray_ITEMSIZE(array))
    if not most:
        return False
    cdef double work = max(<double>most, <double>extents[0] * extents[1] * extents[2] * extents[3])
    if has_short_rows and 1 < extents[0] < work:
        work += work / extents[0] * SHORT_ROW
    table.is_step_large = work >= thresholds.step
    if continues or not table.is_step_large or thresholds.is_stressed:
        return table.is_step_large or continues
    if writes:  # Nothing can follow it in its pass.
        return work >= thresholds.call and work * widest >= ALWAYS_PAYS // 2
    return work * widest >= ALWAYS_PAYS or not is_resting()


cdef enum Weight:
    SMALL, CONTINUES, LARGE, UNUSUAL


cdef int weigh(Table table, value, int64_t least, int depth) except -1:
    cdef int most = SMALL
    if is_array(value):
        if not (<cnp.ndarray>value).ndim:
            return SMALL
        if cnp.PyArray_SIZE(<cnp.ndarray>value) >= least:
            return LARGE
        return CONTINUES if continues_pending(table, value) else SMALL
    if type(value) is list or type(value) is tuple:
        if depth > 2:
            return UNUSUAL
        for item in value:
            if type(item) is not int and type(item) is not float and most != UNUSUAL:
                most = max(most, weigh(table, item, least // min(len(value), 8), depth + 1))
        return most
    if type(value) is slice:
        is_plain = is_inert(value.start) and is_inert(value.stop) and is_inert(value.step)
        return SMALL if is_plain else UNUSUAL
    return SMALL if is_inert(value) else UNUSUAL


cdef bint is_worth_a_call(Table table, tuple args, dict kwargs, int64_t least) except -1:
    cdef int most = 0
    for value in args if not kwargs else (*args, *kwargs.values()):
        most = max(most, weigh(table, value, least, 0))
    table.is_step_large = most == LARGE
    return most == LARGE or most == CONTINUES


cdef double extent_of(value, int depth) except -1:
    """The most by which an argument could multiply the size of an array that is made from it."""
    cdef double extent = 1
    if is_array(value):
        extent = cnp.PyArray_SIZE(<cnp.ndarray>value)
    elif type(value) is int or isinstance(value, NUMBERS) and type(value) is not TIMEDELTA:
        number = abs(value if isinstance(value, float) else int(value))
        extent = number if number < 2.0**62 else 1
        extent = 1 / extent if 0 < extent < 1 else extent  # A step.
    elif (type(value) is tuple or type(value) is list) and not depth:
        for item in value[:64]:
            extent *= extent_of(item, 1)
    return max(extent, 1)


cdef bint may_make_large(Table table, tuple args, dict kwargs) except -1:
    cdef double size = 1
    for value in args if not kwargs else (*args, *kwargs.values()):
        if weigh(table, value, 0, 0) == UNUSUAL:
            return False
        size *= extent_of(value, 0)
    table.is_step_large = True
    return size >= thresholds.call


@cython.final
cdef class Step:
    """What a recorder gives: a value, and either the order of a new array or an array to write."""

    cdef View value
    cdef Ints order
    cdef cnp.ndarray target, zeros
    cdef Storage blank
    cdef object result, then
    cdef bint gives_tensor


def new_array(value, tuple order=None, then=None):
    """By default in C order. `then` makes the result from the array, as a view of it."""
    cdef Step step = Step.__new__(Step)
    step.value = view_in(<Handle>value) if isinstance(value, Handle) else <View?>value
    step.then = then
    cdef int axis, rank = step.value.layout.shape.size()
    for axis in range(rank):
        if order is not None and (len(order) != rank or axis not in order):
            raise SystemError(f"{order} is not an order of {rank} axes")
        step.order.push_back(axis if order is None else order[axis])
    return step


def new_tensor(value):
    """For one of lazytensor's own functions."""
    cdef Step step = new_array(value)
    step.gives_tensor = True
    return step


def blank_array(View value not None, tuple order, cnp.ndarray zeros):
    """For a broadcast zero that need not be written: to an array of `zeros`, or else by design."""
    cdef Step step = new_array(value, order)
    step.blank, step.zeros = value.storage, zeros
    return step


def computed(result):
    """For a recorder that has run passes of its own, and has the result at hand."""
    cdef Step step = Step.__new__(Step)
    step.result = result
    return step


def written(View value not None, cnp.ndarray target not None, result):
    """The value has the target's shape and dtype."""
    cdef Step step = Step.__new__(Step)
    step.value, step.target, step.result = value, target, result
    return step


cdef View view_to_read(Table table, cnp.ndarray array):
    cdef Entry entry = entry_of(table, array)
    if entry is not None and entry.holds_garbage:
        entry.blank = None
    return view_of_array(table, array)


cdef as_tensor(Table table, value):
    if type(value) is list or type(value) is tuple:
        items = [as_tensor(table, item) for item in value]
        return items if type(value) is list else tuple(items)
    if not is_array(value):
        return value
    if (<cnp.ndarray>value).ndim:
        return tensor_of(view_to_read(table, value))
    fill(table, value, "one of its elements is read")
    return cnp.PyArray_NewCopy(as_ndarray(value), cnp.NPY_CORDER)


def tensors(value):
    """For a recorder: the same value, with a tensor for each array that has axes."""
    return as_tensor(engine_table(), value)


def keep_if_costly(value, str reason="indices are checked on their line"):
    """For arrays whose values a recorder needs now, and its step will need again."""
    cdef Table table = engine_table()
    cdef Entry entry
    forget_temporaries(table)
    for item in value if type(value) is tuple else (value,):
        entry = entry_of(table, item) if cnp.PyArray_Check(item) else None
        if entry is not None:
            compute_values(table, [entry.value.storage], reason, True)


def can_wait(cnp.ndarray target not None):
    """Whether a write to it would."""
    cdef Table table = engine_table()
    return entry_of(table, target) is not None and may_wait(view_of_array(table, target))


def filled(cnp.ndarray array not None, str cause):
    """For a recorder that needs its values now."""
    cdef Table table = engine_table()
    forget_temporaries(table)
    fill(table, array, cause)
    return view_of_array(table, array)


def is_worth_making(size):
    """Whether a new array of so many elements, made from next to nothing, is to wait."""
    return size >= thresholds.call


cdef Step ufunc_step(Table table, ufunc, tuple operands, out, cnp.ndarray reused):
    """The usual case, with no Python frame."""
    cdef Handle result = apply_ufunc(ufunc, as_tensor(table, operands))
    if result is None or result.held is None:
        return None
    cdef Step step = Step.__new__(Step)
    cdef View value = result.held
    step.value = value
    if out is not None:
        step.target = step.result = out
        return step if fits(value, out) else None
    if reused is not None and fits(value, reused):
        order_like(reused, step.order)
    else:
        arrays = [operand for operand in operands if cnp.PyArray_Check(operand)]
        order_of_loop(arrays, value.layout.shape.size(), step.order)
    return step


cdef bint fits(View value, cnp.ndarray target) noexcept:
    if target.ndim != value.layout.shape.size():
        return False
    for axis in range(target.ndim):
        if target.shape[axis] != value.layout.shape[axis]:
            return False
    return 0 <= value.element.number == element_of(target.descr).number


cdef record_ufunc(Table table, ufunc, tuple operands, out, cnp.ndarray reused):
    """`reused` is a temporary that NumPy would write the result to, and so give its layout."""
    previous = enter_engine(table)
    try:
        if not may_record():
            return NotImplemented
        try:
            step = ufunc_step(table, ufunc, operands, out, reused)
            if step is None:
                step = general_ufunc(ufunc, *operands, out=out, reused=reused)
        except Exception:
            return NotImplemented
        return carry_out(table, step)
    finally:
        leave_engine(table, previous)


cdef record_assignment(Table table, recorder, cnp.ndarray target, value):
    """The usual ones, of an array of the same shape and dtype, take no Python frame."""
    if not (cnp.PyArray_CheckExact(value) and cnp.PyArray_SAMESHAPE(target, <cnp.ndarray>value)):
        return record_call(table, recorder, (target, value), None)
    cdef cnp.ndarray source = value
    if source.descr is not target.descr or element_of(target.descr).number < 0 or not target.ndim:
        return record_call(table, recorder, (target, value), None)
    if cnp.PyArray_ISWRITEABLE(target) and cnp.PyArray_DATA(source) == cnp.PyArray_DATA(target):
        if not memcmp(source.strides, target.strides, target.ndim * sizeof(cnp.npy_intp)):
            return None  # The last step of `x[key] += v`.
    cdef Step step = Step.__new__(Step)
    previous = enter_engine(table)
    try:
        if not may_record():
            return NotImplemented
        step.value, step.target = view_to_read(table, source), target
        return carry_out(table, step)
    finally:
        leave_engine(table, previous)


cdef record_call(Table table, recorder, tuple args, dict kwargs):
    """The recorder gives a step, a tuple of steps, or a result that it has at hand."""
    previous = enter_engine(table)
    try:
        if not may_record():
            return NotImplemented
        try:
            step = recorder(*args, **kwargs) if kwargs else recorder(*args)
        except Exception:
            return NotImplemented
        return carry_out(table, step)
    finally:
        leave_engine(table, previous)


cdef inline bint may_record() except -1:
    return may_leave_unfilled() and warning_flags() != MUST_RUN_NOW


cdef carry_out(Table table, found):
    if type(found) is tuple:
        results = tuple([carry_out(table, each) for each in found])
        return NotImplemented if any([each is NotImplemented for each in results]) else results
    if type(found) is not Step:
        return found
    cdef Step step = found
    if step.value is None:
        credit_callers()
        return step.result
    cdef int64_t size = count_of(step.value)
    if not size or not is_movable(step.value.dtype):
        return NotImplemented
    if table.is_step_large or size >= thresholds.step:
        table.large_steps += 1
        table.small_steps = table.idle_calls = 0
        credit_callers()
    else:
        table.small_steps += 1
    if step.target is not None:
        return step.result if write_value(table, step.value, step.target) else NotImplemented
    if not step.value.layout.shape.size():
        return scalar_from(table, step.value)
    cdef cnp.ndarray array = new_unfilled(table, step.value, step.order, step.zeros)
    cdef Entry entry = entry_of(table, array)
    cdef Storage value = entry.value.storage
    entry.blank, entry.holds_garbage = step.blank, step.zeros is None
    if step.gives_tensor:
        table.has_met_tensors, result = True, as_tensor_alone(entry)
    else:
        result = array
    if claim(table, value) and warnings_raise():
        compute_values(table, [value], "a warning would be an error")
    elif is_overdrawn(table):
        barrier(table, "many steps were waiting")
    return result if step.then is None else step.then(result)


cdef scalar_from(Table table, View value):
    if value.storage.is_pending:
        claim(table, value.storage)
        compute_values(table, [value.storage], "a scalar is computed on its line")
    return (<object>value.as_array(False))[()]


cdef cnp.ndarray in_c_order(Table table, cnp.ndarray array):
    """A copy, which is unfilled unless NumPy is as quick."""
    cdef Ints order
    cdef cnp.ndarray copy
    is_large = cnp.PyArray_SIZE(array) >= thresholds.step and is_movable(array.descr)
    if not ((is_large or entry_of(table, array) is not None) and may_leave_unfilled()):
        fill(table, array, "a fused function returns it")
        return cnp.PyArray_NewCopy(array, cnp.NPY_CORDER)
    for axis in range(array.ndim):
        order.push_back(axis)
    previous = enter_engine(table)
    try:
        copy = new_unfilled(table, view_to_read(table, array), order)
        claim(table, entry_of(table, copy).value.storage)
    finally:
        leave_engine(table, previous)
    return copy
