"""What a write does about the pending values that read its target."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lazytensor as lt
from lazytensor._system import machine
from tests.support import assert_same_bits, snippets
from tests.support.memory import peak_bytes


def test_a_tiny_reader_is_computed_instead():
    a = np.ones(1 << 20)
    u = lt.asarray(a.copy())
    energy = (u * u).mean()
    _, peak = peak_bytes(lambda: u.__imul__(3))
    assert peak < a.nbytes / 8
    assert energy == 1


def test_a_tiny_reader_of_a_vast_broadcast_is_not():
    u = lt.asarray(np.ones(1 << 20))
    total = (u[:, None] * u).sum()
    u[:] = 2
    assert "pending" in repr(total)


def test_the_warning_of_a_reader_does_not_fail_the_write():
    u = lt.asarray(np.zeros(1 << 16))
    total = (1 / u).sum()
    u[:] = 2
    with pytest.warns(RuntimeWarning, match="divide"):
        assert total == np.inf


TOUCHES = """
    np.asarray(x[0]) | x[2000].fill(1) | x[-3:].__iadd__(1) | x[:, 5].fill(1)
    [np.asarray(x[i]) for i in range(0, 4096, 67)] | x.__setitem__((7, 9), 1)
"""


@pytest.mark.parametrize("touch", snippets(TOUCHES))
@pytest.mark.parametrize("reader", ["x / 255", "x.T[::-1] / 255"])
def test_only_the_part_of_a_file_that_is_written_is_copied(tmp_path, touch, reader):
    values = np.arange(1 << 24, dtype="u2").reshape(4096, 4096)
    np.save(tmp_path / "x.npy", values)
    names = {"np": np, "x": lt.asarray(np.load(tmp_path / "x.npy", mmap_mode="r+"))}
    y = eval(reader, names)
    _, peak = peak_bytes(lambda: eval(touch, names))
    assert peak < values.nbytes / 25
    assert_same_bits(y, eval(reader, {"x": values}))


READERS = [
    lambda x: x + 1,
    lambda x: x.T[::-1] * 2,
    lambda x: x[1:] - x[:-1],
    lambda x: x[:, None, ::2] + x[:3, :1],
    lambda x: np.lib.stride_tricks.sliding_window_view(x, 3, 0) * 1,
    lambda x: np.broadcast_to(x, (2, 70, 190)).sum(1),
]
KEYS = st.tuples(*[st.integers(0, 69) | st.slices(70)] * 2)


@given(st.lists(KEYS, max_size=40))
@machine.override(least_slabbed=0)
def test_readers_survive_any_series_of_small_writes(keys):
    a = np.arange(70 * 190).reshape(70, 190)
    x, expected = lt.asarray(a.copy()), [reader(a) for reader in READERS]
    results = [reader(x) for reader in READERS]
    for key in keys:
        x[key] = a[key] = -1
    for result, wanted in zip([x, *results], [a, *expected], strict=True):
        assert_same_bits(result, wanted)
