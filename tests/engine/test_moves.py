"""Layouts that take a kernel of their own, at sizes that leave a ragged edge."""

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._native import engine
from lazytensor._system import machine
from tests.support import assert_same_bits


def counting(shape, dtype):
    return (np.arange(np.prod(shape)) % 251).astype(dtype).reshape(shape)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_few_planes_are_woven_and_split(each_engine, dtype):
    for planes in range(2, 35):
        x = counting((planes, 1237), dtype)
        assert_same_bits(lt.asarray(x).T, x.T)
        assert_same_bits(lt.asarray(x.T.copy()).T, x)


@pytest.mark.parametrize("shift", [0, 1, 16, 63])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_rows_of_an_output_that_start_anywhere_in_a_line(each_engine, dtype, shift):
    x = counting((1301, 310), dtype)
    for job in (np.transpose, lambda x: x.T + 1):
        frame = np.full((310, 1400), 7, dtype)
        expected = frame.copy()
        job(lt.asarray(x)).materialize(out=frame[:, shift : shift + 1301])
        expected[:, shift : shift + 1301] = job(x)
        assert_same_bits(frame, expected)


@pytest.mark.parametrize("dtype", ["u1", "i2", "V3", "f4", "V6", "V12", "c16"])
@pytest.mark.parametrize("axis", range(4))
def test_a_transpose_that_is_repeated_along_any_axis(each_engine, dtype, axis):
    is_raw = np.dtype(dtype).kind == "V"
    x = counting((700, 5, 3 * np.dtype(dtype).itemsize), "u1")
    x = np.expand_dims((x.view(dtype) if is_raw else x[..., :3].astype(dtype)).T, axis)
    shape = (*x.shape[:axis], 23, *x.shape[axis + 1 :])
    assert_same_bits(np.broadcast_to(lt.asarray(x), shape), np.broadcast_to(x, shape))
    if not is_raw:
        weights = counting(shape, dtype)
        assert_same_bits(lt.asarray(x) * lt.asarray(weights), x * weights)


_CHANNEL_JOBS = {
    "split": lambda x: x.transpose(2, 0, 1),
    "split in reverse": lambda x: x[..., ::-1].transpose(2, 0, 1),
    "split by rows": lambda x: x.transpose(0, 2, 1),
    "weave": lambda x: x.reshape(x.shape[2], *x.shape[:2]).transpose(1, 2, 0),
    "weave by rows": lambda x: x.reshape(len(x), x.shape[2], -1).transpose(0, 2, 1),
    "weave a crop": lambda x: x.reshape(x.shape[2], *x.shape[:2])[::-1, :, 16:].transpose(1, 2, 0),
    "reverse channels": lambda x: x[..., ::-1],
    "reverse channels and rows": lambda x: x[::-1, :, ::-1],
    "mirror": lambda x: x[:, ::-1],
}


@pytest.mark.parametrize("job", _CHANNEL_JOBS.values(), ids=_CHANNEL_JOBS)
@pytest.mark.parametrize("shape", [(1500, 32), (700, 80), (5, 9001)], ids=str)
def test_channels_that_are_rearranged_on_their_way_to_memory(each_engine, job, shape):
    for dtype, channels, shift in [("u1", 3, 0), ("u1", 4, 5), ("i2", 2, 8), ("f4", 3, 1)]:
        x = counting((*shape, channels), dtype)
        for compute in (job, lambda x: job(x) + 1):
            values = compute(x)
            frame = np.full(values.size + 64, 7, dtype)
            expected = frame.copy()
            expected[shift : shift + values.size] = values.ravel()
            out = frame[shift : shift + values.size].reshape(values.shape)
            compute(lt.asarray(x)).materialize(out=out)
            assert_same_bits(frame, expected)


@pytest.mark.parametrize("lag", [0, 16, 32, 48])
@pytest.mark.parametrize(
    ("dtype", "planes"), [("u1", 3), ("u1", 4), ("f4", 8), ("f8", 4), ("c16", 2)]
)
@pytest.mark.parametrize("pixels", [20_016, 20_480, 20_496])
def test_planes_and_pixels_at_each_lane_of_a_line(each_engine, dtype, planes, lag, pixels):
    x = counting((3, planes, pixels), dtype)
    for view in (x.transpose(0, 2, 1), x.reshape(3, -1, planes).transpose(0, 2, 1)):
        frame = np.full(view.nbytes + 256, 255, "u1")
        start = -frame.ctypes.data % 64 + 64 + lag
        expected = frame.copy()
        expected[start : start + view.nbytes] = view.ravel().view("u1")
        out = frame[start : start + view.nbytes].view(dtype).reshape(view.shape)
        lt.asarray(view).materialize(out=out)
        assert_same_bits(frame, expected)


