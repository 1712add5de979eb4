"""Tiles and tasks of large jobs. Planning touches no data, so there need be none."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from lazytensor._native import engine
from lazytensor._native.plan import tuning
from lazytensor._system import machine
from tests.support.plans import passes_for

MIB = 1 << 20
JOBS = {
    "copy": lambda x, axes: x.transpose(axes),
    "cast": lambda x, axes: x.transpose(axes).astype("f4") / 255,
    "mixed": lambda x, axes: x.transpose(axes) * np.flip(x).transpose(axes),
    "loop": lambda x, axes: np.sin(x.transpose(axes)),
    "sum": lambda x, axes: (x * x).sum(axes[0], keepdims=True),
}


def first_pass(tensor, threads):
    """With its one region. A sum has a second, which copies its totals out."""
    before = lt.get_num_threads()
    engine.set_num_threads(threads)
    try:
        one = passes_for(tensor)[0]
    finally:
        engine.set_num_threads(before)
    [region] = one.regions
    return one, region


@st.composite
def large_shapes(draw):
    extents = st.sampled_from([2, 3, 4, 7, 33, 64, 100, 257, 1024, 4096, 12801])
    shape = draw(st.lists(extents, min_size=1, max_size=6))
    while math.prod(shape) > 4 * MIB:
        shape.pop()
    return tuple(shape), tuple(draw(st.permutations(range(len(shape)))))


@settings(max_examples=100)
@given(
    large_shapes(),
    st.sampled_from(["u1", "i2", "f4", "f8"]),
    st.sampled_from(list(JOBS)),
    st.sampled_from([1, 2, 64]),
    st.sampled_from([256 << 10, MIB, 16 * MIB]),
)
def test_tiles_cover_the_shape_and_fit_the_scratch(case, dtype, job, threads, l2):
    shape, axes = case
    with machine.override(l2=l2):
        one, region = first_pass(JOBS[job](lt.asarray(np.zeros(shape, dtype)), axes), threads)
    sides = list(zip(region.tile, region.arranged_shape, strict=True))
    assert all(1 <= tile <= extent for tile, extent in sides)
    assert math.prod(region.arranged_shape) == math.prod(shape)
    assert 1 <= region.tasks <= math.prod(-(-extent // tile) for tile, extent in sides)
    assert sum(extent % tile != 0 for tile, extent in sides) <= 3  # Eight shapes of tile.
    assert region.scratch_bytes < MIB
    assert 1 <= one.threads <= threads


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    ("shape", "axes"),
    [((4096, 4096), (1, 0)), ((32, 512, 512, 3), (0, 3, 1, 2)), ((1 << 24,), (0,))],
)
def test_a_large_job_keeps_64_threads_busy_on_tiles_of_some_size(shape, axes, job):
    one, region = first_pass(JOBS[job](lt.asarray(np.zeros(shape, "f4")), axes), 64)
    assert one.threads == 64
    assert 64 <= region.tasks <= 64 * 64
    assert math.prod(region.tile) >= 1024


def test_a_small_job_takes_one_of_64_threads():
    one, _ = first_pass(lt.asarray(np.zeros((64, 64), "f4")).T * 2, 64)
    assert one.threads == 1


def test_the_most_sources_half_of_them_transposed_still_fit_the_scratch():
    x, count = lt.asarray(np.zeros((2, 1024, 1100))), tuning.current()["most_sources"]
    terms = [x[0, :, k : k + 1024].T if k % 2 else x[1, :, k : k + 1024] for k in range(count)]
    _, region = first_pass(sum(terms[1:], terms[0]), 1)
    assert len(region.sources) == count
    assert region.scratch_bytes < MIB


@pytest.mark.parametrize("dtype", ["i2", "f4", "f8"])
@pytest.mark.parametrize("dims", [3, 4, 8, 24, 32, 35, 128, 256, 300])
def test_distances_between_two_large_sets_fit_the_scratch(dims, dtype):
    a, b = (lt.asarray(np.zeros((count, dims), dtype)) for count in (1501, 9001))
    _, region = first_pass(((a[:, None] - b) ** 2).sum(2, dtype, keepdims=True), 2)
    assert region.scratch_bytes < MIB


@pytest.mark.parametrize(
    ("view", "is_buffered"),
    [
        (lambda x: x[:512, :500].T, True),
        (lambda x: x[:500, :512].T, False),
        (lambda x: x[:500, :512], False),
        (lambda x: x[:500, 511::-1], False),
    ],
)
def test_only_a_transpose_to_rows_that_share_a_cache_set_goes_by_the_scratch(view, is_buffered):
    with machine.override(l2=1 << 20, l3=32 << 20):
        _, region = first_pass(view(lt.asarray(np.zeros((600, 600), "f4"))), 1)
    assert (region.scratch_bytes > 4096) == is_buffered
