"""Python's operators, for the operands that the compiled base type leaves to them."""

from typing import Any

import numpy as np

from lazytensor._native.front.fallback import run_in_numpy
from lazytensor._native.front.tensor import Operator, Tensor
from lazytensor._native.graph import Handle, result_of
from lazytensor._numpy.elementwise import power_call
from lazytensor._numpy.operands import Unfused
from lazytensor._numpy.ufuncs import apply
from lazytensor._tensor.assignment import apply_into
from lazytensor._tensor.neighbours import adds_meaning, held_object, operand
from lazytensor._tensor.numpy_ufuncs import call_ufunc, overrides_ufuncs

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


class Operators(Tensor):
    __slots__ = ()

    def _forward(self, operator: Operator, other: Any) -> Any:
        if not isinstance(other, Handle):
            if adds_meaning(other):
                return operator.python(operand(self), other)
            if _outranks(other):
                return _left_to(other, operator, self)
            if _defers_to(other) or _repeats(operator.ufunc, self, other):
                return NotImplemented
            if overrides_ufuncs(other):
                return operator.ufunc(self, other)
        return _evaluated_or_recorded(operator, self, other)

    def _reflected(self, operator: Operator, other: Any) -> Any:
        if adds_meaning(other):
            return operator.python(other, operand(self))
        if _outranks(other):
            return _in_numpy(operator, other, self)
        # Another library's array has had its turn already.
        if overrides_ufuncs(other) or _repeats(operator.ufunc, self, other):
            return NotImplemented
        return _evaluated_or_recorded(operator, other, self)

    def _in_place(self, operator: Operator, other: Any) -> Any:
        ufunc = operator.ufunc
        if overrides_ufuncs(other):
            return ufunc(self, other, out=(self,))
        if _defers_to(other):
            return NotImplemented
        call = power_call(self, other) if ufunc is np.power else (ufunc, (self, other))
        try:
            apply_into(self, *call)
            return self
        except Unfused:
            pass
        name = f"np.{ufunc.__name__}"
        return run_in_numpy(operator.python_in_place, (self, other), writes=(0,), name=name)

    def _unary(self, operator: Operator) -> Any:
        return call_ufunc(operator.ufunc, (self,))


def _defers_to(other: Any) -> bool:
    """Whether an ndarray would leave the operator to the other operand's reflected method."""
    return getattr(type(other), "__array_ufunc__", True) is None or _outranks(other)


def _outranks(other: Any) -> bool:
    """Whether it claims operators by the older protocol, as PyTorch and sparse arrays do."""
    priority = getattr(other, "__array_priority__", 0)
    return not hasattr(type(other), "__array_ufunc__") and bool(priority > 0)


def _left_to(other: Any, operator: Operator, tensor: Handle) -> Any:
    """Offers `other` the tensor, and then the ndarray, which may be all that it knows."""
    name = operator.python.__name__.rstrip("_")
    reflected = getattr(type(other), f"__{_MIRRORED.get(name, f'r{name}')}__", None)
    result = NotImplemented if reflected is None else reflected(other, tensor)
    return _in_numpy(operator, tensor, other) if result is NotImplemented else result


def _repeats(ufunc: np.ufunc, tensor: Handle, other: Any) -> bool:
    """Whether this is `[0] * n`, which NumPy's scalars leave to the sequence."""
    return ufunc is np.multiply and tensor._is_scalar and isinstance(other, list | tuple)


def _evaluated_or_recorded(operator: Operator, left: Any, right: Any) -> Any:
    ufunc = operator.ufunc
    try:
        if ufunc is np.power:
            return _power(left, right)
        if ufunc is np.divmod or ufunc is np.matmul:
            return call_ufunc(ufunc, (left, right))
        return result_of(apply(ufunc, left, right))
    except Unfused:
        pass
    return _in_numpy(operator, left, right)


def _in_numpy(operator: Operator, left: Any, right: Any) -> Any:
    # The operator and not the ufunc: `==` answers even for dtypes that np.equal refuses.
    name = f"np.{operator.ufunc.__name__}"
    operands = held_object(left), held_object(right)
    return run_in_numpy(operator.python, operands, writes=(), name=name)


def _power(base: Any, exponent: Any) -> Handle:
    if _is_scalar(base) and _is_scalar(exponent):
        raise Unfused  # NumPy's scalars have a power of their own, with other special cases.
    if not isinstance(base, Handle) or base._is_scalar:
        return result_of(apply(np.power, base, exponent))
    ufunc, operands = power_call(base, exponent)
    return result_of(apply(ufunc, *operands))


def _is_scalar(x: Any) -> bool:
    return x._is_scalar if isinstance(x, Handle) else np.isscalar(x)
