"""Mapped files that do not fit in memory are worked through in blocks."""

import mmap

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._system import machine, out_of_core
from lazytensor._system.out_of_core import Mapped, choose_block
from tests.support import assert_same_bits, random_array, snippets

PAGE = mmap.PAGESIZE
MEMORY = 1024 * PAGE


@pytest.fixture
def passes(monkeypatch):
    """Pretends that memory is short, and lists each block's view and destination."""
    seen, write = [], out_of_core.write

    def spy(view, target, *options):
        seen.append((view, target))
        write(view, target, *options)

    monkeypatch.setattr(out_of_core, "write", spy)
    with machine.override(memory=MEMORY, parallel_bytes=1024):
        yield seen


def in_file(path, values):
    np.save(path, values)
    return np.load(path, mmap_mode="r+")


def pages_of(view):
    offsets = np.tensordot(view.strides, np.indices(view.shape), 1)
    return np.unique((view.address + offsets) // PAGE).size


JOBS = """
    x | x.T | x.transpose(1, 2, 0) | x[::-1, ::2, ::-1].T | x.T * 2 + 1 | x.T.reshape(-1)
    np.pad(x.T, 1) | x.T - x.max(axis=0).T[..., None] | np.stack([x[0], x[1]] * 3).astype('i8').T
"""


@pytest.mark.parametrize("job", snippets(JOBS))
@pytest.mark.parametrize("mapped", ["source", "destination", "both"])
def test_blocks_give_the_same_values(tmp_path, passes, job, mapped):
    values = random_array((5, 200, PAGE // 5), "i4")
    expected = eval(job, {"np": np, "x": values})
    source = values if mapped == "destination" else in_file(tmp_path / "in.npy", values)
    out = np.zeros(expected.shape, expected.dtype)
    out = (out if mapped == "source" else in_file(tmp_path / "out.npy", out))[::-1]
    eval(job, {"np": np, "x": lt.asarray(source)}).materialize(out=out)
    assert_same_bits(out, expected)
    assert len(passes) > 1 or mapped != "both"


@pytest.mark.skipif(not hasattr(mmap, "MADV_WILLNEED"), reason="this system takes no hints")
def test_the_pages_of_each_block_fit_and_were_asked_for(tmp_path, passes):
    class Spy(mmap.mmap):
        def madvise(self, option, start, length):
            hinted.update(range(start // PAGE, (start + length - 1) // PAGE + 1))

    hinted, shape = set(), (600, PAGE // 2 + 3)
    source = np.frombuffer(Spy(-1, 8 * shape[0] * shape[1]), "i8").reshape(shape)
    out = in_file(tmp_path / "out.npy", np.zeros(shape[::-1], "i8"))
    lt.asarray(source)[::-1].T.materialize(out=out)
    assert max(pages_of(part) + pages_of(target) for part, target in passes) * PAGE <= MEMORY // 4
    assert hinted == set(range(-(-source.nbytes // PAGE)))


def test_a_file_that_fits_is_not_cut_into_blocks(tmp_path, passes):
    out = in_file(tmp_path / "out.npy", np.zeros((200, 200)))
    lt.asarray(np.eye(200)[::-1]).T.materialize(out=out)
    assert passes == []
    assert_same_bits(np.asarray(out), np.eye(200)[::-1].T)


def test_a_file_can_be_updated_in_place(tmp_path, passes):
    values = random_array((1200, 1200), "i4")
    x = lt.asarray(in_file(tmp_path / "x.npy", values))
    x += 1
    x[...] = x.T
    assert_same_bits(x, values.T + 1)


def test_a_terabyte_is_transposed_in_runs_of_tens_of_kilobytes():
    n = 500_000
    operands = [Mapped(None, 0, strides, 4) for strides in [(4 * n, 4), (4, 4 * n)]]
    block = choose_block((n, n), operands, out_of_core._LARGEST_BLOCK)
    assert 4 * min(block) > 32 << 10
    assert 2 * 4 * block[0] * block[1] < out_of_core._LARGEST_BLOCK
