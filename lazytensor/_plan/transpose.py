"""Recognises a batched matrix transpose, in the terms that MegEngine's relayout uses."""

from typing import NamedTuple

from lazytensor._plan.graph import Ints
from lazytensor._plan.layouts import collapse, dense_strides
from lazytensor._plan.space import Operand


class Transpose(NamedTuple):
    """`batch` matrices of `m` rows by `n` cells of `c` elements; `stride_m` is 0 if dense."""

    batch: int
    m: int
    n: int
    c: int
    stride_m: int


def match_transpose(shape: Ints, source: Operand, out: Operand) -> Transpose | None:
    """The strided side may be either one."""
    return _match(shape, source, out) or _match(shape, out, source)


def _match(shape: Ints, strided: Operand, dense: Operand) -> Transpose | None:
    order = sorted(range(len(shape)), key=lambda axis: -abs(dense.strides[axis]))
    extents, (strides, others) = collapse(
        *([values[axis] for axis in order] for values in (shape, strided.strides, dense.strides))
    )
    if others != dense_strides(extents, dense.itemsize) or any(
        s % strided.itemsize for s in strides
    ):
        return None
    axes = [(extent, s // strided.itemsize) for extent, s in zip(extents, strides, strict=True)]
    c = axes.pop()[0] if axes and axes[-1][1] == 1 else 1
    if len(axes) not in (2, 3):
        return None
    (n, stride_n), (m, stride_m) = axes[-2:]
    batch, stride_batch = axes[0] if len(axes) == 3 else (1, m * stride_m)
    if stride_n != c or stride_m < n * c or stride_batch != m * stride_m:
        return None
    return Transpose(batch, m, n, c, 0 if stride_m == n * c else stride_m)
