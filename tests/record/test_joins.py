import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import (
    MOVABLE_DTYPES,
    NUMERIC_DTYPES,
    assert_same_bits,
    assert_same_values,
    outcome,
    random_array,
    shapes,
    strided_arrays,
    view_chains,
)
from tests.support.memory import assert_no_temporaries

fewer = settings(max_examples=settings().max_examples // 2)


@st.composite
def pieces(draw, dtypes):
    """Arrays that can be concatenated, and the axis."""
    shape = draw(shapes(4, 2000, min_dims=1))
    axis = draw(st.integers(0, len(shape) - 1))
    extents = draw(st.lists(st.sampled_from([0, 1, 2, 3, 8, 17, 40]), min_size=1, max_size=4))
    sized = [(*shape[:axis], extent, *shape[axis + 1 :]) for extent in extents]
    return [draw(strided_arrays(dtypes, each)) for each in sized], axis


def wrapped(arrays):
    return [lt.asarray(array) for array in arrays]


@fewer
@given(st.sampled_from(MOVABLE_DTYPES).flatmap(lambda dtype: pieces([dtype])), view_chains())
def test_views_of_a_concatenation(each_engine, drawn, chain):
    arrays, axis = drawn
    result = np.concatenate(wrapped(arrays), axis)
    assert_same_bits(chain(result), chain(np.concatenate(arrays, axis)))


@fewer
@given(pieces(NUMERIC_DTYPES), view_chains(2), view_chains(2))
def test_arithmetic_around_a_concatenation_of_mixed_dtypes(each_engine, drawn, first, second):
    arrays, axis = drawn

    def job(arrays):
        joined = np.concatenate([x + x for x in arrays], axis)
        return second(first(joined) + first(np.flip(joined, axis)))

    with np.errstate(all="ignore"):
        assert_same_values(job(wrapped(arrays)), job(arrays))


@given(strided_arrays(["u1", "f4", "S3"], shapes(3, 3000)), st.integers(1, 5), st.data())
def test_views_of_a_stack(first, count, data):
    arrays = [first, *(data.draw(strided_arrays([first.dtype], first.shape)) for _ in range(count))]
    axis, chain = data.draw(st.integers(-first.ndim - 1, first.ndim)), data.draw(view_chains())
    result = np.stack([lt.asarray(first), *arrays[1:]], axis)
    assert_same_bits(chain(result), chain(np.stack(arrays, axis)))


@given(pieces(["i2"]), st.data())
def test_joins_along_different_axes_combine(drawn, data):
    arrays, axis = drawn
    other = data.draw(st.integers(0, arrays[0].ndim - 1))

    def job(arrays):
        joined = np.concatenate(arrays, axis)
        halves = np.array_split(joined, 2, other)
        return np.stack([joined, np.concatenate(halves[::-1], other) - joined], other)

    assert_same_bits(job(wrapped(arrays)), job(arrays))


@pytest.mark.parametrize("function", [np.concatenate, np.stack, np.hstack, np.vstack, np.dstack])
@pytest.mark.parametrize("other", [(), (3,), (1, 3), (2, 3), (2, 0), (2, 3, 1), (2, 3, 4, 2)])
@pytest.mark.parametrize("shape", [(), (0,), (3,), (2, 3), (2, 3, 4, 2)])
def test_ranks_and_mismatches_are_treated_as_in_numpy(function, shape, other):
    arrays = [random_array(shape, "i2", 1), random_array(other, "u1", 2)]
    expected, result = outcome(function, arrays), outcome(function, wrapped(arrays))
    if isinstance(expected, type):
        assert result is expected
    else:
        assert_same_bits(result, expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: np.concatenate([x, x.T, 7], axis=None),
        lambda x: np.concatenate([x.T, x[0]], axis=None),
        lambda x: np.concatenate([x, [[1, 2, 3]]], axis=-2),
        lambda x: np.concatenate(x),
        lambda x: np.stack(x, axis=1),
        lambda x: np.stack([x.sum(), x.max(), 3]),
        lambda x: np.stack(arrays=(x, x), dtype=np.float16),
        lambda x: np.vstack([x, x / 2], dtype=np.int8, casting="unsafe"),
        lambda x: np.vstack([x, x / 2], dtype=np.int8),
        lambda x: np.hstack([x, x / 2], casting="no"),
        lambda x: np.hstack([x, x], casting="sloppy"),
        lambda x: np.hstack([x, x], dtype=">f4"),
        lambda x: np.hstack([x, x], dtype="U"),
        lambda x: np.hstack([x.astype("U2"), x.astype("U5"), x]),
        lambda x: np.hstack([x.astype("M8[s]"), x.astype("M8[ms]")]),
        lambda x: np.hstack([x.astype("M8[s]"), x / 2]),
        lambda x: np.hstack([x.astype(object), x]),
        lambda x: np.hstack([x.astype("T"), x.astype("T")]),
        lambda x: np.hstack([x.astype(">i2,>f4"), x.astype(">i2,>f4")]),
        lambda x: np.hstack([x, x[:, :0] / 2]),
        lambda x: np.concatenate([x, x], out=np.zeros((4, 3))),
        lambda x: np.concatenate([x, x], axis=2),
        lambda x: np.concatenate([x, x], axis=True),
        lambda x: np.concatenate([x, x], axis=1.0),
        lambda x: np.stack([x, x], axis=-4),
        lambda x: np.stack([x, x], axis=None),
    ],
)
def test_options_and_errors_are_numpys(call):
    x = np.arange(6, dtype=np.uint8).reshape(2, 3)
    expected, result = outcome(call, x), outcome(call, lt.asarray(x))
    if isinstance(expected, type):
        assert result is expected
    else:
        assert_same_bits(result, expected)


