import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import (
    assert_same_bits,
    outcome,
    random_array,
    shapes,
    strided_arrays,
    view_chains,
)
from tests.support.memory import assert_no_temporaries


def pairs(values, count):
    return st.lists(st.tuples(values, values), min_size=count, max_size=count)


@settings(max_examples=settings().max_examples // 2)
@given(strided_arrays(shape=shapes(4, 2000, min_dims=1)), view_chains(min_steps=0), st.data())
def test_views_of_a_padded_array(each_engine, x, chain, data):
    widths = data.draw(pairs(st.sampled_from([0, 0, 1, 2, 5]), x.ndim))
    values = data.draw(st.integers(0, 99) | pairs(st.integers(0, 99), x.ndim))
    values = np.void(b"\1" * 24) if x.dtype == "V24" else values
    result = np.pad(lt.asarray(x), widths, constant_values=values)
    assert_same_bits(chain(result), chain(np.pad(x, widths, constant_values=values)))


@pytest.mark.parametrize("dtype", ["u1", "f4", "U3", object])
@pytest.mark.parametrize(
    ("width", "options"),
    [
        *((width, {}) for width in [0, 2, (1,), (1, 2), [[1], [2]], [[1, 2]], np.int8(3)]),
        *(
            (width, {})
            for width in [-1, 1.0, True, np.uint8(1), (1, 2, 3), [[1, -2], [0, 0]], None]
        ),
        *(
            (1, {"constant_values": value})
            for value in [7.9, -1, 300, np.nan, "x", None, (1, 2), [[1], [2]], [[-1, 2], [3, 4]]]
        ),
        (1, {"constant_values": [1, 2, 3]}),
        (1, {"constant_values": [[[1]]]}),
        (0, {"constant_values": [[1, 2], [3, 4]]}),
        (1, {"mode": "edge"}),
        (1, {"mode": "reflect", "reflect_type": "even"}),
        (1, {"mode": "edge", "constant_values": 1}),
        (1, {"mode": "mirror"}),
        (1, {"stat_length": 1}),
    ],
)
def test_arguments_and_errors_are_numpys(dtype, width, options):
    x = np.arange(1, 7).reshape(2, 3).astype(dtype)
    expected = outcome(np.pad, x, width, **options)
    result = outcome(np.pad, lt.asarray(x), width, **options)
    if isinstance(expected, type):
        assert result is expected
    elif dtype is object:
        assert repr(result.tolist()) == repr(expected.tolist())  # A NaN equals nothing.
    else:
        assert_same_bits(result, expected)


def test_widths_by_axis():
    x = np.ones((2, 3, 4))
    result = np.pad(lt.asarray(x), {-1: 2, 0: (1, 0)})
    assert_same_bits(result, np.pad(x, [(1, 0), (0, 0), (2, 2)]))


@pytest.mark.parametrize("values", [0, (1, 2)])
def test_padding_by_nothing_still_gives_a_new_value(values):
    x = np.ones(3)
    np.pad(lt.asarray(x), 0, constant_values=values)[:] = 5
    assert (x == 1).all()


def letterbox(frame):
    return np.pad(frame, [(70, 70), (3, 5), (0, 0)], constant_values=114)


def blur(frame):
    padded = np.pad(frame[..., 0].astype(np.float32), 1)
    return padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]


@pytest.mark.parametrize(
    "job",
    [
        letterbox,
        lambda x: letterbox(x[..., ::-1]).transpose(2, 0, 1).astype(np.float32) / 255,
        lambda x: np.stack([letterbox(x), letterbox(x[::-1])]).transpose(0, 3, 1, 2) + 1,
        blur,
    ],
)
def test_padding_fuses_into_one_pass_with_no_temporaries(job):
    frame = random_array((720, 1280, 3), "u1")
    expected = job(frame)
    assert lt.explain(job(lt.asarray(frame))).passes == 1
    assert_same_bits(assert_no_temporaries(lambda: job(lt.asarray(frame)), expected), expected)
