"""Reads and writes by masks and short lists of indices, against NumPy."""

import operator

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, outcome, random_array, snippets


def flags(shape, share):
    """True is any byte but 0."""
    rng = np.random.default_rng(0)
    return (rng.integers(1, 256, shape, np.uint8) * (rng.random(shape) < share)).view(bool)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8", "c16"])
@pytest.mark.parametrize("length", [0, 1, 7, 64, 77, 70_001])
@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_any_length_and_share(dtype, length, share):
    a, mask = random_array((length,), dtype), flags(length, share)
    t = lt.asarray(a.copy())
    assert_same_bits(t[mask], a[mask])
    t[mask] = a[mask] = a[::-1][mask]
    assert_same_bits(t, a)
    t[lt.asarray(mask)] = a[mask] = 3
    assert_same_bits(t, a)


@pytest.mark.parametrize(
    "code",
    snippets("""
        v = u[m] | v = u[m[:, 0].copy()] | v = u[::-1, ::-1][m] | v = u[:, :, 1][m] | v = u[1:][m]
        v = u[:, 1:][m[:, 1:].copy()] | v = u[..., ::2][m] | v = u[m.T] | v = (u + 1)[u > 30]
        v = u[:1][m[:1]] | v = u[:, :1][m[:, :1].copy()] | v = u[m[0, 0, ...]] | v = u[k]
        v = u[::-1][k] | v = u[:, 1][k] | v = u[..., 1][k] | v = u[k + 4] | v = u[:, :0][k]
        u[m] = 1 | u[m] = u[m] * 2 | u[m] = u[0, 0] | u[u > 30] = 2.7 | u[u > 30] = np.nan
        u[u > 30] = 2**40 | u[u > 30] = 1j | u[u > 30] = u[u > 30][1:] | u[u > 30] = u.max()
        u[u > 30] = u[u > 30] / 2 | u[u > 30] = u.ravel()[25:54] | u[u > 30] += 1
        v = u * 2; u[u > 30] = 0 | v = u[m]; u[m] = 0 | m[:, ::-1][m] = False | m[m] = False
        u[m] = u[m][::-1] | np.broadcast_to(u, u.shape)[u > 30] = 0
    """),
)
@pytest.mark.parametrize("wraps_keys", [False, True])
def test_any_layout_and_value(code, wraps_keys):
    def run(wrap, wrap_key):
        u = wrap(np.arange(60, dtype="i4").reshape(5, 4, 3))
        m, k = wrap_key(flags((5, 4), 0.5) != 0), wrap_key(np.array([3, -1, 0, 3]))
        names = {"np": np, "u": u, "m": m, "k": k, "v": 0}
        exec(code, names)
        return [np.array(names[name]) for name in "umv"]

    expected = outcome(run, np.asarray, np.asarray)
    got = outcome(run, lt.asarray, lt.asarray if wraps_keys else np.asarray)
    if isinstance(expected, type):
        assert got is expected
    else:
        for pair in zip(got, expected, strict=True):
            assert_same_bits(*pair)


EMPTY_MASKS = """
    a[m] | a[m, ...] | a[None][0, m] | operator.getitem(a, m) | (a.__setitem__(m, 1), a)[1]
    np.asanyarray(m).astype(int) | (outcome(operator.index, m), np.asanyarray(m).astype(int))[1]
"""


@pytest.mark.parametrize("code", snippets(EMPTY_MASKS))
@pytest.mark.parametrize("shape", [(0,), (0, 5), (3, 0), (2, 0, 4)])
def test_an_empty_tensor_is_still_a_mask_of_an_ndarray(shape, code):
    names = {"np": np, "operator": operator, "outcome": outcome, "a": np.zeros((*shape, 2))}
    result, expected = (
        eval(code, names | {"m": wrap(np.zeros(shape)) > 0}) for wrap in (lt.asarray, np.asarray)
    )
    assert type(result) is np.ndarray
    assert_same_bits(result, expected)