def test_dropping_imaginary_parts_warns():
    x = lt.asarray(np.array([1 + 2j]))
    with pytest.warns(np.exceptions.ComplexWarning):
        result = np.concatenate([x, x], dtype=float, casting="unsafe")
    assert result.tolist() == [1, 1]


def test_a_masked_piece_is_refused():
    with pytest.raises(TypeError, match="mask"):
        np.concatenate([lt.asarray(np.ones(2)), np.ma.array([1.0, 2.0], mask=[True, False])])


@pytest.mark.parametrize("others", [[], [np.empty(0)], [np.ones(2)]])
def test_a_join_is_a_new_value(others):
    x = np.ones(3)
    source = lt.asarray(x)
    kept, overwritten = np.concatenate([source, *others]), np.concatenate([source, *others])
    overwritten[:] = 5
    assert (x == 1).all()
    source[:] = 9
    assert (kept.materialize() == 1).all()


def test_over_a_thousand_pieces():
    x = random_array((1200, 5), "i4")
    assert_same_bits(np.stack([row + 1 for row in lt.asarray(x)], axis=1), x.T + 1)


def test_growing_by_one_piece_at_a_time():
    result = lt.asarray(np.zeros(1, int))
    for value in range(1, 150):
        result = np.concatenate([result, [value]])
    assert_same_bits(result, np.arange(150))


@pytest.mark.parametrize(
    "collate",
    [
        lambda frames: np.stack([x.transpose(2, 0, 1).astype(np.float32) / 255 for x in frames]),
        lambda frames: np.stack(frames).transpose(0, 3, 1, 2).astype(np.float32) / 255,
        lambda frames: np.stack(frames, axis=-1) ^ 1,
        lambda frames: np.concatenate(frames, axis=1)[::-1, 5:-5:2] * 2,
        lambda frames: np.vstack([np.hstack(frames[:4]), np.hstack(frames[4:])]) + 1,
        lambda frames: np.stack(frames).reshape(8, -1).T,
    ],
)
def test_collating_is_one_pass_with_no_temporaries(collate):
    frames = [random_array((360, 480, 3), "u1", seed) for seed in range(8)]
    expected = collate(frames)
    assert lt.explain(collate(wrapped(frames))).passes == 1
    assert_same_bits(assert_no_temporaries(lambda: collate(wrapped(frames)), expected), expected)
