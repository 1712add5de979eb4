"""Operands and ufuncs of other libraries, played by small stand-ins where the library is heavy."""

import operator

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits

VALUES = np.arange(1.0, 10).reshape(3, 3)
OPERATORS = [operator.add, operator.sub, operator.mul, operator.pow, operator.eq, operator.lt]


class Tagged(np.ndarray):
    pass


class Quantity(np.ndarray):
    """Like astropy's, it declines a call with an array that it does not know."""

    def __array_ufunc__(self, ufunc, method, *inputs, **kwargs):
        if any(isinstance(x, lt.LazyTensor) for x in inputs):
            return NotImplemented
        return np.asarray(getattr(ufunc, method)(*map(np.asarray, inputs), **kwargs)).view(Quantity)


@pytest.mark.parametrize("function", [*OPERATORS, np.subtract, np.multiply.outer])
@pytest.mark.parametrize("step", [1, -1], ids=["forward", "mirrored"])
@pytest.mark.parametrize("part", [lambda x: x.T * 2, np.max], ids=["pending", "scalar"])
@pytest.mark.parametrize(
    "other",
    [np.ma.masked_less(VALUES, 3), VALUES.view(Tagged), VALUES.view(Quantity)],
    ids=lambda other: type(other).__name__,
)
def test_a_subclass_of_ndarray_gives_its_own_result(other, part, step, function):
    result, expected = (function(*(part(x), other)[::step]) for x in (lt.asarray(VALUES), VALUES))
    assert type(result) is type(expected)
    assert result.tolist() == expected.tolist()


@pytest.mark.parametrize("function", [operator.add, operator.sub, operator.mul, operator.matmul])
@pytest.mark.parametrize("step", [1, -1], ids=["forward", "mirrored"])
def test_a_sparse_array_is_an_operand(function, step):
    sparse = pytest.importorskip("scipy.sparse")
    other = sparse.csr_array(np.triu(VALUES))
    result, expected = (function(*(x.T, other)[::step]) for x in (lt.asarray(VALUES), VALUES))
    assert sparse.issparse(result) == sparse.issparse(expected)
    assert_same_bits(*(x.toarray() if sparse.issparse(x) else x for x in (result, expected)))


def test_an_operand_of_higher_priority_is_offered_the_tensor_first():
    class Knowing:
        __array_priority__ = 1

        def __rand__(self, other):
            return "and", other

        def __gt__(self, other):
            return "gt", other

    tensor = lt.asarray(VALUES)
    for (name, given), wanted in [(tensor & Knowing(), "and"), (tensor < Knowing(), "gt")]:
        assert name == wanted
        assert given is tensor


class Vectorized:
    """Like numba.vectorize's result, it is no np.ufunc, yet it calls `__array_ufunc__`."""

    __name__, nin, nout, signature = "vectorized", 2, 1, None

    def __call__(self, *args, **kwargs):
        for x in args:
            if isinstance(x, lt.LazyTensor):
                return x.__array_ufunc__(self, "__call__", *args, **kwargs)
        return np.hypot(*args, **kwargs)


def test_what_only_looks_like_a_ufunc_runs_on_arrays():
    assert_same_bits(Vectorized()(lt.asarray(VALUES).T * 2, 1), np.hypot(VALUES.T * 2, 1))


@pytest.mark.parametrize("by_name", [False, True])
def test_it_writes_to_a_tensor_as_a_ufunc_does(by_name):
    out = lt.asarray(VALUES.copy())
    before = out + 1
    assert (Vectorized()(out, 2, out=out) if by_name else Vectorized()(out, 2, out)) is out
    assert_same_bits(out, np.hypot(VALUES, 2))
    assert_same_bits(before, VALUES + 1)
