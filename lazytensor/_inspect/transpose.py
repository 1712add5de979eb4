"""Recognises a batched matrix transpose, in the terms that MegEngine's relayout uses."""

from typing import NamedTuple

from lazytensor._hints import Ints


class Transpose(NamedTuple):
    """`batch` matrices of `m` rows by `n` cells of `c` elements; `stride_m` is 0 if dense."""

    batch: int
    m: int
    n: int
    c: int
    stride_m: int


class Side(NamedTuple):
    strides: Ints
    itemsize: int


def match_transpose(shape: Ints, source: Side, out: Side) -> Transpose | None:
    """The strided side may be either one."""
    return _match(shape, source, out) or _match(shape, out, source)


def _match(shape: Ints, strided: Side, dense: Side) -> Transpose | None:
    axes: list[tuple[int, int]] = []  # Extents, and strides in elements; the fastest first.
    run = dense.itemsize
    for step, extent, stride in sorted(zip(dense.strides, shape, strided.strides, strict=True)):
        if extent == 1:
            continue
        if step != run or stride % strided.itemsize:
            return None
        run, stride = run * extent, stride // strided.itemsize
        if axes and stride == axes[-1][0] * axes[-1][1]:
            axes[-1] = axes[-1][0] * extent, axes[-1][1]
        else:
            axes.append((extent, stride))
    c = axes.pop(0)[0] if axes and axes[0][1] == 1 else 1
    if len(axes) not in (2, 3):
        return None
    (m, stride_m), (n, stride_n) = axes[:2]
    batch, stride_batch = axes[2] if len(axes) == 3 else (1, m * stride_m)
    if stride_n != c or stride_m < n * c or stride_batch != m * stride_m:
        return None
    return Transpose(batch, m, n, c, 0 if stride_m == n * c else stride_m)
