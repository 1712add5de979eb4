"""Python's operators, with their reflected and in-place forms."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from lazytensor._record.elementwise import power_call
from lazytensor._record.operands import Handle, Unfused
from lazytensor._record.ufuncs import apply, apply_binary
from lazytensor._tensor.fallback import run_in_numpy
from lazytensor._tensor.numpy_ufuncs import call_ufunc, overrides_ufuncs
from lazytensor._tensor.results import result_of
from lazytensor._tensor.writes import apply_into

if TYPE_CHECKING:
    from lazytensor._tensor.tensor import LazyTensor

    Unary = Callable[[Any], LazyTensor]
    Binary = Callable[[Any, Any], LazyTensor]

# Operands that never take an operator over, so that the usual case asks them nothing.
_ORDINARY = frozenset({int, float, complex, bool, np.ndarray})


def _defers_to(other: Any) -> bool:
    """Whether an ndarray would leave the operator to the other operand's reflected method."""
    if hasattr(type(other), "__array_ufunc__"):
        return type(other).__array_ufunc__ is None
    return bool(getattr(other, "__array_priority__", 0) > 0)


def _repeats(ufunc: np.ufunc, tensor: Handle, other: Any) -> bool:
    """Whether this is `[0] * n`, which NumPy's scalars leave to the sequence."""
    return ufunc is np.multiply and tensor._is_scalar and isinstance(other, list | tuple)


def _forward(ufunc: np.ufunc, python: Callable[[Any, Any], Any]) -> Binary:
    def method(self: Handle, other: Any) -> Any:
        if type(other) not in _ORDINARY and not isinstance(other, Handle):
            if _defers_to(other) or _repeats(ufunc, self, other):
                return NotImplemented
            if overrides_ufuncs(other):
                return ufunc(self, other)
        return _evaluated_or_recorded(ufunc, python, self, other)

    return method


def _reflected(ufunc: np.ufunc, python: Callable[[Any, Any], Any]) -> Binary:
    def method(self: Handle, other: Any) -> Any:
        # Another library's array has had its turn already.
        if type(other) not in _ORDINARY and (
            overrides_ufuncs(other) or _repeats(ufunc, self, other)
        ):
            return NotImplemented
        return _evaluated_or_recorded(ufunc, python, other, self)

    return method


def _evaluated_or_recorded(
    ufunc: np.ufunc, python: Callable[[Any, Any], Any], left: Any, right: Any
) -> Any:
    try:
        if ufunc is np.power:
            return _power(left, right)
        if ufunc is np.divmod:
            return call_ufunc(ufunc, (left, right))
        return result_of(apply_binary(ufunc, left, right))
    except Unfused:
        pass
    # The operator and not the ufunc: `==` answers even for dtypes that np.equal refuses.
    return run_in_numpy(python, (left, right), writes=(), name=f"np.{ufunc.__name__}")


def _power(base: Any, exponent: Any) -> LazyTensor:
    if _is_scalar(base) and _is_scalar(exponent):
        raise Unfused  # NumPy's scalars have a power of their own, with other special cases.
    if not isinstance(base, Handle) or base._is_scalar:
        return result_of(apply(np.power, base, exponent))
    ufunc, operands = power_call(base, exponent)
    return result_of(apply(ufunc, *operands))


def _is_scalar(x: Any) -> bool:
    return x._is_scalar if isinstance(x, Handle) else np.isscalar(x)


def _in_place(ufunc: np.ufunc, python: Callable[[Any, Any], Any]) -> Binary:
    def method(self: Handle, other: Any) -> Any:
        if self._is_scalar:
            return NotImplemented  # Python then rebinds the name, as it does for NumPy's scalars.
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
        return run_in_numpy(python, (self, other), writes=(0,), name=f"np.{ufunc.__name__}")

    return method


def _all_forms(ufunc: np.ufunc, name: str) -> tuple[Binary, Binary, Binary]:
    python, in_place = getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")
    return _forward(ufunc, python), _reflected(ufunc, python), _in_place(ufunc, in_place)


def _unary(ufunc: np.ufunc) -> Unary:
    def method(self: Handle) -> Any:
        return call_ufunc(ufunc, (self,))

    return method


class Operators(Handle):
    __slots__ = ()

    __add__, __radd__, __iadd__ = _all_forms(np.add, "add")
    __sub__, __rsub__, __isub__ = _all_forms(np.subtract, "sub")
    __mul__, __rmul__, __imul__ = _all_forms(np.multiply, "mul")
    __truediv__, __rtruediv__, __itruediv__ = _all_forms(np.divide, "truediv")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _all_forms(np.floor_divide, "floordiv")
    __mod__, __rmod__, __imod__ = _all_forms(np.remainder, "mod")
    __pow__, __rpow__, __ipow__ = _all_forms(np.power, "pow")
    __matmul__, __rmatmul__, __imatmul__ = _all_forms(np.matmul, "matmul")
    __and__, __rand__, __iand__ = _all_forms(np.bitwise_and, "and")
    __or__, __ror__, __ior__ = _all_forms(np.bitwise_or, "or")
    __xor__, __rxor__, __ixor__ = _all_forms(np.bitwise_xor, "xor")
    __lshift__, __rlshift__, __ilshift__ = _all_forms(np.left_shift, "lshift")
    __rshift__, __rrshift__, __irshift__ = _all_forms(np.right_shift, "rshift")
    __divmod__, __rdivmod__ = _forward(np.divmod, divmod), _reflected(np.divmod, divmod)

    __eq__ = _forward(np.equal, operator.eq)  # type: ignore[assignment]
    __ne__ = _forward(np.not_equal, operator.ne)  # type: ignore[assignment]
    __lt__ = _forward(np.less, operator.lt)
    __le__ = _forward(np.less_equal, operator.le)
    __gt__ = _forward(np.greater, operator.gt)
    __ge__ = _forward(np.greater_equal, operator.ge)

    __neg__ = _unary(np.negative)
    __pos__ = _unary(np.positive)
    __abs__ = _unary(np.absolute)
    __invert__ = _unary(np.invert)
