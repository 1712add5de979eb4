import gc
import tracemalloc
import weakref

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, outcome, snippets

WRITES = """
x[0] = 5 | x[1, 2] = 7.9 | x[...] = x.T | x[1:] = x[:-1] | x[::-1, ::-1] = x * 2
x[:, 1] = [9, 8, 7, 6] | x[x > 5] = 0 | x[[0, 2]] = x[[2, 0]] | x[0, [1, 1]] += 1 | x[1:3] += 1
x[0] = x[None, None, 1] | x[0] = x | x[0] = "a" | x[9] = 1 | x[0, 0] = x[1] | x[0] = None
x[0, 0] = x.sum() | x[0] = np.int8(3) | x[:] = np.arange(4, dtype="i1") | x[x[0, 1].astype(int)] = 3
x[True] = 2 | x.real = 4 | x.imag = 4 | x += x.T | x -= 1 | x *= x[0] | x /= 2 | x //= 2 | x %= 3
x **= 2 | x **= 0.5 | x @= x | x <<= 1 | x += 1j | x += np.ones((2, 4, 4)) | x += [1, 2, 3, 4]
x.T[0] *= 2 | np.diagonal(x)[0] = 1 | np.add(x[:-1], x[:-1], out=x[1:]) | np.negative(x.T, x)
np.add(x[0], 1, out=x) | np.less(x, 5, out=x) | np.add(x, 1, out=x, where=x > 5)
np.add(x, 1, out=x[0]) | np.add(1, 2, out=x) | np.modf(x / 4, x, None)
np.divmod(x[0], 3, out=(x[1], x[0])) | np.add(x, 1, out=x[0, 0]) | np.clip(x, 2, 9, out=x)
x.clip(2, 9, x) | np.round(x / 3, 1, x) | np.matmul(x, x, out=x) | np.dot(x.copy(), x.copy(), x)
x[:2].sum(0, out=x[3]) | np.sum(x[:2], 0, None, x[3]) | np.cumsum(x, 0, out=x)
x.cumsum(1, None, x) | np.add.reduce(x[:2], 0, None, x[3]) | np.add.accumulate(x, out=x)
np.multiply.outer(x[0], x[1], out=x) | np.concatenate([x[2:] + 1, x[:2] + 1], 0, x)
np.stack([x[1] + 1] * 4, out=x) | np.take(x, [3] * 4, 0, x) | np.einsum("ij->ji", x + 1, out=x)
np.copyto(x, x.T) | np.copyto(x, 3) | np.copyto(dst=x, src=x[0] + 1) | np.copyto(x, 1, where=x > 5)
np.copyto(x, x * 1j) | np.put(x, [0, 5], -1) | np.put(a=x, ind=1, v=-1) | np.putmask(x, x > 5, 0)
np.place(x, x > 5, [1, 2]) | np.fill_diagonal(x, -1) | np.add.at(x, [0, 0], 1)
np.put_along_axis(x, np.zeros((4, 1), int), -1, 1) | x[::-1].sort(0) | x[::-1].partition(1, 0)
x.fill(3) | x.put(2, 9) | np.median(x[::-1], 0, overwrite_input=True)
np.percentile(x[::-1], 50, 0, None, True) | x[0, 0] = np.nan; np.nan_to_num(x, copy=False)
np.einsum("ii->i", x)[:] = 0 | np.diag(x)[:] = 0 | np.asarray(x)[0] = 1
np.asarray(x.T, copy=False)[0] = 1 | np.from_dlpack(x)[0] = 1 | x.view("i8")[0] = 0
x[0, 0], x[1, 1] = x[1, 1], x[0, 0] | np.trim_zeros(x[0])[0] = 9
np.copyto(x, x, "nonsense")
np.add(x.astype("i2"), 2**40, out=x > 0)
"""
STATEMENTS = snippets(WRITES)


@pytest.mark.parametrize("statement", STATEMENTS)
@pytest.mark.parametrize("kind", ["wrapped", "pending"])
@pytest.mark.parametrize("errors", ["warn", "raise"])
def test_a_write_lands_at_once_and_earlier_values_keep_theirs(statement, kind, errors):
    expected, array = np.arange(16.0).reshape(4, 4), np.arange(16.0).reshape(4, 4)
    tensor = lt.asarray(array) if kind == "wrapped" else lt.asarray(array) + 0
    view, doubled = tensor.T, tensor * 2
    through_another_tensor = lt.asarray(array[::-1]) + 1
    before = expected.copy()

    with np.errstate(all=errors):
        error = outcome(exec, statement, {"np": np, "x": expected})
        assert outcome(exec, statement, {"np": np, "x": tensor}) is error

    assert_same_bits(array, expected if kind == "wrapped" else before)
    assert_same_bits(view, expected.T)
    assert_same_bits(doubled, before * 2)
    assert_same_bits(through_another_tensor, before[::-1] + 1)


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_read_only_array_is_never_written(statement):
    array = np.arange(16.0).reshape(4, 4)
    array.flags.writeable = False
    result = outcome(exec, statement, {"np": np, "x": lt.asarray(array)})
    assert isinstance(result, type)
    assert_same_bits(array, np.arange(16.0).reshape(4, 4))


