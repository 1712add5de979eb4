"""Searches in a small table."""

import numpy as np
import pytest
from hypothesis import given

from tests.support import random_array, snippets, strided_arrays
from tests.support.calls import check_fused

SEARCHES = snippets("""
    np.searchsorted(t, x) | t.searchsorted(x, "right") | np.digitize(x, t) | np.isin(x, t)
    np.digitize(x, t[::-1], True) | np.isin(x, t, invert=True) | np.interp(x, t, t % 7 + 1)
    np.interp(x, t, t % 5 + 1, -1, np.nan)
""")
TABLES = {
    "two": [1, 3],
    "few": [1, 2, 5, 9, 40],
    "even": np.linspace(1, 90, 90),
    "uneven": np.unique(np.random.default_rng(0).integers(1, 120, 70)),
}
ODD_TABLES = {
    "empty": [],
    "one": [3.0],
    "ties": [1.0, 2, 2, 2, 5, 5],
    "unsorted": [5.0, 1, 9, 2],
    "nan": [1, 2, np.nan],
    "infinite": [-np.inf, 0, 1, np.inf],
    "zeros": [-0.0, 0.0, 1],
    "wide": [-1e308, 0, 1e308],
    "long": np.linspace(-5, 5, 3001) ** 3,
    "large integers": [-(2**63), 2**53, 2**53 + 1, 2**63 - 1],
    "matrix": [[1, 2], [3, 4]],
}


def around(table, dtype):
    """The entries, their neighbours, edge values and noise."""
    entries = np.asarray(table).ravel().astype(dtype)
    near = [np.nextafter(entries, end) for end in (-np.inf, np.inf) if entries.dtype.kind == "f"]
    noise = np.random.default_rng(1).uniform(0, 127, 5000).astype(dtype)
    return np.concatenate([entries, *near, random_array((999,), dtype), noise])


@pytest.mark.parametrize("name", TABLES)
def test_at_and_beside_every_entry(each_engine, name):
    for dtype in ["u1", "i8", "f4", "f8"]:
        table = np.array(TABLES[name], dtype)
        for code in SEARCHES:
            check_fused(code, t=table, x=around(table, dtype))


@pytest.mark.parametrize("code", SEARCHES)
@pytest.mark.parametrize("name", ODD_TABLES)
def test_odd_tables(code, name):
    table = np.array(ODD_TABLES[name])
    for dtype in ["i8", "u8", "f4", "f8"]:
        with np.errstate(all="ignore"):
            x = around(table, dtype)
        check_fused(code, on_engine=False, t=table, x=x)


@pytest.mark.parametrize("code", SEARCHES)
@given(x=strided_arrays(dtypes=["?", "i1", "u4", "f2", "f4", ">f8", "c8"]))
def test_any_layout_even_empty(code, x):
    check_fused(code, on_engine=False, t=np.array(TABLES["uneven"], float), x=x)
