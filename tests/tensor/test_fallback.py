import collections
import io
import operator

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, outcome, snippets

CALLS = """
np.sort(x, 0) | x.argsort() | x.argmax() | np.argmin(x, axis=1) | x.cumsum(0) | x.trace()
x.nonzero() | x @ x.T | x.dot(x.T) | np.dot(x[0], x[1]) | np.ones((2, 4)) @ x
np.einsum("ij,kj", x, x) | np.diff(x) | x[[2, 0]] | x[:, [1, 1]] | x[x > 4] | x[x.argmax(0), 1]
x[[9]] | x[np.array(1)] | x[[]] | x.take([1]) | np.unique(x, return_counts=True)
np.unique_counts(x) | np.linalg.qr(x) | np.fft.rfft(x) | np.median(x) | np.histogram(x, 3)
np.meshgrid(x[0], x[1]) | np.block([[x, x], [x, x]]) | np.tile(x, 2) | x.repeat(2)
np.add.accumulate(x) | np.add.reduceat(x, [0, 2]) | np.subtract.reduce(x)
np.add.reduce(x, initial=3) | np.sum(x, where=x > 4) | np.add(x, 1, order="F")
np.add(x, 1, signature="ff->f") | divmod(x, 3) | np.array_equal(x, x) | np.allclose(x, x + 1)
np.isin(x, [1, 2]) | np.select([x > 4], [x], -1) | np.apply_along_axis(np.sort, 0, x)
np.pad(x, 1, "edge") | np.roll(x, 1) | np.linalg.inv(x) | x == "a"
np.concatenate(collections.deque([x, x])) | np.stack(collections.deque([x, x])) | np.concatenate(x)
np.array2string(x) | np.ones_like(x) | np.full_like(x, x[0, 1])
np.split(np.arange(9), x[0].argsort()) | np.arange(3, like=x) | np.asarray([1, 2], like=x)
np.array(x, like=x) | np.zeros((2, 3), like=x) | x.conj() | (x * 1j).conj() | x[0].searchsorted(2)
x.view("u4") | x.sum() ** 2 | 2 ** x | x.sum().T
x.T.tobytes("A") | x.tobytes("F") | x[0, 0].astype("U9")
"""


def assert_same_result(actual, expected):
    if isinstance(expected, np.ndarray | np.generic):
        assert isinstance(actual, lt.LazyTensor)
        assert_same_bits(actual, expected)
        assert (outcome(hash, actual) is TypeError) == isinstance(expected, np.ndarray)
    elif isinstance(expected, list | tuple):
        assert type(actual) is type(expected)
        for got, wanted in zip(actual, expected, strict=True):
            assert_same_result(got, wanted)
    else:
        assert (type(actual), actual) == (type(expected), expected)


@pytest.mark.parametrize("call", snippets(CALLS))
def test_the_rest_of_numpy_works_and_gives_tensors(call):
    array = np.array([[3, 1, 4, 1], [5, 9, 2, 6], [5, 3, 5, 8]], float)
    names = {"np": np, "collections": collections}
    expected = outcome(eval, call, {**names, "x": array.T.copy()})
    assert_same_result(outcome(eval, call, {**names, "x": lt.asarray(array).T + 0}), expected)


def test_numpy_is_lent_the_memory_itself_and_read_only():
    array, seen = np.arange(6.0).reshape(2, 3), []

    def look(row):
        seen.append((np.shares_memory(row, array), row.flags.writeable))
        return 0

    np.apply_along_axis(look, 0, lt.asarray(array).T)
    assert set(seen) == {(True, False)}


def test_a_new_array_is_c_ordered_unless_asked_otherwise():
    x = lt.asarray(np.ones((3, 4)))
    for result in [np.sort(x.T), x[:, [0, 1]], np.zeros_like(x.T), np.copy(x.T)]:
        assert np.asarray(result, copy=False).flags.c_contiguous
    for result in [np.add(x, 1, order="F"), np.zeros_like(x, None, "F"), x.copy("F")]:
        assert np.asarray(result, copy=False).flags.f_contiguous


def test_files_can_be_written():
    array, file = np.arange(6).reshape(2, 3), io.BytesIO()
    np.savez(file, value=lt.asarray(array).T * 2)
    file.seek(0)
    assert_same_bits(np.load(file)["value"], array.T * 2)


class Foreign:
    def __array_ufunc__(self, *args, **kwargs):
        return "foreign"

    def __array_function__(self, *args):
        return "foreign"


class OptsOut:
    __array_ufunc__ = None

    def __radd__(self, other):
        return "reflected"


class Outranks:
    __array_priority__ = 10

    def __radd__(self, other):
        return "reflected"


def test_other_array_types_get_their_turn():
    x = lt.asarray(np.ones(2))
    assert x + Foreign() == np.add(x, Foreign()) == operator.iadd(x, Foreign()) == "foreign"
    assert np.add(x, x, out=Foreign()) == np.concatenate([x, Foreign()]) == "foreign"
    assert x + OptsOut() == x + Outranks() == "reflected"


def test_an_ndarray_or_a_numpy_scalar_on_the_left_stays_lazy():
    x = lt.asarray(np.ones(2, np.float32))
    for left in [np.arange(2), np.float64(3), [1, 2]]:
        assert "pending" in repr(left - x)
        assert_same_bits(left - x, left - np.ones(2, np.float32))


@pytest.mark.parametrize("is_pending", [False, True])
def test_a_record_picked_by_arrays_aliases_its_array(is_pending):
    def program(x):
        x = np.concatenate([x, x]) if is_pending else x
        record = x[np.array(1), np.array(2)]
        row = record[None]
        x["a"][1, 2] = 5
        row["b"] = 7
        return np.concatenate([x.ravel(), row, record[None]])

    a = np.zeros((2, 3), [("a", "i4"), ("b", "f4")])
    assert_same_bits(program(lt.asarray(a.copy())), program(a))


class Pair(tuple):
    __slots__ = ()

    def __new__(cls, first, second):
        return super().__new__(cls, (first, second))


class Row(list):
    pass


@pytest.mark.parametrize("group", [Pair, lambda *items: Row(items)])
def test_tensors_in_a_subclass_of_tuple_or_list(group):
    a = np.arange(3.0)
    items = group(lt.asarray(a), lt.asarray(a) + 1)
    assert_same_bits(np.column_stack(items), np.column_stack([a, a + 1]))
    assert isinstance(items[0], lt.LazyTensor)
    arrays = lt.materialize(items)
    assert type(arrays) is type(items)
    assert_same_bits(arrays[1], a + 1)


def test_a_list_that_holds_itself_is_an_error():
    items = [lt.asarray(np.ones(3))]
    items.append(items)
    with pytest.raises(RecursionError):
        np.column_stack(items)
