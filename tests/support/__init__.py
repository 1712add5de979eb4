"""Comparisons and Hypothesis strategies that the tests share."""

from tests.support.arrays import (
    MOVABLE_DTYPES,
    NUMERIC_DTYPES,
    destinations,
    edge_values,
    random_array,
    shapes,
    strided_arrays,
)
from tests.support.chains import random_chain, view_chains
from tests.support.compare import assert_same_bits, assert_same_values, outcome, snippets, values_of

__all__ = [
    "MOVABLE_DTYPES",
    "NUMERIC_DTYPES",
    "assert_same_bits",
    "assert_same_values",
    "destinations",
    "edge_values",
    "outcome",
    "random_array",
    "random_chain",
    "shapes",
    "snippets",
    "strided_arrays",
    "values_of",
    "view_chains",
]