@pytest.mark.parametrize("ahead", [16, 32, 48, 64, 128])
@pytest.mark.parametrize(("dtype", "channels"), [("u1", 3), ("u1", 4), ("f4", 3)])
def test_pixels_written_just_past_their_own_place_in_a_page(each_engine, dtype, channels, ahead):
    x = counting((70_001, channels), dtype)
    frame = np.full(x.nbytes + 8192, 255, "u1")
    start = (x.ctypes.data - frame.ctypes.data) % 4096 + ahead
    expected = frame.copy()
    expected[start : start + x.nbytes] = x[:, ::-1].ravel().view("u1")
    out = frame[start : start + x.nbytes].view(dtype).reshape(x.shape)
    lt.asarray(x)[:, ::-1].materialize(out=out)
    assert_same_bits(frame, expected)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8", "c16"])
@pytest.mark.parametrize("pitch", [4096, 4112, 9008, 16 << 10, 32 << 10])
def test_a_transpose_with_long_rows_on_both_sides(each_engine, dtype, pitch):
    size = np.dtype(dtype).itemsize
    x = counting(((4200 if pitch < 8192 else 1200) // size, pitch // size), dtype)[:, 3:]
    assert_same_bits(lt.asarray(x).T, x.T)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8", "c16"])
@pytest.mark.parametrize(("first", "end"), [(0, 4096), (16, 3008), (48, 1088), (32, 4096)])
def test_a_transpose_into_rows_that_lie_a_page_apart(each_engine, dtype, first, end):
    size = np.dtype(dtype).itemsize
    x = counting(((end - first) // size, 4096 // size), dtype)[:, 3:]
    frame = np.full((x.shape[1], 4096 // size), 7, dtype)
    expected = frame.copy()
    expected[:, first // size : end // size] = x.T
    lt.asarray(x).T.materialize(out=frame[:, first // size : end // size])
    assert_same_bits(frame, expected)


@pytest.mark.parametrize("dtype", ["u1", "f4", "c16"])
def test_copies_to_rows_a_page_apart(each_engine, dtype):
    width = 4096 // np.dtype(dtype).itemsize
    x, y = counting((width, 150), dtype), counting((150, 2 * width + 3), dtype)
    for view in (x.T, x[:, ::2].T, y[:, :width], y[::-1, 3:]):
        assert_same_bits(lt.asarray(view).copy(), view)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_several_large_sources_that_are_read_in_place(each_engine, count):
    arrays = [counting((1201, 1303), "f4") + k for k in range(count)]
    for crop in (np.s_[:], np.s_[1:, 2:], np.s_[::-1, 300:]):
        total = sum(lt.asarray(x)[crop] for x in arrays)
        assert_same_bits(total, sum(x[crop] for x in arrays))


@pytest.mark.parametrize("cpu", engine.known_cpus())
def test_the_routes_of_every_cpu(each_engine, cpu):
    """The rows lie powers of two apart, which is where CPUs differ the most."""
    jobs = [
        np.transpose,
        lambda x: x[:, :600].T,
        lambda x: x.reshape(-1, 4).T,
        lambda x: x.reshape(4, -1).T,
        lambda x: x[:, ::-1],
        lambda x: (x + x[::-1] + x[:, ::-1]).max(1),
    ]
    with machine.override_cpu(engine.known_cpus()[cpu]):
        for dtype, width in [("u1", 8192), ("f4", 2048)]:
            x = counting((1088, width), dtype)[:, : width // 2]
            for job in jobs:
                assert_same_bits(job(lt.asarray(x, constant=True)), job(x))


def test_a_cpus_traits_decide_its_routes():
    def kernels_for(cpu):
        with machine.override_cpu(engine.known_cpus()[cpu]), machine.override(l3=1 << 20):
            return str(lt.explain(lt.asarray(np.empty((3000, 8192), "i2")).T))

    if engine.isa() in ("avx2", "avx512"):
        assert "strips" in kernels_for("zen5")
    assert "strips" not in kernels_for("zen3")
