"""Writes straight to a wrapped array, and sources that are closed."""

import mmap
from multiprocessing import shared_memory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import lazytensor as lt
from lazytensor._native import engine
from tests.safety.processes import removes_mapped_file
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
def test_a_change_to_a_long_row_that_is_not_read_is_no_error(width, order):
    a = np.arange(4.0 * width).reshape(4, width)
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


VIEWS = snippets("""
    x | x.T | x[::-1, ::-1] | x[..., 1] | x[..., :2] | x[:, ::2] | x[::3, 5:-7, ::2] | x[:, 9]
    x[:, ::40] | x.reshape(-1)[3::5] | np.broadcast_to(x, (2, *x.shape)) | x[:, 3:9, ::-1].T
    windows(x, (3, 4), (0, 1)) | windows(x[..., 0], (2, 2), (0, 1))[::3, ::2]
    windows(x.reshape(-1)[:30_000], 9)[::2, ::3]
""")


@pytest.mark.parametrize("code", VIEWS)
@settings(max_examples=12)
@given(dtype=st.sampled_from(["u1", ">i2", "f8", "c16"]), seed=st.integers(0, 999))
def test_one_changed_bit_is_caught_if_and_only_if_it_is_in_the_view(code, dtype, seed):
    rng, frame = np.random.default_rng(seed), np.zeros((130, 257, 3), dtype)
    view = eval(f"lambda x: {code}", {"np": np, "windows": sliding_window_view})
    is_read = np.zeros(frame.size, bool)
    is_read[view(np.arange(frame.size).reshape(frame.shape))] = True
    inside, raw = np.flatnonzero(is_read), frame.reshape(-1, 1).view("u1")
    for element in (inside[0], inside[-1], rng.choice(inside)):
        y = lt.asarray(view(frame)) * 1
        raw[~is_read] ^= 1
        assert_same_bits(y.copy(), view(frame) * 1)
        expected = view(frame) * 1
        raw[element, rng.integers(frame.itemsize)] ^= 1 << int(rng.integers(6))
        if lt.asarray(view(frame))._view.distinct_bytes <= 4096:
            assert_same_bits(y, expected)
            continue
        with pytest.raises(lt.StaleSourceError):
            y.materialize()


def test_any_patch_of_a_frame_is_caught(each_engine):
    rng, frame = np.random.default_rng(0), np.zeros((480, 640), np.uint8)
    for row, column in rng.integers(0, 470, (50, 2)):
        y = lt.asarray(frame) + 10
        frame[row : row + 10, column : column + 10] += 1
        with pytest.raises(lt.StaleSourceError):
            y.materialize()


@pytest.mark.parametrize("step", [1, 8, 64, 256, 2048])
def test_elements_that_only_change_places_are_caught(step):
    for start in range(0, 40, 3):
        a = np.zeros(20_000)
        a[[start, start + 3 * step]] = 1
        y = lt.asarray(a) + 1
        a[[start, start + step, start + 2 * step, start + 3 * step]] = 0, 1, 1, 0
        with pytest.raises(lt.StaleSourceError):
            y.materialize()


def test_every_instruction_set_finds_the_same_hash(each_engine):
    a = np.random.default_rng(0).random((301, 299, 3))
    y, own = lt.asarray(a) + lt.asarray(a[..., :1]), engine.isa()
    for isa in engine.available_isas():
        engine.use_isa(isa)
        assert_same_bits(y.copy(), a + a[..., :1])
    engine.use_isa(own)


def test_a_loop_over_columns_ends_up_with_a_copy_of_the_old_values():
    a = np.random.default_rng(0).random((600, 600))
    expected, y = a + 1, lt.asarray(a) + 1
    for column in range(30):
        assert_same_bits(y[:, column], expected[:, column])
    a[:] = 0
    assert_same_bits(y, expected)


def test_a_constant_is_not_checked_but_is_still_safe_from_tensors():
    a = np.zeros(10_000)
    t = lt.asarray(a, constant=True)
    before = t + 1
    t[0] = 5
    after = t + 1
    a[1] = 7
    assert (before[:2].tolist(), after[:2].tolist()) == ([1, 1], [6, 8])


def test_a_pixel_function_in_a_fused_one_reads_on_its_line():
    def refill(a):
        product = lt.pixelwise_multiply(a, a)
        a[:] = 1
        return product

    assert not lt.fuse(refill)(np.zeros(100_000, np.uint8)).any()


@pytest.mark.parametrize("count", [10_000, 3_000_000])
@pytest.mark.parametrize("how", ["write", "early mapping", "late mapping"])
def test_a_file_that_is_mapped_for_reading_and_changed(tmp_path, count, how):
    path = tmp_path / "file"
    np.zeros(count).tofile(path)
    if how == "early mapping":
        writable = np.memmap(path, "f8", "r+")
        writable[5] = 0  # A page that is already dirty changes no time.
    y = lt.asarray(np.memmap(path, "f8", "r")) + 1
    assert y[5] == 1
    if how == "write":
        with path.open("r+b") as file:
            file.seek(40)
            file.write(b"x" * 8)
    else:
        (writable if how == "early mapping" else np.memmap(path, "f8", "r+"))[5] = 1
    with pytest.raises(lt.StaleSourceError):
        y.materialize()


@pytest.mark.parametrize("replace", [False, True])
@removes_mapped_file
def test_a_file_that_is_removed_or_replaced_keeps_its_values(tmp_path, replace):
    np.zeros(3_000_000).tofile(path := tmp_path / "file")
    y = lt.asarray(np.memmap(path, "f8", "r")) + 1
    path.unlink()
    if replace:
        np.ones(9).tofile(path)
    assert y.max() == 1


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
