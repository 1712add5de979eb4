"""The values of pixelwise_multiply, against exact arithmetic and against other libraries."""

import itertools
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from lazytensor._native import engine
from tests.support import assert_same_bits, assert_same_values, random_array, strided_arrays
from tests.support.memory import assert_no_temporaries

ROUNDINGS = {
    "toward_zero": math.trunc,
    "half_up": lambda value: math.floor(value + Fraction(1, 2)),
    "half_even": round,
}
OVERFLOWS = ["saturate", "wrap"]
INTEGERS = ["u1", "i1", "u2", "i2", "i4"]
INTEGER_MIXES = [
    (a, b, result)
    for a, b, result in itertools.product(INTEGERS, repeat=3)
    if np.can_cast(a, result) and np.can_cast(b, result)
]
TUNED_SCALES = [Fraction(1, 255), *(Fraction(1, 2**n) for n in range(18))]

scales = st.one_of(
    st.just(Fraction(1, 255)),
    st.integers(0, 62).map(lambda n: Fraction(1, 2**n)),
    st.builds(Fraction, st.integers(0, 300), st.integers(1, 300)),
    st.builds(Fraction, st.integers(0, 2**15), st.just(2**15)),
    st.builds(Fraction, *[st.integers(1, 2**63 - 1) | st.sampled_from([1, 2**62, 2**63 - 1])] * 2),
)


@pytest.fixture(params=engine.available_isas())
def each_isa(request):
    previous = engine.isa()
    engine.use_isa(request.param)
    yield
    engine.use_isa(previous)


def narrowed(values, dtype, overflow):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    if overflow == "saturate":
        return np.clip(values, low, high).astype(dtype)
    return ((values - low) % (high - low + 1) + low).astype(dtype)


def exact(a, b, scale, rounding, overflow, dtype):
    """Element by element, in Python's unbounded fractions."""
    products = a.astype(object) * b.astype(object)
    rounded = [ROUNDINGS[rounding](product * Fraction(scale)) for product in products.flat]
    return narrowed(np.array(rounded, object), dtype, overflow).reshape(products.shape)


def divided(products, divisor, rounding):
    """The same rounding for small products, fast enough for whole tables."""
    floor, rest = np.divmod(products, divisor)
    if rounding == "toward_zero":
        return floor + ((products < 0) & (rest > 0))
    tie_goes_up = True if rounding == "half_up" else floor % 2 == 1
    return floor + ((2 * rest > divisor) | ((2 * rest == divisor) & tie_goes_up))


def all_pairs(a_dtype="u1", b_dtype="u1"):
    a, b = np.indices((256, 256), np.uint8)
    return a.view(a_dtype), b.view(b_dtype)


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("dtypes", ["u1 u1 u1", "i1 i1 i1", "u1 i1 i2", "u1 u1 u2", "u1 u1 i2"])
def test_every_pair_of_bytes_at_every_tuned_scale(each_isa, dtypes, rounding):
    *inputs, dtype = dtypes.split()
    a, b = all_pairs(*inputs)
    products = a.astype(np.int32) * b
    for scale in TUNED_SCALES:
        rounded = divided(products, scale.denominator, rounding)
        for overflow in OVERFLOWS:
            result = lt.pixelwise_multiply(
                a, b, scale=float(scale), rounding=rounding, overflow=overflow, dtype=dtype
            )
            assert_same_bits(result, narrowed(rounded, dtype, overflow))


