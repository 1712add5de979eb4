"""Ufuncs on the usual operands, without a Python frame.

`_numpy/loops.py` decides which loop NumPy would take, and its answers are kept here. Whatever
is unusual gives None or False, and goes to `_numpy/ufuncs.py`.
"""

cimport cython
cimport numpy as cnp
from cpython.ref cimport Py_DECREF, Py_INCREF, PyObject
from libc.math cimport isnan
from libc.stdint cimport intptr_t

from ..graph.capture cimport Inputs, broadcast_shapes, capture, capture_inputs
from ..graph.elements cimport Number, kind_of
from ..graph.errstate cimport MUST_RUN_NOW, warning_flags
from ..graph.handle cimport result_of, scalar_of, view_in
from ..graph.layout cimport Ints
from ..graph.nodes cimport wrap
from ..graph.operations cimport SCALAR, cast
from ..kernels.api cimport as_numpy_flags, kF4, kF8, take_float_flags
from ..record.recording cimport record, record_inputs
from ..run.writes cimport assign, may_defer, redefine
from .operands cimport (
    KINDS, UNUSUAL, WEAK_COMPLEX, WEAK_FLOAT, WEAK_INT, classify, convert, described, view_of,
)
from .small_writes cimport step_into

from .numpy_names import NUMPY_UFUNCS

cnp.import_array()

cdef object find_loop = None


def use_loops(finder):
    global find_loop
    find_loop = finder


@cython.final
cdef class Recipe:
    pass


@cython.final
cdef class Recipes:
    """The operation of one ufunc, for each combination of kinds that it has met."""

    def __cinit__(self, ufunc):
        self.ufunc, self.arity, self.known, self.last = ufunc, ufunc.nin, {}, Recipe()
        self.last.key = -1

    cdef Operation operation_for(self, Operand* operands, int warn):
        cdef int key = warn
        cdef bint has_plain_bounds = True
        for k in range(self.arity):
            key = key * KINDS + operands[k].kind
        cdef Recipe recipe = self.last
        if recipe.key != key:
            recipe = self.known.get(key)
            if recipe is None:
                kinds = tuple([described(operands[k].kind) for k in range(self.arity)])
                recipe = self.known[key] = make_recipe(self.ufunc, kinds, warn, key)
            self.last = recipe
        if recipe.bounded is None:
            return recipe.operation
        for k in range(1, self.arity):
            has_plain_bounds &= is_plain_bound(&operands[k])
        if has_plain_bounds and self.arity == 2 and recipe.operation is not None:
            has_plain_bounds = not may_be_zero(&operands[1])  # It would win a tie.
        return recipe.bounded if has_plain_bounds else recipe.operation


cdef Recipe make_recipe(ufunc, tuple kinds, int warn, int key):
    cdef Recipe recipe = Recipe()
    recipe.key = key
    try:
        loop = find_loop(ufunc, warn, None, "same_kind", None, *kinds)
    except TypeError:
        return recipe
    if loop is not None and loop.is_routine:
        recipe.operation, recipe.bounded = loop.outputs[0], loop.with_plain_bounds
    elif loop is not None:
        recipe.bounded = loop.with_scalar_exponent
    return recipe


cdef inline bint is_plain_bound(Operand* bound) noexcept:
    if not bound.is_known or bound.kind in (WEAK_INT, WEAK_COMPLEX):
        return bound.kind == WEAK_INT
    if bound.kind == WEAK_FLOAT or bound.element.type == kF8:
        return not isnan(bound.value.f8)
    if bound.element.type == kF4:
        return not isnan(bound.value.f4)
    return kind_of(bound.element) not in b"fc"


cdef inline bint may_be_zero(Operand* bound) noexcept:
    """Of a plain bound, once it is a float32."""
    if bound.kind == WEAK_INT:
        return not bound.value.words[0]
    if bound.kind == WEAK_FLOAT or bound.element.type == kF8:
        return -1e-37 < bound.value.f8 < 1e-37
    return bound.element.type != kF4 or not bound.value.f4


cdef dict RECIPES = {
    ufunc: Recipes(ufunc) for ufunc in NUMPY_UFUNCS if ufunc.nout == 1 and not ufunc.signature
}


cdef Recipes recipes_of(ufunc):
    """None for a ufunc that has no short way."""
    return RECIPES.get(ufunc)


