"""Tiles and tasks of large jobs. Planning touches no data, so there need be none."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from lazytensor._graph import operations
from lazytensor._native import engine
from lazytensor._native.graph import Trace, pending
from lazytensor._evaluate import machine
from lazytensor._plan.fuse import MAX_OPERANDS
from lazytensor._plan.graph import describe
from lazytensor._plan.planner import plan

MIB = 1 << 20
JOBS = {
    "copy": lambda x, axes: x.transpose(axes),
    "cast": lambda x, axes: x.transpose(axes).astype("f4") / 255,
    "mixed": lambda x, axes: x.transpose(axes) * np.flip(x).transpose(axes),
    "loop": lambda x, axes: np.sin(x.transpose(axes)),
    "sum": lambda x, axes: (x * x).sum(axes[0], keepdims=True),
}


def blueprint_of(tensor, threads):
    view, before = tensor._view, lt.get_num_threads()
    out = pending(operations.cast(view.dtype), (), view.shape)
    engine.set_num_threads(threads)
    try:
        return plan(describe(Trace(view, out, engine.configuration()), out))
    finally:
        engine.set_num_threads(before)


@st.composite
def large_shapes(draw):
    extents = st.sampled_from([2, 3, 4, 7, 33, 64, 100, 257, 1024, 4096, 12801])
    shape = draw(st.lists(extents, min_size=1, max_size=6))
    while math.prod(shape) > 4 * MIB:
        shape.pop()
    return tuple(shape), tuple(draw(st.permutations(range(len(shape)))))


@settings(max_examples=150)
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
        blueprint = blueprint_of(JOBS[job](lt.asarray(np.zeros(shape, dtype)), axes), threads)
    [(_, schedule)] = blueprint.passes
    sides = list(zip(schedule.tile, schedule.space.shape, strict=True))
    assert all(1 <= tile <= extent for tile, extent in sides)
    assert math.prod(schedule.space.shape) == math.prod(shape)
    assert math.prod(schedule.counts) == math.prod(-(-extent // tile) for tile, extent in sides)
    assert len(schedule.routines) <= 8
    assert blueprint.job.scratch_bytes < MIB
    assert 1 <= blueprint.job.threads <= threads


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize(
    ("shape", "axes"),
    [((4096, 4096), (1, 0)), ((32, 512, 512, 3), (0, 3, 1, 2)), ((1 << 24,), (0,))],
)
def test_a_large_job_keeps_64_threads_busy_on_tiles_of_some_size(shape, axes, job):
    blueprint = blueprint_of(JOBS[job](lt.asarray(np.zeros(shape, "f4")), axes), 64)
    [(_, schedule)] = blueprint.passes
    assert blueprint.job.threads == 64
    assert 64 <= -(-schedule.units // schedule.units_per_task) <= 64 * 64
    assert math.prod(schedule.tile) >= 1024


def test_a_small_job_takes_one_of_64_threads():
    assert blueprint_of(lt.asarray(np.zeros((64, 64), "f4")).T * 2, 64).job.threads == 1


def test_the_most_operands_all_transposed_still_fit_the_scratch():
    x = lt.asarray(np.zeros((2, 1024, 1100)))
    terms = [
        x[0, :, k : k + 1024].T if k % 2 else x[1, :, k : k + 1024] for k in range(MAX_OPERANDS)
    ]
    assert blueprint_of(sum(terms[1:], terms[0]), 1).job.scratch_bytes < MIB