@pytest.mark.parametrize("dtype", ["u2", "i2", "i4"])
def test_extremes_of_the_wider_types_at_the_tuned_scales(each_isa, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = np.array([low, low + 1, low // 2, 0, 1, 3, 127, 128, 255, high // 2 + 1, high], dtype)
    a, b = values[:, None], np.append(values, ~values[3:6])
    bits = 8 * values.itemsize
    shifts = [0, 1, bits - 1, bits, 2 * bits - 2, 2 * bits - 1, 2 * bits, 2 * bits + 1]
    tuned = [Fraction(1, 255), *(Fraction(1, 2**n) for n in shifts if n < 63)]
    for scale, rounding, overflow in itertools.product(tuned, ROUNDINGS, OVERFLOWS):
        result = lt.pixelwise_multiply(a, b, scale=scale, rounding=rounding, overflow=overflow)
        assert_same_bits(result, exact(a, b, scale, rounding, overflow, dtype))


@settings(max_examples=max(200, settings().max_examples))
@given(
    st.sampled_from(INTEGER_MIXES),
    scales,
    st.sampled_from(list(ROUNDINGS)),
    st.sampled_from(OVERFLOWS),
    st.integers(0, 999),
)
def test_any_mix_scale_and_policy_is_exact(each_isa, dtypes, scale, rounding, overflow, seed):
    size = 1 + seed % 300
    a, b = random_array((size,), dtypes[0], seed), random_array((size,), dtypes[1], seed + 1)
    b[::2] >>= 8 * b.itemsize - 4  # Small factors keep some results in range.
    result = lt.pixelwise_multiply(
        a, b, scale=scale, rounding=rounding, overflow=overflow, dtype=dtypes[2]
    )
    assert_same_bits(result, exact(a, b, scale, rounding, overflow, dtypes[2]))


@given(st.sampled_from(["i1", "i2"]), st.integers(0, 15), scales, st.data())
def test_fixed_point_rounds_once(each_isa, dtype, bits, scale, data):
    a, b = random_array((2, 150), dtype, bits)
    bits %= 8 * a.itemsize
    rounding, overflow = (data.draw(st.sampled_from(list(x))) for x in (ROUNDINGS, OVERFLOWS))
    result = lt.pixelwise_multiply(
        a, b, scale=scale, rounding=rounding, overflow=overflow, fraction_bits=bits
    )
    assert_same_bits(result, exact(a, b, scale / 2**bits, rounding, overflow, dtype))


@settings(max_examples=settings().max_examples // 2)
@given(strided_arrays(["u1", "i1", "i2", ">i2"]), st.sampled_from([255, 128, 7]), st.data())
def test_any_layouts_broadcast_both_ways(each_engine, a, divisor, data):
    shape = tuple(n if data.draw(st.booleans()) else 1 for n in a.shape)
    b = data.draw(strided_arrays(["u1"], shape))
    a = a[(*(slice(1 if data.draw(st.booleans()) else None) for _ in shape), ...)]
    rounded = divided(a.astype(np.int32) * b, divisor, "half_even")
    expected = narrowed(rounded, np.result_type(a, b), "saturate")
    assert_same_bits(lt.pixelwise_multiply(lt.asarray(a), b, scale=1 / divisor), expected)


@pytest.mark.parametrize("scale", [1, 1 / 255, 0.25, 3, Fraction(2, 7)])
@pytest.mark.parametrize("dtypes", ["f2 f2 f2", "u1 f2 f2", "u1 i2 f4", "f4 f4 f4", "i4 f4 f8"])
def test_a_float_result_is_two_multiplies(dtypes, scale):
    *inputs, dtype = map(np.dtype, dtypes.split())
    a, b = random_array((9, 70), inputs[0], 1), random_array((70,), inputs[1], 2)
    with np.errstate(all="ignore"):
        expected = a.astype(dtype) * b.astype(dtype) * dtype.type(float(scale))
        result = lt.pixelwise_multiply(a, b, scale=scale, dtype=dtype, rounding="toward_zero")
    assert_same_values(result, expected)


def test_a_strict_errstate_raises_on_the_calling_line():
    large = np.full((2, 3), 1e30, np.float32).T
    with np.errstate(over="raise"):
        assert_same_bits(lt.pixelwise_multiply(large, 2, scale=0.25), large / 2)
        with pytest.raises(FloatingPointError):
            lt.pixelwise_multiply(large, large)


def test_it_fuses_with_views_and_arithmetic():
    image, mask = random_array((600, 700, 3), "u1"), random_array((600, 700), "u1", 1)

    def job():
        masked = lt.pixelwise_multiply(lt.asarray(image)[::-1] ^ 1, mask[..., None], scale=1 / 255)
        return masked.transpose(2, 0, 1).astype(np.float32) - 3

    products = (image[::-1] ^ 1).astype(np.int32) * mask[..., None]
    expected = divided(products, 255, "half_even").transpose(2, 0, 1).astype(np.float32) - 3
    assert lt.explain(job()).passes == 1
    assert_same_bits(assert_no_temporaries(job, expected), expected)


@pytest.mark.parametrize("scale", [1 / 255, *(2.0**-n for n in range(16))])
def test_the_defaults_reproduce_opencv(scale):
    cv2 = pytest.importorskip("cv2")
    a, b = all_pairs()
    assert_same_bits(lt.pixelwise_multiply(a, b, scale=scale), cv2.multiply(a, b, scale=scale))


def test_rounding_toward_zero_reproduces_pillow():
    image, chops = pytest.importorskip("PIL.Image"), pytest.importorskip("PIL.ImageChops")
    a, b = all_pairs()
    expected = np.asarray(chops.multiply(image.fromarray(a), image.fromarray(b)))
    assert_same_bits(lt.pixelwise_multiply(a, b, scale=1 / 255, rounding="toward_zero"), expected)


def test_the_worked_values_in_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "pixelwise.md").read_text("utf-8")
    table = page[page.index("| dtype | a | b |") :].split("\n\n")[0]
    header, _, *rows = ([x.strip() for x in line.split("|")[1:-1]] for line in table.splitlines())
    assert len(rows) > 10
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        a, b = (np.array(int(row[name]), row["dtype"]) for name in "ab")
        scale = Fraction(row["scale"])
        assert float(row["exact"]) == pytest.approx(int(a) * int(b) * scale, abs=0.005)
        for rounding in ROUNDINGS:
            options = {"scale": scale, "rounding": rounding, "overflow": row["overflow"]}
            assert lt.pixelwise_multiply(a, b, **options).item() == int(row[rounding]), row
