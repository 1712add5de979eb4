"""The layout algebra, against positions worked out one by one."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lazytensor._plan.layouts import Affine, Cut, Factor, bounds, collapse, dense_strides, unflatten
from lazytensor._plan.regions import Region, factored, find_piece, pieces

shapes = st.lists(st.integers(1, 6), max_size=4).map(tuple)


def positions(shape, position):
    grid = np.indices(shape).reshape(len(shape), math.prod(shape))
    return position.offset + np.array(position.strides, int) @ grid


@st.composite
def layouts(draw, shape):
    """Strides that often continue one another, as those of real arrays do."""
    strides, run = [], draw(st.integers(-3, 3))
    for extent in reversed(shape):
        strides.append(draw(st.just(run) | st.integers(-20, 20)))
        run = strides[-1] * extent
    return tuple(reversed(strides))


@st.composite
def boxes_in_arrays(draw):
    """A region whose root is any strided box within a C-ordered array, and that array's shape."""
    shape = tuple(extent for extent in draw(shapes) if extent > 1)
    strides = draw(layouts(shape))
    reached = positions(shape, Affine(strides, 0))
    root = Affine(strides, draw(st.just(0) | st.integers(0, 9)) - int(reached.min()))
    inner = draw(st.lists(st.integers(1, 7), min_size=1, max_size=3))
    outer = int(positions(shape, root).max()) // math.prod(inner) + 1
    return Region(shape, root, Affine(dense_strides(shape, 1), 0)), (outer, *inner)


def divided(region, attempt):
    """Every part of the region with what `attempt` gives for it, once it asks for no division."""
    todo = [region]
    while todo:
        region = todo.pop()
        try:
            yield region, attempt(region)
        except Factor as factor:
            assert 1 < factor.inner < region.shape[factor.axis]
            todo.append(factored(region, factor))
        except Cut as cut:
            assert 0 < cut.points[0] <= cut.points[-1] < region.shape[cut.axis]
            todo += pieces(region, cut)


@settings(max_examples=150)
@given(st.data(), shapes)
def test_collapsing_keeps_every_position_and_leaves_nothing_to_merge(data, shape):
    given_layouts = data.draw(st.lists(layouts(shape), min_size=1, max_size=3))
    extents, merged = collapse(shape, *given_layouts)
    for before, after in zip(given_layouts, merged, strict=True):
        expected = positions(shape, Affine(before, 0))
        assert positions(extents, Affine(after, 0)).tolist() == expected.tolist()
    assert 1 not in extents
    for axis in range(1, len(extents)):
        assert any(s[axis - 1] != s[axis] * extents[axis] for s in merged)


@given(boxes_in_arrays())
def test_bounds_are_the_extreme_positions(case):
    (shape, root, _), _ = case
    assert bounds(shape, root) == (positions(shape, root).min(), positions(shape, root).max())


@settings(max_examples=200)
@given(boxes_in_arrays())
def test_unflattening_gives_each_element_its_index_exactly_once(case):
    whole, dims = case
    expected = np.array(np.unravel_index(positions(whole.shape, whole.root), dims))
    seen = []
    for (shape, _, out), indices in divided(whole, lambda r: unflatten(r.shape, r.root, dims)):
        places = positions(shape, out)
        assert [positions(shape, i).tolist() for i in indices] == expected[:, places].tolist()
        seen += places.tolist()
    assert sorted(seen) == list(range(math.prod(whole.shape)))


@given(shapes.map(lambda shape: (2, *[extent + 1 for extent in shape])))
def test_a_whole_array_is_never_cut(dims):
    whole = Region((math.prod(dims),), Affine((1,), 0), Affine((1,), 0))
    [(region, _)] = divided(whole, lambda r: unflatten(r.shape, r.root, dims))
    assert region.shape == dims


@given(boxes_in_arrays(), st.sets(st.integers(1, 80), max_size=6))
def test_each_part_of_a_box_lies_in_the_piece_found_for_it(case, seams):
    whole, _ = case
    starts, size = [0, *sorted(seams), 10**6], 0
    for (shape, root, _), piece in divided(whole, lambda r: find_piece(r.shape, r.root, starts)):
        assert set(np.searchsorted(starts, positions(shape, root), "right")) == {piece + 1}
        size += math.prod(shape)
    assert size == math.prod(whole.shape)
