"""Named, blocked and GEMM-packed layouts, and the axis arguments that go with them."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy.typing as npt

from lazytensor._api.entry import opt_in_unless_fusing
from lazytensor._fuse.own_functions import waits_when_fused
from lazytensor._numpy import axis_maps, blocks
from lazytensor._tensor import LazyTensor, tensor_of


@waits_when_fused
def convert_layout(
    x: npt.ArrayLike, src: str, dst: str, *, sizes: Mapping[str, int] | None = None
) -> LazyTensor:
    """Rearrange a tensor from one named layout to another.

    Parameters
    ----------
    x : LazyTensor or array_like
        The data, of any dtype, with one axis for each letter of `src`.
    src, dst : str
        Layouts of the same distinct capitals, such as "NHWC" and "NCHW". A number and a small
        letter add an inner block: "NCHW8c" has the shape ``(N, ceil(C / 8), H, W, 8)``.
    sizes : mapping of str to int, optional
        The true extents of axes that are blocked in `src`, such as ``{"C": 3}``. Without them
        the padding is kept as data.

    Returns
    -------
    LazyTensor
        A view of `x` if neither layout has blocks. Otherwise a pending value, its last blocks
        filled up with zeros.

    Raises
    ------
    ValueError
        If a layout is malformed, or the layouts, the shape of `x` and `sizes` disagree.

    Examples
    --------
    >>> blocked = lt.convert_layout(np.ones((1, 4, 6, 3)), "NHWC", "NCHW8c")
    >>> blocked.shape
    (1, 1, 4, 6, 8)
    >>> lt.convert_layout(blocked, "NCHW8c", "NCHW", sizes={"C": 3}).shape
    (1, 3, 4, 6)
    """
    return tensor_of(blocks.convert_layout(opt_in_unless_fusing(x), src, dst, sizes))


@waits_when_fused
def interleave_blocked(
    x: npt.ArrayLike, block_height: int, block_width: int, *, transpose: bool = False
) -> LazyTensor:
    """Pack matrices block by block, in the order that a GEMM kernel reads them.

    Each row of the result holds one band of `block_height` rows: its blocks from left to right,
    each in C order. Blocks that reach past the matrix are filled up with zeros.

    Parameters
    ----------
    x : LazyTensor or array_like
        Matrices of any dtype in the last two axes. Other axes are batch axes.
    block_height, block_width : int
        The shape of a block, at least 1 each.
    transpose : bool, default False
        Whether to transpose each matrix before packing it.

    Returns
    -------
    LazyTensor
        A pending value. For R rows and C columns, counted after any transposition, its last axes
        are ``ceil(R / block_height)`` and ``ceil(C / block_width) * block_height * block_width``.

    See Also
    --------
    deinterleave_blocked : The inverse.

    Examples
    --------
    >>> lt.interleave_blocked(np.array([[1, 2, 3], [4, 5, 6]]), 2, 2).tolist()
    [[1, 2, 4, 5, 3, 0, 6, 0]]
    """
    return tensor_of(
        blocks.interleave(opt_in_unless_fusing(x), block_height, block_width, transpose)
    )


@waits_when_fused
def deinterleave_blocked(
    x: npt.ArrayLike,
    shape: Sequence[int],
    block_height: int,
    block_width: int,
    *,
    transpose: bool = False,
) -> LazyTensor:
    """Unpack what `interleave_blocked` packed, dropping the padding.

    Parameters
    ----------
    x : LazyTensor or array_like
        The packed matrices.
    shape : sequence of int
        The shape of the original, before any transposition. Its batch axes may be left out.
    block_height, block_width : int
        As given to `interleave_blocked`.
    transpose : bool, default False
        As given to `interleave_blocked`.

    Returns
    -------
    LazyTensor
        A pending value with the original's shape.

    Raises
    ------
    ValueError
        If packing `shape` in these blocks would not give the shape of `x`.

    Examples
    --------
    >>> lt.deinterleave_blocked(np.array([[1, 2, 4, 5, 3, 0, 6, 0]]), (2, 3), 2, 2).tolist()
    [[1, 2, 3], [4, 5, 6]]
    """
    return tensor_of(
        blocks.deinterleave(opt_in_unless_fusing(x), shape, block_height, block_width, transpose)
    )


def map_axis(axis: int, src: str, dst: str, *, reverse: bool = False) -> int:
    """Find the position in one layout of an axis of another.

    Parameters
    ----------
    axis : int
        An axis of `src`. A negative one counts from the end.
    src, dst : str
        Layouts with the same capitals and the same blocks.
    reverse : bool, default False
        Whether to number the axes of `dst` from the innermost.

    Returns
    -------
    int
        The axis of `dst` with the same letter, never negative.

    Examples
    --------
    >>> lt.map_axis(-1, "NHWC", "NCHW")
    1
    """
    return axis_maps.map_axis(axis, src, dst, reverse)


def map_permutation(
    axes: Sequence[int], src: str, dst: str, *, reverse: bool = False
) -> tuple[int, ...]:
    """Rewrite the axes of a transpose for data that is stored in another layout.

    Transposing by `axes` and then converting from `src` to `dst` gives the same as converting
    first and transposing by the result.

    Parameters
    ----------
    axes : sequence of int
        A permutation of the axes of `src`, as `numpy.transpose` takes it.
    src, dst : str
        Layouts with the same capitals and the same blocks.
    reverse : bool, default False
        Whether to number the axes of `dst` from the innermost.

    Returns
    -------
    tuple of int
        A permutation of the axes of `dst`.

    Examples
    --------
    >>> lt.map_permutation((0, 2, 1, 3), "NHWC", "NCHW")
    (0, 1, 3, 2)
    """
    return axis_maps.map_permutation(axes, src, dst, reverse)


def map_mask(
    mask: int,
    src: str,
    dst: str,
    *,
    reverse: bool = False,
    bitorder: Literal["little", "big"] = "little",
) -> int:
    """Move the bits of a mask with one bit an axis, as a strided slice has, to another layout.

    Parameters
    ----------
    mask : int
        The bits for the axes of `src`.
    src, dst : str
        Layouts with the same capitals and the same blocks.
    reverse : bool, default False
        Whether to number the axes of `dst` from the innermost.
    bitorder : {"little", "big"}, default "little"
        Whether axis 0 is the lowest bit or the highest, in both masks.

    Returns
    -------
    int
        The bits for the axes of `dst`.

    Examples
    --------
    >>> bin(lt.map_mask(0b1000, "NHWC", "NCHW"))
    '0b10'
    """
    return axis_maps.map_mask(mask, src, dst, reverse, bitorder)
