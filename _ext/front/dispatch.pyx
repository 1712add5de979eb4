"""NumPy's two protocols: a shortcut if there is one, else a recording function, else NumPy."""

cimport numpy as cnp

from ..eager.operands cimport array_in, is_large
from ..eager.ufuncs cimport Recipes, apply, apply_into, apply_ufunc, recipes_of
from ..graph.handle cimport Handle, tensor_of
from ..graph.layout cimport MAX_AXES
from ..graph.nodes cimport View, copy_of_view
from .fallback cimport run_in_numpy
from .traits cimport traits_of

import numpy as np

from ..eager import arrays, joins, products, reductions
from ..eager.operands import Unfused

cnp.import_array()

cdef object ndarray_function = np.ndarray.__array_function__
cdef dict handlers = {}, handlers_if_large = {}
SHORTCUTS = {
    np.sum: reductions.total,
    np.prod: reductions.product,
    np.max: reductions.greatest,
    np.amax: reductions.greatest,
    np.min: reductions.least,
    np.amin: reductions.least,
    np.any: reductions.any_true,
    np.all: reductions.all_true,
    np.mean: reductions.mean,
    np.clip: arrays.clip,
    np.where: arrays.where,
    np.transpose: arrays.permute,
    np.reshape: arrays.reshape_to,
    np.flip: arrays.flip,
    np.concatenate: joins.concatenate,
    np.stack: joins.stack,
    np.hstack: joins.hstack,
    np.vstack: joins.vstack,
    np.dot: products.dot,
    np.ravel: arrays.ravel,
    np.swapaxes: arrays.swapaxes,
    np.squeeze: arrays.squeeze,
    np.real: arrays.real,
    np.imag: arrays.imag,
    np.empty_like: arrays.empty_like,
    np.zeros_like: arrays.zeros_like,
    np.ones_like: arrays.ones_like,
}
cdef dict shortcuts = SHORTCUTS


def handle(dict functions, dict functions_if_large):
    """Has calls of NumPy's functions go to others, which raise Unfused for what they leave."""
    handlers.update(functions)
    handlers_if_large.update(functions_if_large)


cdef bint has_large(items) except -1:
    for item in items:
        if is_large(item) or type(item) is list and item and is_large((<list>item)[0]):
            return True
    return False


cpdef call_function(function, tuple args, dict kwargs=None):
    """A call of a NumPy function, lazily if it can be. No argument need be a tensor."""
    handler = shortcuts.get(function) if args else None
    if handler is not None:
        result = handler(*args, **kwargs) if kwargs else handler(*args)
        if result is not NotImplemented:
            return result
    handler = handlers.get(function)
    if handler is None and (has_large(args) or kwargs and has_large(kwargs.values())):
        handler = handlers_if_large.get(function)
    if handler is not None:
        kwargs = dict(kwargs or ())
        parameters = traits_of(function).parameters
        if not args and parameters and parameters[0] in kwargs:
            args = (kwargs.pop(parameters[0]),)
        try:
            return handler(*args, **kwargs)
        except Unfused:
            pass
    return run_in_numpy(function, args, kwargs)


def array_function(tensor, function, types, args, kwargs):
    for kind in types:
        if kind is not type(tensor) and not issubclass(kind, Handle):
            if getattr(kind, "__array_function__", ndarray_function) is not ndarray_function:
                return NotImplemented
    return call_function(function, tuple(args), dict(kwargs) if kwargs else None)


def try_ufunc(ufunc, tuple operands):
    """The result of a plain call, or None."""
    return apply_ufunc(ufunc, operands)


cdef outer(Recipes recipes, first, second):
    cdef View left = array_in(first), right = array_in(second)
    if left is None or right is None or recipes.arity != 2:
        return NotImplemented
    if left.layout.shape.size() + right.layout.shape.size() > MAX_AXES:
        return NotImplemented
    left = copy_of_view(left)
    for _ in range(right.layout.shape.size()):
        left.layout.shape.push_back(1)
        left.layout.strides.push_back(0)
    result = apply(recipes, tensor_of(left), second)
    return NotImplemented if result is None else result


def array_ufunc(tensor, ufunc, method, /, *inputs, out=None, **others):
    cdef Recipes recipes = recipes_of(ufunc)
    cdef int count = len(inputs)
    if recipes is not None and method != "__call__" and not others and out is None:
        if method == "outer" and count == 2:
            return outer(recipes, inputs[0], inputs[1])
    if others or method != "__call__" or recipes is None or count != recipes.arity:
        return NotImplemented
    if out is None:
        result = apply_ufunc(ufunc, inputs)
        return NotImplemented if result is None else result
    if type(out) is tuple and len(out) == 1:
        if apply_into(out[0], recipes, inputs[0], inputs[min(1, count - 1)], inputs[count - 1]):
            return out[0]
    return NotImplemented


cdef class NumpyMethod:
    """The shortcut for a method that is left to ndarray's own, while it has no `out`."""

    cdef object function, method
    cdef str name
    cdef Py_ssize_t most_args

    def __cinit__(self, function):
        self.method, self.name = getattr(np.ndarray, function.__name__), traits_of(function).name
        self.function, self.most_args = function, traits_of(function).harmless

    def __call__(self, *args, **kwargs):
        if not 0 < len(args) <= self.most_args or len(kwargs) > ("axis" in kwargs):
            return NotImplemented
        if not isinstance(args[0], Handle) or (<Handle>args[0])._is_scalar:
            return NotImplemented
        if self.function in handlers or self.function in handlers_if_large and has_large(args):
            return NotImplemented
        return run_in_numpy(self.method, args, kwargs, (), self.name)
