"""The regions of a plan, against positions worked out one by one. No pass runs."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from lazytensor._native.graph import tensor_of
from lazytensor._system import machine
from tests.support.plans import passes_for

SIZE = 8  # Of every element here.
shapes = st.lists(st.integers(1, 6), max_size=4).map(tuple)


@pytest.fixture(autouse=True)
def nothing_is_stored():
    with machine.override(costly=1000, most_cuts=10_000, most_seams=10_000, least_effort=10**9):
        yield


def positions(shape, strides, offset):
    grid = np.indices(shape).reshape(len(shape), math.prod(shape))
    return offset + np.array(strides, int) @ grid


def elements(region, operand):
    return positions(region.shape, operand.strides, operand.offset) // SIZE


def numbered(count):
    """Each element holds its position. Nobody else has this memory, so it is never copied."""
    return lt.asarray(np.arange(count)).copy()


def strided(tensor, shape, strides, offset):
    strides = tuple(stride * SIZE for stride in strides)
    return tensor_of(tensor._view.strided(shape, strides, offset * SIZE, False))


def assert_reads(tensor, expected):
    """The plan writes each element exactly once, from the position that `expected` gives."""
    [one] = passes_for(tensor)
    written = []
    for region in one.regions:
        reads = [elements(region, source).tolist() for source in region.sources]
        for sink in region.sinks:
            places = elements(region, sink)
            wanted = expected.ravel()[places].tolist()
            assert wanted in reads or len(set(wanted)) == 1  # One element is an immediate.
            written += places.tolist()
    assert sorted(written) == list(range(expected.size))
    return one.regions


@st.composite
def layouts(draw, shape):
    """Strides that often continue one another, as those of real arrays do, and an offset."""
    strides, run = [], draw(st.integers(-3, 3))
    for extent in reversed(shape):
        strides.insert(0, draw(st.just(run) | st.integers(-20, 20)))
        run = strides[0] * extent
    return strides, draw(st.just(0) | st.integers(0, 9)) - int(positions(shape, strides, 0).min())


boxes = shapes.flatmap(lambda shape: layouts(shape).map(lambda layout: (shape, *layout)))


def gapped(dims):
    """A pending value whose source has no two axes that merge, and the positions that it reads."""
    whole, inside = [extent + 1 for extent in dims], tuple(map(slice, dims))
    source = numbered(math.prod(whole)).reshape(whole)[inside]
    return -source, np.arange(math.prod(whole)).reshape(whole)[inside]


@settings(max_examples=150)
@given(boxes)
def test_collapsing_keeps_every_position_and_leaves_nothing_to_merge(box):
    expected = positions(*box)
    [region] = assert_reads(strided(numbered(expected.max() + 1), *box), expected)
    assert 1 not in region.shape
    shape = region.arranged_shape
    arranged = [operand.arranged_strides for operand in (*region.sources, *region.sinks)]
    for axis in range(1, len(shape)):
        assert any(s[axis] != s[axis - 1] * shape[axis - 1] for s in arranged)


@given(boxes)
def test_a_span_is_the_extreme_positions(box):
    reached = positions(*box)
    span = strided(numbered(reached.max() + 1), *box)._view.span
    assert span == (reached.min() * SIZE, (reached.max() + 1) * SIZE)


@settings(max_examples=200)
@given(boxes, st.lists(st.integers(1, 7), min_size=1, max_size=3))
def test_unflattening_gives_each_element_its_index_exactly_once(box, inner):
    flat = positions(*box)
    value, source = gapped((flat.max() // math.prod(inner) + 1, *inner))
    assert_reads(strided(value, *box), source.ravel()[flat])


@given(shapes.map(lambda shape: (2, *[extent + 1 for extent in shape])))
def test_a_whole_array_is_never_cut(dims):
    value, source = gapped(dims)
    [region] = assert_reads(value.reshape(-1), source)
    assert region.shape == dims


@settings(max_examples=150)
@given(boxes, st.sets(st.integers(1, 80), min_size=1, max_size=6))
def test_each_part_of_a_box_reads_the_piece_of_a_join_that_holds_it(box, seams):
    flat = positions(*box)
    edges = [0, *sorted(seams), max(flat.max(), 80) + 1]
    pieces = [slice(a + 3 * k, b + 3 * k) for k, (a, b) in enumerate(itertools.pairwise(edges))]
    source = numbered(pieces[-1].stop)
    joined = np.concatenate([source[piece] for piece in pieces])
    assert_reads(strided(joined, *box), np.r_[tuple(pieces)][flat])
