import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import NUMERIC_DTYPES, assert_same_bits, random_array, snippets
from tests.support.calls import any_size, check_call
from tests.support.memory import peak_touched_bytes

CALLS = snippets("""
    x[i] | x[:, i] | x[..., i % 5] | x[i[:, None], i] | x[i, :, i % 5] | x[i, 2, i % 5]
    x[1, :, i % 5] | x[None, i, ..., i % 5] | x[:, i, ..., i % 5] | x[:, i, None, i % 5] | x[i - 40]
    x[::-1, ::2][i] | x[..., [2, 1, 0]] | x[..., [0, 3, 3, -1]] | x[:, [4]] | x[1, :, [0, 2]]
    x.T[:, m] | x[m] | x[m, m] | (x * 2)[m[:9], 1] | (x + x[0]).astype('f8')[i[:, None], i]
    (x * 2).T[:, m] * 3 | x[m].sum(0) > 0 | np.take(x, m) | np.take(x, m, 1)
    x.take(m - 40, axis=0) | x.take(m * 9 - 99, 1, mode='clip')
    np.take(x, m * 9 - 99, 0, None, 'wrap') | np.take(x[:, 0, 0], m.astype('u1'))
    x[m.astype('>i2')] | x.ravel()[:256].take(m.astype('u1').T)
    np.take(x, m, 0)[::-1].transpose(3, 0, 1, 2) | np.take_along_axis(x[..., 0], m[:40], 1)
    np.take_along_axis(x[..., 1], m[:, :40], axis=0) | np.take_along_axis(x[:1, :, 0], m, -1)
    np.broadcast_to(x[0], x.shape)[m, 3] | x[m[0, 0], m]
""")


@pytest.fixture
def arrays():
    rng = np.random.default_rng(0)
    i, m = rng.integers(40, size=33), rng.integers(40, size=(70, 61))
    return {"x": rng.integers(-99, 99, (40, 40, 5)).astype("f4"), "i": i, "m": m}


@pytest.mark.parametrize("code", CALLS)
def test_a_gather_is_numpys(arrays, code):
    with any_size():
        check_call(code, **arrays)


def test_a_sample_of_the_gathers_on_every_engine(each_engine, arrays):
    with any_size():
        for code in CALLS[::3]:
            check_call(code, **arrays)


@pytest.mark.parametrize("key", ["k, 2, 3", "k, 2, 3, ...", "..., k, k, k", "k, k, k", "k"])
def test_a_0d_index_gives_a_scalar_or_an_array_as_in_numpy(arrays, key):
    with any_size():
        check_call(f"(x + 1)[{key}]", on_engine=False, x=arrays["x"], k=np.array(1))


@pytest.mark.parametrize("dtype", NUMERIC_DTYPES)
@pytest.mark.parametrize("index_dtype", ["u1", "i1", "u2", "i4", "u4", "i8"])
def test_every_dtype_at_a_size_that_takes_threads(dtype, index_dtype):
    rng = np.random.default_rng(1)
    table, picks = random_array((120, 2), dtype), rng.integers(120, size=(300, 700))
    is_native = np.dtype(dtype).isnative
    check_call("x[i, 1]", on_engine=is_native, x=table, i=picks.astype(index_dtype))


@st.composite
def keys(draw, shape):
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    block = draw(st.lists(st.sampled_from([1, 2, 7, 20]), max_size=2))
    key = []
    for extent in shape:
        own = [draw(st.sampled_from([1, n])) for n in block[draw(st.integers(0, 1)) :]]
        array = rng.integers(-extent, extent + draw(st.sampled_from([0] * 9 + [1])), own)
        step = draw(st.sampled_from([1, 2, -1]))
        key.append(draw(st.sampled_from([array, array.tolist(), slice(None, None, step), 0])))
    start = draw(st.integers(0, len(key)))
    key[start : start + draw(st.integers(0, 1))] = draw(st.sampled_from([[...], [None, ...]]))
    return tuple(key)


@settings(max_examples=300)
@given(st.data(), st.lists(st.integers(1, 9), min_size=1, max_size=4), st.booleans())
def test_any_key_gives_numpys_elements_or_error(data, shape, is_pending):
    source, key = np.arange(np.prod(shape)).reshape(shape[::-1]).T, data.draw(keys(shape))
    tensor = lt.asarray(source) + 0 if is_pending else lt.asarray(source)
    with any_size():
        try:
            expected = source[key]
        except IndexError:
            with pytest.raises(IndexError):
                tensor[key]
        else:
            assert_same_bits(tensor[key], expected)


@pytest.mark.parametrize("bad", [40, -41, 2**40])
@pytest.mark.parametrize("code", ["x[m]", "np.take(x, m, 1)", "x[0, m + 0]"])
def test_an_index_out_of_range_raises_on_its_own_line(arrays, code, bad):
    arrays["m"][-1, -1] = bad
    with any_size():
        check_call(f"({code}, 0)[1]", **arrays)
        with pytest.raises(IndexError, match=str(bad)):
            lt.fuse(lambda x, m: (eval(code), None)[1])(arrays["x"], arrays["m"])


def test_indices_that_are_overwritten_later_stay_within_the_table():
    table, picks = np.arange(1000.0), np.zeros(200_000, int)

    @lt.fuse
    def overwritten(lent_table, lent_picks):
        gathered = lent_table[lent_picks]
        picks[1:4] = -1, 2**40, 1000  # Between the elements that are sampled.
        return gathered

    assert set(overwritten(table, picks)) <= set(table)


def test_the_column_beside_a_table_may_be_refilled_while_a_gather_waits():
    pairs = np.arange(200_000.0).reshape(-1, 2)
    picks = np.random.default_rng(0).integers(100_000, size=100_000)

    @lt.fuse
    def gather_then_refill(column, lent_picks):
        gathered = column[lent_picks]
        pairs[:, 1] = 7
        return gathered

    assert_same_bits(gather_then_refill(pairs[:, 0], picks), picks * 2.0)


def test_a_gather_into_its_own_table_reads_the_old_values():
    values, order = np.arange(300_000.0), np.random.default_rng(0).permutation(300_000)
    expected = values[order]

    @lt.fuse
    def permute(x, picks):
        x[...] = x[picks]

    permute(values, order)
    assert_same_bits(values, expected)


def test_a_waiting_gather_does_not_see_a_later_write_to_its_table():
    @lt.fuse
    def gather_then_clear(table, picks):
        gathered = table[picks]
        table[:] = 0
        return gathered

    picks = np.random.default_rng(0).integers(50_000, size=100_000)
    assert_same_bits(gather_then_clear(np.arange(50_000) + 1, picks), picks + 1)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: np.asarray(lt.take(np.arange(256.0), x).sum()),
        lambda x: x.astype("f8")[np.arange(0, 2000, 2)[:, None], np.arange(0, 2000, 2)].sum(),
        lambda x: np.sum((x[..., [1, 0, 1]] * 2.0).sum((0, 1))),
    ],
)
@pytest.mark.filterwarnings("default")  # A step that may raise runs on its line.
def test_a_fused_gather_makes_no_temporary(function):
    pixels = np.random.default_rng(0).integers(0, 256, (3000, 3000, 2), np.uint8)
    total, peak = peak_touched_bytes(lambda: lt.fuse(function)(pixels))
    assert total == function(pixels)
    assert peak < pixels.nbytes / 2
