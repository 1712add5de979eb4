"""What a fused function is given, and what its caller has afterwards."""

import copy
import threading
from collections import OrderedDict, defaultdict, deque, namedtuple

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, random_array, snippets

Pair = namedtuple("Pair", "first second")
SIZES = [3, 100_000]  # Left to NumPy, and recorded.


def described(value):
    """Equal for values that have the same types, order and elements throughout."""
    if isinstance(value, dict):
        return type(value), [(key, described(item)) for key, item in value.items()]
    if isinstance(value, list | tuple):
        return type(value), [described(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return type(value), value.dtype, value.shape, value.tobytes()
    return type(value), value


def test_the_function_gets_the_callers_own_objects():
    a = np.arange(100_000)
    given = a, [(a,), {"k": Pair(1, a)}], OrderedDict(k=a), defaultdict(int, k=a)
    seen = lt.fuse(lambda x, nested, *rest, named: [*map(id, (x, nested, *rest, named))])
    assert seen(*given[:3], named=given[3]) == [*map(id, given)]


class Tagged(np.ndarray):
    pass


@pytest.mark.parametrize(
    "value",
    [
        np.ma.array([1, 2], mask=[0, 1]),
        np.ones((2, 2)).view(np.matrix),
        np.ones(2).view(Tagged),
        np.array([None]),
        np.float32(1),
        "text",
        [1, 2],
        {"k": 1},
        deque([np.ones(2)]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_subclasses_and_other_objects_are_passed_as_they_are(value):
    is_same, returned = lt.fuse(lambda x, inner: (x is inner[0] is value, x))(value, [value])
    assert is_same
    assert returned is value


def test_a_mask_is_kept():
    masked = np.ma.array([1.0, 2.0], mask=[0, 1])
    assert lt.fuse(lambda x: x * 2)(masked).tolist() == [2, None]


def test_a_memmap_is_read_and_written(tmp_path):
    mapped = np.lib.format.open_memmap(tmp_path / "a.npy", "w+", "i4", (5,))

    @lt.fuse
    def step(x):
        x += 2
        return type(x), x * 3

    assert described(step(mapped)) == described((np.memmap, np.full(5, 6, "i4")))
    assert np.load(tmp_path / "a.npy").tolist() == [2] * 5


WRITES = """
    a += b | a[...] = b * 2 | a[a > 0] = 7 | a[1:] = a[:-1] | a[::-1] += a | a[1] = 5
    np.add(a, b, out=a) | np.copyto(a, b) | a.sort() | b[...], a[...] = a + 0, b + 0
"""


@pytest.mark.parametrize("write", snippets(WRITES))
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("aliased", [False, True])
def test_a_write_reaches_the_callers_array_and_not_earlier_values(write, size, aliased):
    def function(a, b):
        before = a - b * 3
        exec(write, {"np": np, "a": a, "b": b})
        return before, a + b

    ours, theirs = (random_array((2, size), "i4") for _ in range(2))
    expected = function(theirs[0], theirs[0, ::-1] if aliased else theirs[1])
    result = lt.fuse(function)(ours[0], ours[0, ::-1] if aliased else ours[1])
    assert described([result, ours]) == described([expected, theirs])


def test_a_read_only_argument_refuses_a_write():
    with pytest.raises(ValueError, match="read-only"):
        lt.fuse(lambda x: x.fill(0))(np.broadcast_to(1, 3))


CHANGES = """
    items.append(x * 2) | items.insert(0, (x + 1).T) | items.clear() | items.reverse()
    items[:] = [x.max(), [x - 1]] | items.append(items[0] if items else x) | del items[:1]
    table["new"] = x * 2 | table.pop("a", None) | table["a"] = table.pop("a", x) + 1
    table.clear() | table.update(a=(x.sum(), x * x)) | table.setdefault("log", []).append(x + 1)
    table["items"] = items; items.append(x * 3) | table["a"] = table.get("a", 0) * x
"""


@pytest.mark.parametrize("change", snippets(CHANGES))
@pytest.mark.parametrize("filling", [None, 1, np.arange(3)], ids=["empty", "numbers", "arrays"])
def test_changes_to_a_list_or_dict_reach_the_callers_as_ndarrays(change, filling):
    def function(x, items, nested):
        exec(change, {"x": x, "items": items, "table": nested[0]})

    start = [], {}
    if filling is not None:
        start = [filling, filling + 1], {"a": filling, "log": [filling], "z": None}
    (items, table), expected = copy.deepcopy(start), copy.deepcopy(start)
    function(np.arange(3), expected[0], (expected[1],))
    assert lt.fuse(function)(np.arange(3), items, (table,)) is None
    assert described((items, table)) == described(expected)
    assert table.get("items", items) is items


def test_the_caller_keeps_its_own_objects():
    a = np.ones(3)
    inner = [a]
    outer = [a, inner]

    @lt.fuse
    def grow(items):
        items[1].append(1)
        return items, items[0]

    items, first = grow(outer)
    assert items is outer and outer[1] is inner
    assert first is outer[0] is inner[0] is a
    assert inner[1] == 1


def test_a_list_may_hold_itself():
    items = [np.ones(2)]
    items.append(items)
    assert lt.fuse(lambda items: items[0] + 1)(items).tolist() == [2, 2]
    assert items[1] is items


@pytest.mark.parametrize("start", [{}, {"first": np.ones(2)}], ids=["empty", "arrays"])
def test_threads_may_fill_one_dict_and_one_list(start):
    table, items = dict(start), list(start.values())
    has_stored, may_return = threading.Event(), threading.Event()

    @lt.fuse
    def store(x, key, table, items):
        table[key] = x + key
        items.append(x + key)
        if key == 1:
            has_stored.set()
            may_return.wait(30)
        return x * 2

    slow = threading.Thread(target=store, args=(np.zeros(2), 1, table, items))
    slow.start()
    has_stored.wait(30)
    result = store(np.zeros(2), 2, table, items)
    may_return.set()
    slow.join()
    assert type(result) is np.ndarray
    assert {type(item) for item in [*items, *table.values()]} == {np.ndarray}
    assert [table[1][0], table[2][0]] == sorted(item[0] for item in items[-2:]) == [1, 2]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("fails", [False, True])
def test_the_caller_may_reuse_its_buffer_whatever_the_function_kept(size, fails):
    kept, buffer = [], np.arange(size)

    @lt.fuse
    def function(x):
        kept.extend([x * 2, (x + 1)[::-1], x.sum(), x])
        return 1 / 0 if fails else x * 3

    try:
        result = function(buffer)
    except ZeroDivisionError:
        result = buffer * 3
    kept[-1] = kept[-1] - 1
    buffer[:] = -1
    x = np.arange(size)
    expected = [x * 3, x * 2, (x + 1)[::-1], x.sum(), x - 1]
    assert described(lt.materialize([result, *kept])) == described(expected)


@pytest.mark.parametrize("size", SIZES)
def test_a_tensor_result_does_not_read_an_ndarray_argument_late(size):
    buffer = np.arange(size)
    result = lt.fuse(lambda x, y: x + y)(lt.ones(size, dtype=int), buffer)
    buffer[:] = -1
    assert_same_bits(result.materialize(), np.arange(size) + 1)


@pytest.mark.parametrize("size", SIZES)
def test_the_caller_may_write_to_a_result_whatever_the_function_kept(size):
    kept = []

    @lt.fuse
    def function(x):
        y = x * 2
        kept.append(y + 1)
        return y

    function(np.arange(size))[:] = -1
    assert_same_bits(kept[0], np.arange(size) * 2 + 1)


def test_a_result_that_another_reads_is_not_copied():
    with lt.profile() as report:
        lt.fuse(lambda x: (y := x * 2, y + 1))(np.ones((300, 300)))
    assert {event.kind for event in report.events} == {"pass"}


def test_results_in_a_list_cost_no_copy_of_the_argument():
    items = []
    with lt.profile() as report:
        lt.fuse(lambda x, items: items.append((x + 1).T))(np.ones((300, 300)), items)
        lt.fuse(lambda x, items: items.append((x + 1).T))(np.ones((300, 300)), items)
    assert [event.kind for event in report.events] == ["pass", "pass"]


@pytest.mark.parametrize("key", [(1, 2), (np.array(1), np.array(2)), (1, 2, ...), ([1], [2]), 1])
def test_a_record_comes_back_as_numpys(key):
    records = np.arange(12).reshape(2, 6).view("i8,i8")
    result, expected = lt.fuse(lambda x: x[key])(records), records[key]
    assert (type(result), result.tolist()) == (type(expected), expected.tolist())


@pytest.mark.parametrize("size", SIZES)
def test_tensors_from_before_and_within_the_call_keep_their_values(size):
    @lt.fuse
    def function(x):
        stacked = lt.stack([x, x])
        x[0] = 7
        return stacked, lt.asarray(x) + 1

    for _ in range(5):
        x = np.zeros(size)
        earlier = lt.asarray(x) + 2
        stacked, added = function(x)
        assert (type(stacked), stacked.max(), added[0], earlier.max()) == (np.ndarray, 0, 8, 2)
