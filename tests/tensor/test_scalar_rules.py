"""Where NumPy treats a scalar, or another library's dtype, in a way of its own."""

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, assert_same_values, outcome, snippets

EXPONENTS = """
    np.float32(e) | np.float16(e) | np.array(e, '>f8') | np.int64(2) | np.int8(-1) | np.uint8(3)
    W(np.array(e, 'f4')) | W(np.array([e], 'f2')) | W(np.full(2, e / 2)).sum() | W(np.array(e)) * 1
    W(np.full(n, e)) | np.pad(W(np.array([e])), (0, n - 1), constant_values=e)
    np.broadcast_to(W(np.array(e)), n).astype('f8') | np.broadcast_to(W(np.array(e)), n)
"""


@pytest.mark.parametrize("exponent", snippets(EXPONENTS))
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("n", [2, 50_000])
def test_a_power_takes_the_shortcuts_that_numpy_takes(each_engine, n, dtype, exponent):
    base = (np.random.default_rng(0).random(n) * 100).astype(dtype)
    base[:2] = -np.inf, -0.0
    with np.errstate(all="ignore"):
        expected = base ** eval(exponent, {"np": np, "W": np.asarray, "e": 0.5, "n": n})
        result = lt.asarray(base) ** eval(exponent, {"np": np, "W": lt.asarray, "e": 0.5, "n": n})
    assert_same_values(result[0], expected[0])
    assert_same_values(result, expected)


CASTS = """
    s.astype(d) | np.astype(s, d) | s.astype(d, copy=False) | s.astype(d, casting='no')
    s.astype(d)[None] | s[None].astype(d) | xp.asarray(s, dtype=d) | np.array(s, d)
"""


@pytest.mark.parametrize("cast", snippets(CASTS))
@pytest.mark.parametrize("dtype", [">u2", ">i8", ">f4", ">c16", ">m8[s]"])
def test_a_scalar_stays_native(cast, dtype):
    a = np.arange(5)
    expected = outcome(eval, cast, {"np": np, "xp": np, "s": a.sum(), "d": dtype})
    result = outcome(eval, cast, {"np": np, "xp": lt, "s": lt.asarray(a).sum(), "d": dtype})
    if isinstance(expected, type):
        assert result is expected
    else:
        assert result.dtype == expected.dtype
        assert_same_bits(result, expected)


@pytest.mark.parametrize("name", ["bcomplex32", "complex32", "bfloat16", "float8_e5m2", "int4"])
@pytest.mark.parametrize("part", ["real", "imag"])
def test_the_parts_of_another_librarys_dtype(name, part):
    ml_dtypes = pytest.importorskip("ml_dtypes")
    if not hasattr(ml_dtypes, name):
        pytest.skip(f"this ml_dtypes has no {name}")
    values = np.arange(6).reshape(2, 3) * (1 + 2j if "complex" in name else 1)
    a, b = (values.astype(getattr(ml_dtypes, name)) for _ in range(2))
    t = lt.asarray(b)
    assert_same_bits(getattr(t.T, part), getattr(a.T, part))
    assert_same_bits(getattr(lt, part)(t.T.flatten()), getattr(a.T.flatten(), part))
    assert outcome(setattr, t, part, 1) is outcome(setattr, a, part, 1)
    assert_same_bits(b, a)


ELEMENTS = """
    "cat" in s[0] | "cat" in s[1] | s[2] in s[0] | b"at" in b[0] | 2 in o[0] | 5 in o[0]
    1.0 in f[1] | 2 in r[0] | 7 in r[0] | "cat" in s | s[0] + "s" | "a " + s[0] | s[0] * 2
    s[0] < "d" | o[0] + [3] | [3] + o[0] | o[0] == [1, 2] | o[0] * 2 | o[0] + o[1] | o[0] < o[1]
    (o.__setitem__(1, o[0]), repr(o.tolist())) | (o.fill(o[1]), repr(o.tolist()))
"""


@pytest.mark.parametrize("code", snippets(ELEMENTS))
def test_an_element_that_is_not_a_number_has_its_own_operators(code):
    def run(wrap):
        arrays = {
            "s": np.array(["cat_1", "dog_1", "t_"]),
            "b": np.array([b"cat"]),
            "o": np.array([[1, 2], [4]], object),
            "f": np.arange(3.0),
            "r": np.array([(1, 2)], "i4,i2"),
        }
        return lt.materialize(outcome(eval, code, {k: wrap(x) for k, x in arrays.items()}))

    assert run(lt.asarray) == run(np.asarray)
