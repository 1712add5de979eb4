"""Pickles written by release 0.1.0. Never regenerate them: every later version must open them.

A row of `pickles.txt` is a kind, an expression, a protocol, and then the pickle and any out-of-band
buffers in base64, with tabs between. Each was made at commit 7e1a1c6, on Python 3.11 and NumPy
2.4.6, by `pickle.dumps(evaluate(expression, lt), protocol)`.

What that release could not pickle is absent: unbound methods that take NumPy's signature (such as
`LazyTensor.sum`), operators' methods, and the object that `__array_namespace_info__` returns.
"""

import base64
import pickle
from pathlib import Path

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits

ROWS = [row.split("\t") for row in (Path(__file__).parent / "pickles.txt").read_text().splitlines()]


def evaluate(code, xp):
    """With NumPy as `xp`, an expression gives its own expected value."""
    x = xp.asarray(np.arange(12, dtype=np.int16).reshape(3, 4))
    return eval(code, {"np": np, "lt": lt, "xp": xp, "x": x})


def pickles(kind):
    cases = [
        pytest.param(code, stored, id=f"{code}-{protocol}")
        for row_kind, code, protocol, *stored in ROWS
        if row_kind == kind
    ]
    assert cases
    return pytest.mark.parametrize(("code", "stored"), cases)


def load(stored):
    data, *buffers = (bytearray(base64.b64decode(text)) for text in stored)
    return pickle.loads(data, buffers=buffers)


@pickles("tensor")
def test_a_tensor_loads_and_can_be_written(code, stored):
    tensor, expected = load(stored), evaluate(code, np)
    assert isinstance(tensor, lt.LazyTensor)
    assert_same_bits(tensor, expected)
    assert_same_bits(tensor.T.copy(), expected.T)
    with pytest.raises(TypeError):
        hash(tensor)  # Only a scalar has one, and a 0-d array is not a scalar.
    tensor[...] = blank = np.zeros_like(expected)
    assert_same_bits(tensor, blank)


@pickles("scalar")
def test_a_scalar_loads_as_a_scalar(code, stored):
    scalar, expected = load(stored), evaluate(code, np)
    assert isinstance(scalar, lt.LazyTensor)
    assert_same_bits(scalar, expected)
    assert hash(scalar) == hash(expected)


@pickles("name")
def test_a_function_class_or_unbound_method_loads_as_todays(code, stored):
    assert load(stored) is evaluate(code, lt)


@pickles("bound")
def test_a_bound_method_loads_with_its_tensor(code, stored):
    method = load(stored)
    assert method == getattr(method.__self__, code.removeprefix("x."))
    assert_same_bits(method.__self__, evaluate("x", np))


@pickles("result")
def test_a_result_tuple_loads(code, stored):
    result, expected = load(stored), evaluate(code, np)
    assert type(result) is type(evaluate(code, lt))
    assert result._fields == expected._fields
    for part, wanted in zip(result, expected, strict=True):
        assert isinstance(part, lt.LazyTensor)
        assert part.shape == wanted.shape
        np.testing.assert_allclose(part.materialize(), wanted, atol=1e-12)


@pickles("plan")
def test_a_plan_loads_with_its_description(code, stored):
    plan, todays = load(stored), evaluate(code, lt)
    assert type(plan) is lt.Plan
    assert (plan.passes, plan.isa, plan.transpose) == (todays.passes, "avx2", todays.transpose)
    assert type(plan.transpose) is type(todays.transpose)
    assert str(plan).startswith(("int16 (4, 3): 1 pass, avx2\n", "int16 (3, 4): nothing to do"))
    assert "avx2" in repr(plan)
    assert str(pickle.loads(pickle.dumps(plan))) == str(plan)


@pickles("value")
def test_a_transpose_or_an_error_loads(code, stored):
    value, expected = load(stored), evaluate(code, lt)
    assert type(value) is type(expected)
    assert repr(value) == repr(expected)
