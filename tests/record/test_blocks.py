"""Named, blocked and packed layouts, against their definitions as index arithmetic."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import assert_same_bits, random_array, shapes, strided_arrays
from tests.support.memory import assert_no_temporaries

block_sizes = st.sampled_from([1, 2, 3, 4, 4, 8, 16])
fewer = settings(max_examples=settings().max_examples // 2)


@st.composite
def layouts(draw, capitals):
    """A layout as a list of its tokens, such as ["C", "H", "8c"]."""
    blocked = draw(st.lists(st.sampled_from(capitals), max_size=2, unique=True))
    blocks = [f"{draw(block_sizes)}{capital.lower()}" for capital in blocked]
    if draw(st.booleans()):
        return [*draw(st.permutations(capitals)), *blocks]
    return draw(st.permutations([*capitals, *blocks]))


def scattered(x, capitals, tokens):
    """`x`, whose axes are `capitals`, placed element by element into a layout."""
    block = {token[-1].upper(): int(token[:-1]) for token in tokens if len(token) > 1}
    shape, key = [], []
    for token in tokens:
        capital = token[-1].upper()
        size, axis = block.get(capital, 1), capitals.index(capital)
        position = np.indices(x.shape, sparse=True)[axis]
        shape.append(-(-x.shape[axis] // size) if token == capital else size)
        key.append(position // size if token == capital else position % size)
    result = np.zeros(shape, x.dtype)
    result[tuple(key)] = x
    return result


def packed(x, height, width):
    *batch, rows, columns = x.shape
    result = np.zeros((*batch, -(-rows // height), -(-columns // width) * height * width), x.dtype)
    r, c = np.indices((rows, columns))
    result[..., r // height, c // width * height * width + r % height * width + c % width] = x
    return result


@fewer
@given(strided_arrays(shape=shapes(min_dims=1, max_size=3000)), st.data())
def test_any_layout_converts_to_any_other_and_back(each_engine, x, data):
    plain = "NCDHW"[: x.ndim]
    first, second = data.draw(layouts(plain)), data.draw(layouts(plain))
    sizes = dict(zip(plain, x.shape, strict=True))

    def there():
        return lt.convert_layout(x, plain, "".join(first))

    assert_same_bits(there(), scattered(x, plain, first))
    for source in (there(), scattered(x, plain, first)):
        onward = lt.convert_layout(source, "".join(first), "".join(second), sizes=sizes)
        back = lt.convert_layout(onward, "".join(second), plain, sizes=sizes)
        assert_same_bits(back, x)
        assert_same_bits(onward, scattered(x, plain, second))


@pytest.mark.parametrize(
    ("src", "dst", "shape"),
    [
        ("NCHW", "NHWC", (10, 5, 6, 3)),
        ("NCHW", "NCHW4c", (10, 1, 5, 6, 4)),
        ("NCHW", "NCHW8c", (10, 1, 5, 6, 8)),
        ("NCHW", "CHWN4c", (1, 5, 6, 10, 4)),
        ("OIHW", "OIHW8i8o", (2, 1, 5, 6, 8, 8)),
    ],
)
def test_the_usual_layouts_round_trip(src, dst, shape):
    x = random_array((10, 3, 5, 6), "f4")
    converted = lt.convert_layout(x, src, dst).materialize()
    assert converted.shape == shape
    assert_same_bits(lt.convert_layout(converted, dst, src, sizes={src[0]: 10, src[1]: 3}), x)


def test_without_sizes_the_padding_is_data():
    blocked = np.arange(1, 9).reshape(2, 4)
    assert lt.convert_layout(blocked, "C4c", "C").tolist() == [1, 2, 3, 4, 5, 6, 7, 8]
    assert lt.convert_layout(blocked, "C4c", "C4c", sizes={"C": 5}).tolist()[1] == [5, 0, 0, 0]


@fewer
@given(strided_arrays(shape=shapes(4, min_dims=2)), block_sizes, block_sizes, st.booleans())
def test_interleaving_follows_its_formula_and_round_trips(each_engine, x, height, width, transpose):
    expected = packed(x.mT if transpose else x, height, width)
    block = {"block_height": height, "block_width": width, "transpose": transpose}
    assert_same_bits(lt.interleave_blocked(x, **block), expected)
    assert_same_bits(lt.deinterleave_blocked(expected, x.shape[-2:], **block), x)
    assert_same_bits(
        lt.deinterleave_blocked(lt.interleave_blocked(x, **block), x.shape, **block), x
    )


@given(st.tuples(*[st.integers(1, 40)] * 3), block_sizes, block_sizes, block_sizes)
def test_a_product_of_packed_operands_is_the_matrix_product(extents, mr, nr, kr):
    m, k, n = extents
    a, b = random_array((m, k), "i1", 1), random_array((k, n), "i1", 2)
    left = lt.interleave_blocked(a, mr, kr).materialize()
    right = lt.interleave_blocked(b, nr, kr, transpose=True).materialize()
    # Each pair of packed rows gives one tile, from blocks that are read strictly in order.
    left, right = left.reshape(len(left), -1, mr, kr), right.reshape(len(right), -1, nr, kr)
    tiles = np.einsum("ibrk,jbck->irjc", left, right, dtype=np.int32)
    product = tiles.reshape(len(left) * mr, len(right) * nr)
    assert_same_bits(product[:m, :n], a.astype(np.int32) @ b)


@pytest.mark.parametrize("dtype", [object, "T", "U2", "O,i4", "m8[s]", bool])
@pytest.mark.parametrize("shape", [(3, 5), (4, 4), (0, 5)])
def test_any_dtype_is_padded_with_its_own_zero(dtype, shape):
    x = np.arange(1, 1 + shape[0] * shape[1]).reshape(shape).astype(dtype)
    blocked, interleaved = lt.convert_layout(x, "HW", "WH2h"), lt.interleave_blocked(x, 2, 4)
    assert_same_bits(blocked, scattered(x, "HW", ["W", "H", "2h"]))
    assert_same_bits(interleaved, packed(x, 2, 4))
    assert_same_bits(lt.convert_layout(blocked, "WH2h", "HW", sizes={"H": shape[0]}), x)
    assert_same_bits(lt.deinterleave_blocked(interleaved, shape, 2, 4), x)


def test_a_plain_conversion_is_a_view():
    x = np.zeros((2, 3))
    lt.convert_layout(x, "HW", "WH")[2, 1] = 7
    assert x[1, 2] == 7


@pytest.mark.parametrize("dtype", [np.uint8, object])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: lt.convert_layout(x, "HW", "HW4w"),
        lambda x: lt.convert_layout(x, "H4h", "H"),
        lambda x: lt.interleave_blocked(x, 1, 1),
        lambda x: lt.deinterleave_blocked(x, (2, 4), 1, 1),
    ],
)
def test_a_blocked_result_never_aliases_even_where_it_could(function, dtype):
    x = np.ones((2, 4), dtype)
    source = lt.asarray(x)
    kept, overwritten = function(source), function(source)
    overwritten[...] = 5
    assert (x == 1).all()
    source[...] = 9
    assert (kept.materialize() == 1).all()


@pytest.mark.parametrize("channels", [3, 16, 21])
def test_blocking_fuses_with_the_arithmetic_around_it(channels):
    x = random_array((2, 150, 200, channels), "u1")
    expected = scattered(x.astype(np.float32) / 255, "NHWC", [*"NCHW", "8c"]) + 1

    def job():
        return lt.convert_layout(lt.asarray(x).astype(np.float32) / 255, "NHWC", "NCHW8c") + 1

    assert lt.explain(job()).passes == 1
    assert_same_bits(assert_no_temporaries(job, expected), expected)


@pytest.mark.parametrize("channels", [16, 21])
def test_unblocking_is_one_pass(channels):
    x = random_array((2, channels, 150, 200), "f4")
    blocked = scattered(x, "NCHW", [*"NCHW", "8c"])

    def job():
        return lt.convert_layout(blocked, "NCHW8c", "NCHW", sizes={"C": channels})

    assert lt.explain(job()).passes == 1
    assert_same_bits(assert_no_temporaries(job, x), x)


@pytest.mark.parametrize("transpose", [False, True])
@pytest.mark.parametrize("shape", [(1024, 2048), (1021, 2039)])
def test_packing_and_unpacking_are_one_pass_each(shape, transpose):
    x = random_array(shape, "u1")
    expected = packed(x.T if transpose else x, 4, 16)
    for job, result in [
        (lambda: lt.interleave_blocked(x, 4, 16, transpose=transpose), expected),
        (lambda: lt.deinterleave_blocked(expected, shape, 4, 16, transpose=transpose), x),
    ]:
        assert lt.explain(job()).passes == 1
        assert_same_bits(assert_no_temporaries(job, result), result)


@pytest.mark.parametrize(
    ("src", "dst", "sizes", "error", "message"),
    [
        ("NCHW", "NHWC", None, ValueError, r"src 'NCHW' names 4 axes, but x has shape \(5, 2, 4\)"),
        ("NCH", "NCW", None, ValueError, "only one of them has H, W"),
        ("NC8c", "NC", None, ValueError, "blocks of 8 along C"),
        ("NC4c", "NC", {"C": 9}, ValueError, r"sizes\['C'\] is 9, but x holds 8"),
        ("NC4c", "NC", {"C": -1}, ValueError, r"sizes\['C'\] is -1"),
        ("NC4c", "NC", {"N": 4}, ValueError, "only crop the padding"),
        ("NC4c", "NC", {"c": 3}, ValueError, "sizes names 'c'"),
        ("NC4c", "NC", {"C": 3.0}, TypeError, "must be an integer"),
        ("NC4c", "NC", 3, TypeError, "sizes must be a mapping"),
    ],
)
def test_bad_conversions(src, dst, sizes, error, message):
    with pytest.raises(error, match=f"convert_layout: .*{message}"):
        lt.convert_layout(np.zeros((5, 2, 4)), src, dst, sizes=sizes)


@pytest.mark.parametrize(
    ("function", "shape", "arguments", "error", "message"),
    [
        (lt.interleave_blocked, (4,), (2, 2), ValueError, "x must have at least 2 axes"),
        (lt.interleave_blocked, (4, 4), (0, 2), ValueError, "block_height must be at least 1"),
        (lt.interleave_blocked, (4, 4), (2, -1), ValueError, "block_width must be at least 1"),
        (lt.interleave_blocked, (4, 4), (2.0, 2), TypeError, "block_height must be an integer"),
        (lt.deinterleave_blocked, (2, 8), ((4, 5), 2, 2), ValueError, r"packs to \(2, 12\)"),
        (lt.deinterleave_blocked, (2, 8), ((16,), 2, 2), ValueError, "shape must be"),
        (lt.deinterleave_blocked, (2, 0), ((4, -1), 2, 2), ValueError, "shape must be"),
        (lt.deinterleave_blocked, (3, 2, 8), ((5, 4, 4), 2, 2), ValueError, "shape must be"),
        (lt.deinterleave_blocked, (2, 8), (4, 2, 2), TypeError, "shape must be a sequence"),
    ],
)
def test_bad_packings(function, shape, arguments, error, message):
    with pytest.raises(error, match=f"{function.__name__}: .*{message}"):
        function(np.zeros(shape), *arguments)