cdef Operation resolve(Recipes recipes, first, second, third, Operand* operands):
    if classify(first, &operands[0]) == UNUSUAL:
        return None
    if recipes.arity > 1 and classify(second, &operands[1]) == UNUSUAL:
        return None
    if recipes.arity > 2 and classify(third, &operands[2]) == UNUSUAL:
        return None
    cdef int warn = warning_flags()
    return None if warn == MUST_RUN_NOW else recipes.operation_for(operands, warn)


cdef bint take_views(Operation operation, Operand* operands, bint urgent, Inputs* held) except -1:
    """False if the general path is to take one. The caller releases them whatever happens."""
    cdef View view
    for k in range(operation.input_count):
        view = view_of(&operands[k], operation.elements[k], urgent)
        if view is None:
            return False
        Py_INCREF(view)
        held.views[k], held.count = <PyObject*>view, k + 1
    return True


cdef inline void release(Inputs held) noexcept:
    for k in range(held.count):
        Py_DECREF(<object>held.views[k])


cdef Handle apply(Recipes recipes, first, second=None, third=None):
    cdef Operand operands[3]
    cdef Number result
    cdef Operation operation = resolve(recipes, first, second, third, operands)
    if operation is None:
        return None
    if on_scalars(operation, operands, &result):
        return scalar_of(operation.result, &result)
    cdef PyObject* views[3]
    cdef Inputs inputs = Inputs(&views[0], 0)
    try:
        if take_views(operation, operands, False, &inputs):
            return result_of(record_inputs(operation, inputs))
    finally:
        release(inputs)


cdef Handle apply_ufunc(ufunc, tuple operands):
    cdef Recipes recipes = recipes_of(ufunc)
    cdef int count = len(operands)
    if recipes is None or count != recipes.arity:
        return None
    return apply(recipes, operands[0], operands[min(1, count - 1)], operands[count - 1])


cdef bint on_scalars(Operation operation, Operand* operands, Number* result) noexcept:
    """Computes at once if all values are at hand, and there is no warning to give later."""
    cdef Number values[3]
    cdef char* args[4]
    cdef intptr_t strides[4]
    cdef intptr_t count = 1
    cdef int inputs = operation.input_count
    for k in range(inputs):
        if not operands[k].is_known or operation.exponent == SCALAR:
            return False
    for k in range(inputs):
        if not convert(&operands[k], operation.elements[k], &values[k]):
            return False
        args[k], strides[k] = <char*>&values[k], operation.elements[k].size
    args[inputs], strides[inputs] = <char*>result, operation.result.size
    take_float_flags()
    operation.loop(args, &count, strides, operation.loop_data)
    return not as_numpy_flags(take_float_flags()) & operation.warn


cdef bint apply_into(out, Recipes recipes, first, second=None, third=None) except -1:
    cdef Operand operands[3]
    cdef View target
    if isinstance(out, Handle) and not (<Handle>out)._is_scalar:
        target = view_in(<Handle>out)
    elif cnp.PyArray_CheckExact(out):
        target = wrap(<cnp.ndarray>out)
    else:
        return False
    cdef Operation operation = resolve(recipes, first, second, third, operands)
    if operation is None or target.element.number < 0 or not target.writeable:
        return False
    cdef bint is_cast = operation.result.type != target.element.type
    if is_cast and not kind_of(operation.result) == kind_of(target.element) == c"f":
        return False
    if not is_cast and step_into(target, operation, operands):
        return True
    cdef bint waits = target.storage.is_pending and may_defer(target)
    cdef PyObject* views[3]
    cdef Inputs inputs = Inputs(&views[0], 0)
    try:
        if not take_views(operation, operands, not waits, &inputs):
            return False
        return write_step(target, operation, inputs, waits)
    finally:
        release(inputs)


cdef bint write_step(View target, Operation operation, Inputs inputs, bint waits) except -1:
    cdef bint is_cast = operation.result.type != target.element.type
    cdef Ints shape
    cdef View value
    try:
        broadcast_shapes(inputs, shape)
    except ValueError:
        return False
    if shape != target.layout.shape:
        return False
    if waits:
        value = record_inputs(operation, inputs)
        value = record(cast(target.dtype, operation.warn), (value,)) if is_cast else value
        if not redefine(target, value):
            assign(value, target, True)
        return True
    value = capture_inputs(operation, inputs, shape, True)
    if is_cast:
        value = capture(cast(target.dtype, operation.warn), (value,), shape, True)
    assign(value, target)
    return True
