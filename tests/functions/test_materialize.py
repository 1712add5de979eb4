"""`lt.materialize` evaluates several tensors together, and rebuilds what holds them."""

from collections import OrderedDict, defaultdict, namedtuple

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, random_array, snippets

Pair = namedtuple("Pair", "first second")

VALUES = """
    x | x.T | x[::2] | x * 2 | (x * 2).T | (x * 2).reshape(-1) | (x * 2)[1:] | (x * 2)[:0]
    x.sum(0) | x.max() | x[1, 2] | (x * 2)[1, 2] | x[1, 2, ...] | (x * 2)[1, 2, ...] | x.max() > 0
    np.sort(x) | x.astype(">f8") | x.astype("U11").T | x.astype(object).T
"""


@pytest.mark.parametrize("value", snippets(VALUES))
@pytest.mark.parametrize("company", [0, 2])
def test_each_tensor_gives_numpys_type_and_shares_as_it_would_alone(value, company):
    array = random_array((40, 50), "i4")
    x = lt.asarray(array)
    expected, tensor, twin = (eval(value, {"np": np, "x": each}) for each in (array, x, x))
    result, *_ = lt.materialize([tensor, *[x + k for k in range(company)]])
    assert type(result) is type(expected)
    np.testing.assert_array_equal(result, expected, strict=True)
    if isinstance(result, np.ndarray):
        alone = twin.materialize()
        assert result.flags.c_contiguous and result.flags.writeable
        assert np.shares_memory(result, array) == np.shares_memory(alone, array)
        is_kept = np.shares_memory(alone, twin.materialize())
        assert np.shares_memory(result, tensor.materialize()) == is_kept


def test_one_value_gives_one_result_and_several_a_tuple():
    y = lt.asarray(np.arange(3)) + 1
    assert type(lt.materialize(y)) is np.ndarray
    assert [type(result) for result in lt.materialize(y, y.sum())] == [np.ndarray, np.int64]
    assert type(lt.materialize(y, y)) is type(lt.materialize((y,))) is tuple
    assert lt.materialize() == ()


def test_containers_are_rebuilt_and_the_originals_left_alone():
    total = lt.asarray(np.arange(4)).sum()
    value = {"a": [total, (total, None)], "b": Pair(total, "text"), "c": OrderedDict(z=total, a=1)}
    value["d"] = defaultdict(list, k=total)
    result = lt.materialize(value)
    assert repr(result) == repr(value).replace(repr(total), "np.int64(6)")
    assert value["a"][0] is value["d"]["k"] is total


@pytest.mark.parametrize("value", [None, 3, "text", np.ones(2), np.ma.ones(2), {1}, [1], len])
def test_anything_else_passes_through(value):
    assert lt.materialize(value) is value
    assert lt.materialize(value, lt.ones(2) + 1)[0] is value


def test_results_share_a_pass_and_a_costly_step():
    array = np.linspace(0, 1, 100_000)
    x = lt.asarray(array)
    with lt.profile() as report:
        results = lt.materialize(np.exp(x) + 1, np.exp(x) * 2, np.exp(x).max())
    (event,) = report.events
    assert event.what.split(", ").count("exp") == 1
    exp = np.exp(array)
    for result, expected in zip(results, (exp + 1, exp * 2, exp.max()), strict=True):
        assert_same_bits(np.asarray(result), np.asarray(expected))


def test_nesting_without_end_is_an_error_and_no_crash():
    value = [lt.ones(2)]
    for _ in range(100_000):
        value = [value]
    with pytest.raises(RecursionError, match="nested tuples, lists or dicts"):
        lt.materialize(value)
