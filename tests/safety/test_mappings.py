"""Two mappings of one file are the same memory."""

from multiprocessing import shared_memory

import numpy as np
import pytest

import lazytensor as lt
from tests.safety.processes import on_linux
from tests.support import assert_same_bits


def flip(source, out):
    out[...] = source[::-1] * 2


def flip_a_view(source, out):
    out[...] = lt.asarray(source)[::-1]
    out *= 2


def on_tensors(function):
    return lambda *arrays: function(*map(lt.asarray, arrays))


@pytest.mark.parametrize("count", [100, 3000, 200_000, 5_000_000])
@pytest.mark.parametrize(
    "way",
    [
        lt.fuse(flip),
        on_tensors(flip),
        on_tensors(flip_a_view),
        lambda source, out: (lt.asarray(source)[::-1] * 2).materialize(out=out),
        lambda source, out: np.multiply(lt.asarray(source)[::-1], 2, out=out),
    ],
)
def test_a_write_reads_the_old_values(tmp_path, way, count):
    path, values = tmp_path / "a.npy", np.arange(float(count))
    np.save(path, values)
    way(np.load(path, mmap_mode="r"), np.load(path, mmap_mode="r+"))
    assert_same_bits(np.load(path), values[::-1] * 2)


@pytest.mark.parametrize("constant", [False, True])
def test_a_pending_value_outlives_a_write_at_another_offset(tmp_path, constant):
    values = np.arange(50_000.0)
    values.tofile(path := tmp_path / "file")
    tail = lt.asarray(np.memmap(path, "f8", "r", offset=8 * 20_000), constant=constant) + 1
    lt.asarray(np.memmap(path, "f8", "r+"))[49_000:] = 0
    assert_same_bits(tail, values[20_000:] + 1)


def test_shared_memory_that_is_attached_twice():
    first = shared_memory.SharedMemory(create=True, size=800_000)
    second = shared_memory.SharedMemory(first.name)
    first.unlink()
    source, out = (np.ndarray(100_000, buffer=each.buf) for each in (first, second))
    source[:] = np.arange(100_000)
    on_tensors(flip)(source, out)
    assert_same_bits(out.copy(), np.arange(100_000.0)[::-1] * 2)


@on_linux
def test_a_carriage_return_in_the_name_of_a_mapped_file(tmp_path):
    maps = [np.memmap(tmp_path / f"{name}\r.bin", "f8", "w+", shape=4096) for name in "ab"]
    for mapped in maps:
        assert (lt.ones(4096) + mapped).sum() == 4096
