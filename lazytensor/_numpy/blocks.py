"""Named, blocked and GEMM-packed layouts, as pads, reshapes and transposes for the planner to fuse.

A result that involves blocks is always a new value, even where the extents would allow a view:
whether a write reaches the source must not depend on the size of the data.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lazytensor._native.graph import View, adopt, constant, is_movable
from lazytensor._native.run.evaluate import read
from lazytensor._numpy.arguments import integer, integers
from lazytensor._numpy.casts import copied
from lazytensor._numpy.layout_names import NamedLayout, parse_pair
from lazytensor._numpy.operands import as_view
from lazytensor._numpy.padding import pad_uniformly
from lazytensor._numpy.views import aliased, index, moveaxis, reshape, transpose


def convert_layout(x: Any, src: Any, dst: Any, sizes: Any) -> View:
    """`x`, whose axes `src` names, with the axes of `dst`."""
    source, target = parse_pair("convert_layout", src, dst)
    is_blocked = bool(source.blocks or target.blocks)
    view = as_view(x) if is_blocked else aliased(x)
    extents = _true_extents(view.shape, source, sizes)
    if not is_blocked:
        return _arranged(view, source.axes, target.axes)
    order = target.capitals
    plain = _cropped(_unblocked(view, source, order), [extents[letter] for letter in order])
    return copied(_blocked(plain, target))


def interleave(x: Any, block_height: Any, block_width: Any, transposed: bool) -> View:
    """The last two axes, packed so that each block's elements lie together."""
    call = "interleave_blocked"
    height, width = _block(call, block_height, block_width)
    view = _matrices(call, x)
    if transposed:
        view = moveaxis(view, -1, -2)
    batch = view.shape[:-2]
    down, across = _count(view.shape[-2], height), _count(view.shape[-1], width)
    view = _zero_padded(view, (*batch, down * height, across * width))
    view = moveaxis(reshape(view, (*batch, down, height, across, width)), -2, -3)
    return reshape(copied(view), (*batch, down, across * height * width))


def deinterleave(x: Any, shape: Any, block_height: Any, block_width: Any, transposed: bool) -> View:
    """The matrices of `shape` that `interleave` packed into `x`."""
    call = "deinterleave_blocked"
    height, width = _block(call, block_height, block_width)
    view = _matrices(call, x)
    batch, original = view.shape[:-2], integers(call, "shape", shape)
    if len(original) < 2 or original[:-2] not in ((), batch) or min(original) < 0:
        raise ValueError(
            f"{call}: shape must be the original (rows, columns), optionally after the batch axes "
            f"{batch} of x, got {original}"
        )
    rows, columns = original[:-3:-1] if transposed else original[-2:]
    down, across = _count(rows, height), _count(columns, width)
    if view.shape[-2:] != (down, across * height * width):
        raise ValueError(
            f"{call}: shape {original} in {height}x{width} blocks with transpose={transposed} "
            f"packs to {(*batch, down, across * height * width)}, but x has shape {view.shape}; "
            "pass the arguments that interleave_blocked was given"
        )
    view = moveaxis(reshape(view, (*batch, down, across, height, width)), -2, -3)
    view = _cropped(reshape(view, (*batch, down * height, across * width)), (*batch, rows, columns))
    return copied(moveaxis(view, -1, -2) if transposed else view)


def _true_extents(shape: tuple[int, ...], layout: NamedLayout, sizes: Any) -> dict[str, int]:
    """Each capital's extent without blocks or padding."""
    call = "convert_layout"
    if len(shape) != len(layout.axes):
        raise ValueError(
            f"{call}: src {layout.text!r} names {len(layout.axes)} axes, but x has shape {shape}"
        )
    extents = dict(zip(layout.axes, shape, strict=True))
    for capital, block in layout.blocks:
        if (inner := extents.pop(capital.lower())) != block:
            raise ValueError(
                f"{call}: src {layout.text!r} has blocks of {block} along {capital}, "
                f"but x has shape {shape}, with blocks of {inner}"
            )
        extents[capital] *= block
    if sizes is None:
        return extents
    if not isinstance(sizes, Mapping):
        raise TypeError(f"{call}: sizes must be a mapping such as {{'C': 3}}, got {sizes!r}")
    for capital, given in sizes.items():
        if capital not in extents:
            raise ValueError(f"{call}: sizes names {capital!r}, not a capital of {layout.text!r}")
        size, held = integer(call, f"sizes[{capital!r}]", given), extents[capital]
        if size != held and not (capital.lower() in layout.axes and 0 < size < held):
            raise ValueError(
                f"{call}: sizes[{capital!r}] is {size}, but x holds {held} along that axis of "
                f"{layout.text!r}; sizes can only crop the padding of a blocked axis"
            )
        extents[capital] = size
    return extents


def _unblocked(view: View, layout: NamedLayout, order: str) -> View:
    """One axis for each capital, in the given order. The padding stays."""
    extents, blocks = dict(zip(layout.axes, view.shape, strict=True)), dict(layout.blocks)
    view = _arranged(view, layout.axes, _with_blocks(order, blocks))
    return reshape(view, [extents[capital] * blocks.get(capital, 1) for capital in order])


def _blocked(view: View, layout: NamedLayout) -> View:
    """The layout, from a view that has its capitals in its order."""
    order, blocks = layout.capitals, dict(layout.blocks)
    extents = {capital.lower(): block for capital, block in layout.blocks}
    for capital, extent in zip(order, view.shape, strict=True):
        extents[capital] = _count(extent, blocks.get(capital, 1))
    view = _zero_padded(view, tuple(extents[axis] * blocks.get(axis, 1) for axis in order))
    letters = _with_blocks(order, blocks)
    return _arranged(reshape(view, [extents[letter] for letter in letters]), letters, layout.axes)


def _with_blocks(capitals: str, blocks: Mapping[str, int]) -> str:
    return "".join(axis + axis.lower() if axis in blocks else axis for axis in capitals)


def _arranged(view: View, letters: str, order: str) -> View:
    return transpose(view, [letters.index(letter) for letter in order])


def _cropped(view: View, shape: Sequence[int]) -> View:
    return index(view, tuple(map(slice, shape)))


def _zero_padded(view: View, shape: tuple[int, ...]) -> View:
    if shape == view.shape:
        return view
    if view.size == 0:  # Whole blocks of nothing are still nothing.
        return constant(np.zeros(shape, view.dtype))
    if is_movable(view.dtype):
        widths = [(0, full - extent) for full, extent in zip(shape, view.shape, strict=True)]
        return pad_uniformly(view, widths, constant(np.zeros(1, view.dtype)))
    padded = np.zeros(shape, view.dtype)
    padded[tuple(map(slice, view.shape))] = read(view)
    return adopt(padded, origin="np.pad")


def _count(extent: int, block: int) -> int:
    return -(-extent // block)


def _block(call: str, height: Any, width: Any) -> tuple[int, int]:
    sides = integer(call, "block_height", height), integer(call, "block_width", width)
    for name, side in zip(("block_height", "block_width"), sides, strict=True):
        if side < 1:
            raise ValueError(f"{call}: {name} must be at least 1, got {side}")
    return sides


def _matrices(call: str, x: Any) -> View:
    view = as_view(x)
    if view.ndim < 2:
        raise ValueError(f"{call}: x must have at least 2 axes, got shape {view.shape}")
    return view
