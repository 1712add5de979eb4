"""Writes straight to a wrapped array, and sources that are closed."""

import mmap
from multiprocessing import shared_memory

import numpy as np
import pytest

import lazytensor as lt
from tests.safety.processes import output_of, run_python
from tests.support import assert_same_bits, snippets


@pytest.mark.parametrize(
    "code", snippets("x[0, :32] | x[:2, ::-1] | x[:, 7] | x[5:21, 3:35].T | x[::64, ::8, None]")
)
def test_a_small_view_keeps_its_old_values(code):
    a = np.arange(512.0 * 256).reshape(512, 256)
    view, original = eval(code, {"x": lt.asarray(a)}), eval(code, {"x": a})
    results = []
    for index in list(np.ndindex(original.shape))[::7]:
        results.append((view * 2, original * 2))
        original[index] += 0.5
    for result, expected in results:
        assert_same_bits(result, expected)


def test_a_small_view_that_is_read_often_is_one_operand():
    total = t = lt.asarray(np.arange(10.0))
    for _ in range(50):
        total = total + t
    assert lt.explain(total).passes == 1


@pytest.mark.parametrize("width", [3, 2000, 50_000])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (0, 3, 2, 1)])
@pytest.mark.parametrize("turned", [False, True])
def test_a_change_to_what_is_not_read_is_no_error(width, order, turned):
    a = np.arange(4.0 * width).reshape(4, width)
    a = a.T.copy().T if turned else a
    expected, y = a + 1, lt.asarray(a) + 1
    for i in order:
        a[i] = y[i]
    assert_same_bits(a, expected)


def test_a_later_value_may_read_the_change():
    a = np.zeros((4, 5000))
    t = lt.asarray(a)
    y = t + 1
    a[0] = 5
    assert_same_bits(y[1:] + t[0], np.full((3, 5000), 6.0))
    with pytest.raises(lt.StaleSourceError):
        y[0].materialize()


@pytest.mark.parametrize("part", [np.s_[...], np.s_[200:220], np.s_[:, 300:], np.s_[-1, -1]])
def test_a_refill_is_caught_in_any_good_part_of_it(part):
    frame = np.zeros((480, 640), np.uint8)
    y = lt.asarray(frame) + 1
    frame[:] = 9
    with pytest.raises(lt.StaleSourceError):
        y[part].materialize()


@pytest.mark.parametrize("size", [100, 1500])
def test_a_write_through_a_tensor_does_not_hide_a_refill(size):
    a = np.zeros((size, size))
    t = lt.asarray(a)
    y, total = t + 1, t.sum()
    a[:] = 3
    t[0] = 7
    for stale in (y, total):
        with pytest.raises(lt.StaleSourceError):
            stale.materialize()


def test_the_advice_in_the_error_works():
    a = np.ones((100, 100))
    y = (lt.asarray(a) * 2).T
    advised = [y.copy(), (lt.asarray(a, copy=True) * 2).T]
    y.materialize()
    a[:] = 0
    with pytest.raises(lt.StaleSourceError, match=r"copy=True.*y = y\.copy\(\)"):
        y.materialize()
    for result in advised:
        assert_same_bits(result, np.full((100, 100), 2.0))


def test_a_full_check_catches_every_change():
    code = """
        rng, caught = np.random.default_rng(0), 0
        for i in range(100):
            frame = np.zeros((480, 640, 1 + i % 3), ["u1", "f8", "c16"][i % 3])
            t = lt.asarray(frame)
            y = [t, t.T, t[::-1], np.broadcast_to(t, (2, *t.shape))][i % 4] + 1
            assert y.copy().sum() == y.size
            frame[rng.integers(480), rng.integers(640), -1] = 1
            if i % 5 == 0:
                t[0] = 0
            try:
                y.materialize()
            except lt.StaleSourceError:
                caught += 1
        print(caught)
    """
    assert output_of(code, LAZYTENSOR_CHECK_SOURCES="full") == "100"
    assert "must be sample or full" in run_python("", LAZYTENSOR_CHECK_SOURCES="all").stderr


USES = """
    y.materialize() | y[3] | str(y) | y.sum().item() | lt.explain(y) | t.materialize() | t[3]
    t * 2 | windows.sum().item()
    t.copy() | t.tolist() | np.sort(t) | t.fill(1) | t.__iadd__(1) | t.__setitem__(0, 1)
    t[::2].materialize() | t.__dlpack__() | lt.ones(t.shape).materialize(out=t)
"""


@pytest.mark.parametrize("use", snippets(USES))
@pytest.mark.parametrize("count", [100, 100_000])
@pytest.mark.parametrize("kind", ["shared", "anonymous", "file", "bytearray"])
def test_a_source_that_was_closed(tmp_path, kind, count, use):
    if kind == "file":
        array = np.memmap(tmp_path / "file", "f8", "w+", shape=count)
        close = array.base.close
    elif kind == "shared":
        shared = shared_memory.SharedMemory(create=True, size=8 * count)
        shared.unlink()
        array, close = np.ndarray(count, buffer=shared.buf), shared.close
    else:
        buffer = bytearray(8 * count) if kind == "bytearray" else mmap.mmap(-1, 8 * count)
        array = np.ndarray(count, buffer=buffer)
        close = buffer.clear if kind == "bytearray" else buffer.close
    t, windows = lt.asarray(array), lt.asarray(np.lib.stride_tricks.sliding_window_view(array, 2))
    del array  # Showing it in a failure's report would crash.
    y = t * 2
    assert (t + 1).sum() == count
    close()
    with pytest.raises(lt.StaleSourceError, match="closed"):
        eval(use, {"np": np, "lt": lt, "t": t, "y": y, "windows": windows})


def test_a_mapping_closes_after_a_failed_pass_and_its_addresses_can_be_used_again():
    first = mmap.mmap(-1, 1 << 20)
    y = 1 / lt.asarray(np.ndarray(1 << 17, buffer=first))
    with pytest.raises(RuntimeWarning) as failure:
        y.materialize()
    first.close()
    t = lt.asarray(np.ndarray(1 << 17, buffer=mmap.mmap(-1, 1 << 20)))
    t[:] = 1
    assert (t.sum(), "divide" in str(failure.value)) == (1 << 17, True)