@pytest.mark.parametrize(
    "statement",
    [
        "a += t",
        "np.add(t, 1, out=a, where=t > 1)",
        "np.copyto(a, t[::-1])",
        "np.cumsum(t, out=a)",
        "np.add.at(a, t[:2].astype(int), 1)",
        "(t + 1).materialize(out=a)",
        "lt.relayout(t[::-1], out=a)",
    ],
)
def test_an_ndarray_destination_protects_its_readers_too(statement):
    array = np.arange(1000.0)
    tensor = lt.asarray(array)
    doubled, names = tensor * 2, {"np": np, "lt": lt, "a": array, "t": tensor}
    exec(statement, names)
    assert names["a"] is array
    assert not np.array_equal(array, np.arange(1000.0))
    assert_same_bits(doubled, np.arange(1000.0) * 2)


def test_an_output_may_overlap_its_input():
    x = lt.asarray(np.arange(5.0))
    out = x[1:]
    assert np.add(x[:-1], x[:-1], out=out) is out
    assert x.tolist() == [0, 0, 2, 4, 6]
    a = lt.asarray([[0, 1], [2, 3]])
    a += a.T
    assert a.tolist() == [[0, 3], [3, 6]]


def test_large_overlapping_writes(each_engine):
    expected = np.arange(300 * 300).reshape(300, 300)
    array = expected.copy()
    for x in (expected, lt.asarray(array)):
        x += x.T
        x[1:] -= x[:-1]
        x[:, ::-1] = x
        x *= x[7]
    assert_same_bits(array, expected)


def test_assigning_out_of_range_raises_as_numpy_does():
    for value in [300, -1, [1, 300], np.nan, np.int64(300), lt.asarray([300])[0]]:
        plain = value if not isinstance(value, lt.LazyTensor) else np.int64(300)
        expected, array = np.zeros(2, "u1"), np.zeros(2, "u1")
        error = outcome(expected.__setitem__, slice(None), plain)
        assert outcome(lt.asarray(array).__setitem__, slice(None), value) is error
        assert_same_bits(array, expected)


def test_fields_and_records_alias_their_array():
    array = np.zeros(3, [("a", "u1"), ("b", "f4")])
    tensor = lt.asarray(array)
    before = tensor["b"] + 1
    tensor["b"][1:] = 2
    tensor[0]["a"] = 7
    assert array.tolist() == [(7, 0), (0, 2), (0, 2)]
    assert before.tolist() == [1, 1, 1]


def test_a_scalar_is_rebound_and_aliases_nothing():
    ints = lt.asarray(np.arange(4))
    total = same = ints.sum()
    total /= 4
    assert (total.dtype, total.item(), same.item()) == (np.float64, 1.5, 6)
    first = ints[0]
    ints[0] = 9
    first.reshape(1)[0] = 8
    np.asarray(first)[...] = 7
    assert first.item() == 0
    first[...] = 6
    assert (first.item(), ints[0].item()) == (6, 9)


def test_a_zero_dimensional_view_is_not_a_scalar():
    array = np.arange(3)
    cell = lt.asarray(array)[1, ...]
    cell += 5
    assert array.tolist() == [0, 6, 2]


def test_a_refilled_buffer_is_noticed():
    frame = np.zeros((48, 64))
    doubled = lt.asarray(frame) * 2
    frame[:] = 1
    with pytest.raises(lt.StaleSourceError, match="copy=True"):
        doubled.materialize()


@pytest.mark.parametrize("keep", [lambda t: t.copy(), np.copy, lambda t: lt.asarray(t, copy=True)])
def test_a_copy_survives_a_refill(keep):
    frame, kept = np.zeros((48, 64)), []
    for i in range(3):
        frame[:] = i
        kept.append(keep(lt.asarray(frame).T))
    assert [np.unique(x.materialize()).tolist() for x in kept] == [[0], [1], [2]]


def test_an_in_place_operator_makes_no_temporary():
    array = np.ones((1000, 1000))
    tensor = lt.asarray(array)
    tracemalloc.start()
    try:
        tensor *= 2
        tensor[1:] += 1
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < array.nbytes / 4
    assert array[:2, 0].tolist() == [2, 3]


def test_a_computed_value_lets_go_of_its_sources():
    array = np.ones(1000)
    alive, doubled = weakref.ref(array), lt.asarray(array) * 2
    doubled.materialize()
    del array
    gc.collect()
    assert alive() is None
