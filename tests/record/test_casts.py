import itertools
import warnings

import numpy as np
import pytest

import lazytensor as lt
from tests.support import (
    NUMERIC_DTYPES,
    assert_same_bits,
    assert_same_values,
    edge_values,
    outcome,
    random_array,
    snippets,
)


def castable_values(source, target):
    """Without the floats that an integer target cannot hold, whose cast is up to the CPU."""
    values = np.concatenate([edge_values(source), random_array((150,), source)]).astype(source)
    if source.kind in "fc" and target.kind in "iu":
        limits, whole = np.iinfo(target), np.trunc(values.real.astype(float))
        extremes = np.array([limits.min, limits.max * 0.75]).clip(max=np.finfo(source).max)
        values = values[(whole >= limits.min) & (whole < float(limits.max + 1))]
        return np.concatenate(
            [values, extremes[np.abs(extremes) < np.finfo(source).max]], dtype=source
        )
    return values


def check_cast(source, target):
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", np.exceptions.ComplexWarning)
        values = castable_values(source, target)
        try:
            assert_same_values(lt.asarray(values).astype(target), values.astype(target))
        except AssertionError as error:
            error.add_note(f"{source} to {target}")
            raise


def test_every_cast(each_engine):
    for source, target in itertools.product(NUMERIC_DTYPES, repeat=2):
        check_cast(source, target)


def test_every_cast_from_and_to_the_other_byte_order():
    for source, target in itertools.product(NUMERIC_DTYPES, repeat=2):
        check_cast(source.newbyteorder(), target)
        check_cast(source, target.newbyteorder())


def test_every_float16_widens_and_every_tie_narrows_as_in_numpy(each_engine):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    with np.errstate(all="ignore"):
        for wide in (np.float32, np.float64):
            assert_same_values(lt.asarray(halves).astype(wide), halves.astype(wide))
            ties = (halves[:-1:7].astype(wide) + halves[1::7].astype(wide)) / 2
            near = np.concatenate([ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])
            assert_same_values(lt.asarray(near).astype(np.float16), near.astype(np.float16))


@pytest.mark.parametrize("target", ["U", "S4", "O", "m8[s]", "T", "u1,f4", "nonsense"])
def test_casts_to_other_dtypes_go_through_numpy(target):
    values = np.arange(6).reshape(2, 3).T
    expected, actual = (outcome(x.astype, target) for x in (values, lt.asarray(values)))
    if isinstance(expected, type):
        assert actual is expected
    else:
        assert_same_bits(actual, expected)


def test_casting_rules_are_checked_on_the_line():
    for target in ["i4", "U1"]:
        with pytest.raises(TypeError, match="safe"):
            lt.asarray(np.ones(3)).astype(target, casting="safe")


def test_dropping_an_imaginary_part_warns_when_recorded():
    with pytest.warns(np.exceptions.ComplexWarning):
        real = lt.asarray(np.array([1 + 2j])).astype(float)
    assert real.tolist() == [1.0]


def test_astype_copies_unless_told_that_it_need_not():
    array = np.zeros((2, 3))
    tensor = lt.asarray(array)
    assert tensor.astype(float, copy=False) is tensor
    assert np.astype(tensor, float, copy=False) is tensor
    tensor.astype(float)[0] = 1
    assert not array.any()


@pytest.mark.parametrize("dtype", ["f8", "f4", "U3"])
def test_a_cast_is_c_ordered_unless_fortran_order_is_asked_for(dtype):
    source = lt.asarray(np.ones((3, 4))).T
    assert np.asarray(source.astype(dtype), copy=False).flags.c_contiguous
    assert np.asarray(source.T.astype(dtype, order="F"), copy=False).flags.f_contiguous


CHECKED = """
    x.astype(d, casting=c) | x.T.astype(d, "F", c) | x.astype(d, casting=c, copy=False)
    x[1, 1].astype(d, casting=c) | (x * 1).astype(d, "K", c) | np.stack([x, x], dtype=d, casting=c)
    np.concatenate([x, x], dtype=d, casting=c) | np.add(x, 0, dtype=d, casting=c)
    (np.copyto(y := np.zeros_like(x, d), x, casting=c), y)[1]
    np.positive(x, out=np.zeros_like(x, d), casting=c)
"""


@pytest.mark.parametrize("code", snippets(CHECKED))
@pytest.mark.parametrize("casting", ["same_value", "nonsense"])
@pytest.mark.parametrize(("value", "dtype"), [(300, "u1"), (3, "u1"), (1.5, "i4"), (1.5, "f8")])
def test_a_cast_that_must_keep_its_values_is_checked_on_its_line(code, casting, value, dtype):
    names = {"np": np, "c": casting, "d": dtype}
    result, expected = (
        outcome(eval, code, names | {"x": wrap(np.full((2, 3), value))})
        for wrap in (lt.asarray, np.asarray)
    )
    if isinstance(expected, type):
        assert result is expected
    else:
        assert_same_bits(result, expected)


@pytest.mark.parametrize("order", "CFAK")
@pytest.mark.parametrize("view", snippets("x | x.T | x[:, ::2]"))
def test_a_cast_without_a_copy_minds_the_order(view, order):
    tensor, array = (eval(view, {"x": wrap(np.ones((3, 4)))}) for wrap in (lt.asarray, np.asarray))
    assert len({x.astype("f8", order, copy=False) is x for x in (tensor, array)}) == 1
