"""An ndarray that the user never wrapped is read as of the line on which it meets a tensor."""

import array
import mmap
from multiprocessing import shared_memory

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, random_array, snippets
from tests.support.memory import peak_bytes

MEETINGS = """
    t * w | w - t | t + w[0] | t[:, :1] * w | t[..., None] + w[:, :1, None] | t.T + w.T[::-1]
    t > w | np.hypot(t, w) | divmod(t, w + 1)[1] | np.divmod(w, t + 1)[0] | (t * w).sum()
    np.where(w > 50, t, w) | np.where(t > 50, w, w) | t.clip(w, None) | np.clip(w, t, 90)
    np.stack([t, w]) | np.concatenate([w, t, w], 1) | np.hstack([t, w], dtype='i2')
    np.vstack([w, t]) | t + memoryview(w)
    np.add.outer(t[0, :2], w) | t + np.broadcast_to(w[0], w.shape) | t * w.view('>i4').view('i4')
    np.broadcast_arrays(t, w)[1] * 2 | np.atleast_3d(t, w)[1].T + 1 | np.stack([t, t]) * w
    np.meshgrid(t[0, :1], w.ravel(), copy=False)[1] + 1 | t + np.asarray(w, like=t) | t + [w]
    t + np.lib.stride_tricks.as_strided(w) | np.split(w, t[0, :1] * 0 + 9)[1] * 2
"""


@pytest.mark.parametrize("code", snippets(MEETINGS))
@pytest.mark.parametrize("side", [10, 60, 700])
@pytest.mark.parametrize("change", [np.s_[...], np.s_[1], np.s_[9, 2]], ids=str)
def test_a_later_write_changes_nothing(code, side, change):
    a, w = np.random.default_rng(0).integers(1, 100, (2, side, side), np.int32)
    expected = eval(code, {"np": np, "t": a, "w": w.copy()})
    result = eval(code, {"np": np, "t": lt.asarray(a), "w": w})
    w[change] = 0
    assert_same_bits(result, expected)


def test_a_mask_that_is_refilled_between_sums():
    a, mask, sums = np.arange(10_000), np.zeros(10_000, bool), []
    for step in (2, 3, 5):
        mask[:] = a % step == 0
        sums.append((lt.asarray(a) * mask).sum())
    assert list(map(int, sums)) == [a[::step].sum() for step in (2, 3, 5)]


@pytest.mark.parametrize(
    "make",
    [lambda: lt.asarray(np.ones(5000)) + 0, lambda: lt.ones(5000), lambda: lt.ones(5000).copy()],
)
def test_memory_that_was_handed_out_was_not_wrapped(make):
    t = make()
    memory = np.asarray(t)[100:]
    doubled = t * 2
    memory[7] = 0
    assert_same_bits(doubled, np.full(5000, 2.0))
    del memory
    assert "pending" in repr(t * 2)


def test_other_buffers_are_read_on_their_line():
    t, shared = lt.ones((2, 5000)), shared_memory.SharedMemory(create=True, size=40_000)
    try:
        for buffer in (array.array("d", bytes(40_000)), mmap.mmap(-1, 40_000), shared.buf):
            w = np.ndarray(5000, buffer=buffer)
            total = t + w
            w[17] = 1
            assert_same_bits(total, np.ones((2, 5000)))
    finally:
        shared.close()
        shared.unlink()


def test_the_smaller_of_the_operand_and_the_result_is_made():
    t, w = lt.asarray(np.ones((50, 100, 100))), np.ones((100, 100))
    assert "80,000 bytes copied" in str(lt.explain(t * np.broadcast_to(w, t.shape)))
    assert "80,000 bytes copied" in str(lt.explain(np.where(t > 0, w, w)))
    assert "lt.asarray avoids" in str(lt.explain(t * w))
    assert "0 bytes copied, 1 steps run at once" in str(lt.explain((t[0] > w) | True))
    assert "wrapp" not in str(lt.explain(t * lt.asarray(w)))


WRITES = """
    t += w | t[...] = w | np.copyto(t, w, 'unsafe') | np.multiply(w, w, out=t) | t[::-1] = w.T
    lt.relayout(w.T, out=out) | t -= handed | t[...] = handed
"""


@pytest.mark.parametrize("code", snippets(WRITES))
def test_a_write_copies_nothing(code):
    w, handed = random_array((1000, 1000), "i4"), lt.ones((1000, 1000), dtype="i4")
    names = {"np": np, "lt": lt, "w": w, "out": np.empty((10, 100_000), "i4"), "handed": handed}
    names |= {"t": lt.zeros((1000, 1000)), "memory": np.asarray(handed)}
    assert peak_bytes(lambda: exec(code, names))[1] < w.nbytes / 4


LATE = """
    lt.add(w, w) | lt.stack([w, w]) | lt.sum(w, axis=0) | lt.where(w, w, 0) | lt.pad(w, 1)
    lt.pixelwise_multiply(w, w) | lt.interleave_blocked(w, 3, 3) | lt.astype(w, 'f4')
    lt.convert_layout(w, 'HW', 'WH') * 2 | lt.convert_layout(w, 'HW', 'HW3h')
"""


@pytest.mark.parametrize("code", snippets(LATE))
def test_lazytensors_own_functions_wrap_what_they_are_handed(code):
    w = np.ones((1000, 1000), "i4")
    result, peak = peak_bytes(lambda: eval(code, {"lt": lt, "w": w}))
    assert peak < w.nbytes / 10
    w[:] = 2
    with pytest.raises(lt.StaleSourceError):
        result.materialize()


@pytest.mark.parametrize("is_raw", [False, True])
def test_a_mapped_file_counts_as_wrapped(tmp_path, is_raw):
    w = np.memmap(tmp_path / "w", "f8", "w+", shape=1 << 20)
    if is_raw:
        with (tmp_path / "w").open("r+b") as file:
            w = np.frombuffer(mmap.mmap(file.fileno(), 0))
    total, peak = peak_bytes(lambda: lt.asarray(1.0) + w)
    assert peak < w.nbytes / 10
    assert_same_bits(total, np.ones(1 << 20))
