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
from tests.support.chains import view_chains
from tests.support.compare import assert_same_bits, assert_same_values, c_ordered, outcome

__all__ = [
    "MOVABLE_DTYPES",
    "NUMERIC_DTYPES",
    "assert_same_bits",
    "assert_same_values",
    "c_ordered",
    "destinations",
    "edge_values",
    "outcome",
    "random_array",
    "shapes",
    "strided_arrays",
    "view_chains",
]
