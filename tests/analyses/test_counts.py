"""Every value goes to NumPy's bin."""

import numpy as np
import pytest
from hypothesis import given

from tests.support import random_array, snippets, strided_arrays
from tests.support.calls import check_fused

HISTOGRAMS = snippets("""
    np.histogram(x) | np.histogram(x, 37, (3, 100)) | np.histogram(x, [1, 2, 2, 50, 99.5])
    np.histogram(x, 256, density=True) | np.histogram(x * 2, 7, weights=x / 3)
    np.histogram2d(x, x[::-1], (9, 13)) | np.histogram2d(x, x * x, 5, [(0, 50), (1, 77)])
    np.histogram2d(x, x[::-1], [0, 3, 50, 100], weights=x / 7)
""")


def on_every_edge(dtype):
    edges = np.concatenate([np.linspace(3, 100, 38), np.linspace(0, 120, 257), [99.5]])
    edges = edges.astype(dtype)
    near = [np.nextafter(edges, end) for end in (0, 120) if edges.dtype.kind == "f"]
    noise = np.random.default_rng(0).uniform(0, 120, 70_000).astype(dtype)
    return np.concatenate([edges, *near, noise])


@pytest.mark.parametrize("dtype", ["u1", "i8", "f4", "f8"])
def test_histograms(each_engine, dtype):
    for code in HISTOGRAMS:
        check_fused(code, on_engine="weights" not in code, x=on_every_edge(dtype))


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "u4", "i8"])
def test_bincount(each_engine, dtype):
    x = np.random.default_rng(0).integers(0, 3000, 100_003).astype(dtype)
    for code in ["np.bincount(x)", "np.bincount(x[::-1] // 3, minlength=2000)"]:
        check_fused(code, x=x)


@pytest.mark.parametrize(
    "code",
    HISTOGRAMS
    + snippets("""
        np.bincount(x) | np.bincount(x, minlength=-1) | np.histogram(x, 0) | np.histogram(x, [3, 1])
        np.histogram(x, 5, (2, 1)) | np.histogram(x, 5, (1, 1)) | np.histogram(x, 5, (0, np.inf))
        np.histogram(x, 9, (1, 1 + 1e-15)) | np.histogram(x, [-np.inf, 0, np.inf])
        np.histogram2d(x, x[1:]) | np.histogram(x, 3, weights=x[1:])
    """),
)
@pytest.mark.parametrize("dtype", ["i1", "i2", "f2", "f4", ">f8", "f8"])
def test_nans_extremes_and_bad_arguments(code, dtype):
    for size in (0, 5000):
        check_fused(code, on_engine=False, x=random_array((size,), dtype))


@given(strided_arrays(dtypes=["?", "u1", "i8", "u8", "f4", "f8"]))
def test_any_layout(x):
    check_fused("np.histogram(x, 11, (-5, 100))", on_engine=False, x=x)
    check_fused("np.histogram(x, 3)", on_engine=False, x=x)
