"""The benchmark's cases: their inputs, and what each computes in plain NumPy."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Expression = Callable[..., Any]

GROUPS = ("relayout", "fused", "pixel", "pack", "reduce", "small")

MEAN = np.array([0.485, 0.456, 0.406], np.float32).reshape(3, 1, 1)
STD = np.array([0.229, 0.224, 0.225], np.float32).reshape(3, 1, 1)
SHUFFLED_AXES = (13, 4, 19, 8, 0, 16, 21, 2, 10, 6, 15, 1, 18, 11, 5, 20, 9, 3, 14, 7, 17, 12)

_HWC_4K = (2160, 3840, 3)
_CHW_4K = (3, 2160, 3840)


@dataclass(frozen=True)
class Case:
    """One job. `expression` is its definition, and the oracle for every contender."""

    name: str
    group: str
    description: str
    dtype: str
    shapes: tuple[tuple[int, ...], ...]
    expression: Expression
    axes: tuple[int, ...] | None = None
    """The permutation, if the job is nothing more."""
    unread_bytes: int = 0
    """The part of the inputs that the job skips."""

    def inputs(self) -> list[Array]:
        """Return the same random arrays in every process."""
        rng = np.random.default_rng(0)
        return [random_array(rng, shape, self.dtype) for shape in self.shapes]


def random_array(rng: np.random.Generator, shape: tuple[int, ...], name: str) -> Array:
    """Return floats in [0, 1), or arbitrary bits if the dtype called `name` is not a float."""
    dtype = np.dtype(name)
    size = math.prod(shape)
    if dtype.kind in "fc":
        real = np.finfo(dtype).dtype
        values = rng.random(size * dtype.itemsize // real.itemsize, dtype=real)
        return values.view(dtype).reshape(shape)
    words = rng.integers(2**64, size=size * dtype.itemsize // 8 + 1, dtype=np.uint64)
    return words.view(np.uint8)[: size * dtype.itemsize].view(dtype).reshape(shape)


def _patches(x: Any) -> Any:
    return x.reshape(64, 3, 14, 16, 14, 16).transpose(0, 2, 4, 3, 5, 1).reshape(64, 196, 768)


def _normalise(x: Any) -> Any:
    return (x.transpose(0, 3, 1, 2).astype(np.float32) / 255 - MEAN) / STD


def _denormalise(x: Any) -> Any:
    return ((x * STD - MEAN) * 255).clip(0, 255).astype(np.uint8).transpose(0, 2, 3, 1)


def _stencil(a: Any) -> Any:
    return a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] - 4 * a[1:-1, 1:-1]


def _multiply_255(a: Any, b: Any) -> Any:
    # 255 is odd, so no product is a tie and every rounding to nearest agrees.
    return ((a.astype(np.uint16) * b + 127) // 255).astype(np.uint8)


def _multiply_q7(a: Any, b: Any) -> Any:
    product = a.astype(np.int32) * b
    toward_zero = (product + ((product >> 31) & 127)) >> 7
    return toward_zero.clip(-32768, 32767).astype(np.int16)


def _interleave(x: Any, height: int, width: int) -> Any:
    rows = x.shape[0] // height
    return x.reshape(rows, height, -1, width).transpose(0, 2, 1, 3).reshape(rows, -1)


def _collate(*frames: Any) -> Any:
    return np.stack([frame.transpose(2, 0, 1).astype(np.float32) / 255 for frame in frames])


def _permutation(
    name: str,
    description: str,
    dtype: str,
    shape: tuple[int, ...],
    axes: tuple[int, ...] = (1, 0),
) -> Case:
    return Case(name, "relayout", description, dtype, (shape,), lambda x: x.transpose(axes), axes)


def _small(n: int) -> tuple[Case, Case]:
    size, shape = f"f32 `({n}, {n})`", (n, n)
    return (
        Case(f"small-transpose-{n}", "small", f"{size}: `a.T`", "f4", (shape,), lambda a: a.T),
        Case(
            f"small-fused-{n}",
            "small",
            f"{size}: `a.T * b + 1`",
            "f4",
            (shape, shape),
            lambda a, b: a.T * b + 1,
        ),
    )


# fmt: off
_CASES = (
    _permutation("transpose-f32", "f32 `(4096, 4096).T`", "f4", (4096, 4096)),
    _permutation("transpose-oblong", "f32 `(4000, 2000).T`", "f4", (4000, 2000)),
    _permutation("transpose-f64", "f64 `(3001, 3001).T`", "f8", (3001, 3001)),
    _permutation("transpose-u8", "u8 `(8192, 8192).T`", "u1", (8192, 8192)),
    _permutation("transpose-i16", "i16 `(4096, 4096).T`", "i2", (4096, 4096)),
    _permutation("hwc-to-chw", "u8 4K HWC to CHW", "u1", _HWC_4K, (2, 0, 1)),
    _permutation("chw-to-hwc", "u8 4K CHW to HWC", "u1", _CHW_4K, (1, 2, 0)),
    _permutation("nchw-to-nhwc", "f32 `(32, 64, 56, 56)` NCHW to NHWC",
                 "f4", (32, 64, 56, 56), (0, 2, 3, 1)),
    _permutation("nhwc-to-nchw", "f32 `(32, 56, 56, 64)` NHWC to NCHW",
                 "f4", (32, 56, 56, 64), (0, 3, 1, 2)),
    _permutation("attention-heads", "f32 `(16, 512, 12, 64)`, axes `(0, 2, 1, 3)`",
                 "f4", (16, 512, 12, 64), (0, 2, 1, 3)),
    _permutation("transpose-cube", "f32 `(256, 256, 256).T`", "f4", (256, 256, 256), (2, 1, 0)),
    _permutation("qubits", "c64 `(2,) * 22`, axes shuffled", "c8", (2,) * 22, SHUFFLED_AXES),
    Case("rot90", "relayout", "u8 4K `rot90`", "u1", (_HWC_4K,), np.rot90),
    Case("bgr-to-rgb", "relayout", "u8 4K `[..., ::-1]`", "u1", (_HWC_4K,), lambda x: x[..., ::-1]),
    Case("transpose-slice", "relayout", "f32 `(3000, 4096)[:, :3000].T`",
         "f4", ((3000, 4096),), lambda x: x[:, :3000].T, unread_bytes=3000 * 1096 * 4),
    Case("patches", "relayout", "f32 `(64, 3, 224, 224)` to patches `(64, 196, 768)`",
         "f4", ((64, 3, 224, 224),), _patches),

    Case("normalise", "fused", "u8 `(64, 224, 224, 3)` to f32 NCHW, `(x / 255 - mean) / std`",
         "u1", ((64, 224, 224, 3),), _normalise),
    Case("denormalise", "fused", "f32 `(64, 3, 224, 224)` to u8 NHWC, scaled and clipped",
         "f4", ((64, 3, 224, 224),), _denormalise),
    Case("transposed-product", "fused", "f32 `(3000, 3000)`: `a.T * b`",
         "f4", ((3000, 3000),) * 2, lambda a, b: a.T * b),
    Case("symmetrise", "fused", "f64 `(4000, 4000)`: `(a + a.T) / 2`",
         "f8", ((4000, 4000),), lambda a: (a + a.T) / 2),
    Case("scale-points", "fused", "f32 `(4_000_000, 3) * (3,)`",
         "f4", ((4_000_000, 3), (3,)), lambda a, b: a * b),
    Case("two-products", "fused", "f64 `(5_000_000,)`: `a * b + c * d`",
         "f8", ((5_000_000,),) * 4, lambda a, b, c, d: a * b + c * d),
    Case("blend", "fused", "f32 `(1080, 1920, 3)`: `a * w + b * (1 - w)`",
         "f4", ((1080, 1920, 3), (1080, 1920, 3), (1080, 1920, 1)),
         lambda a, b, w: a * w + b * (1 - w)),
    Case("stencil", "fused", "f32 `(3000, 3000)`: five-point stencil",
         "f4", ((3000, 3000),), _stencil),
    Case("plane-distances", "fused",
         "f32 `(3500, 1)`, `(3000,)`: `(x - u) * (x - u) + (y - v) * (y - v)`",
         "f4", ((3500, 1), (3500, 1), (3000,), (3000,)),
         lambda x, y, u, v: (x - u) * (x - u) + (y - v) * (y - v)),

    Case("multiply-u8", "pixel", "u8 4K * u8 4K at 1/255", "u1", (_HWC_4K,) * 2, _multiply_255),
    Case("multiply-mask", "pixel", "u8 4K * one-channel mask at 1/255",
         "u1", (_HWC_4K, (2160, 3840, 1)), _multiply_255),
    Case("multiply-planar", "pixel", "u8 4K viewed as CHW * u8 CHW at 1/255",
         "u1", (_HWC_4K, _CHW_4K), lambda a, b: _multiply_255(a.transpose(2, 0, 1), b)),
    Case("multiply-i16", "pixel", "i16 `(4000, 4000)` pair at `2**-7`, toward zero, saturated",
         "i2", ((4000, 4000),) * 2, _multiply_q7),

    Case("interleave-u8", "pack", "u8 `(4096, 8192)` interleaved 4x16",
         "u1", ((4096, 8192),), lambda x: _interleave(x, 4, 16)),
    Case("interleave-f32", "pack", "f32 `(3000, 3000)` interleaved 4x1",
         "f4", ((3000, 3000),), lambda x: _interleave(x, 4, 1)),
    Case("nchw8c", "pack", "f32 `(32, 64, 56, 56)` to NCHW8c",
         "f4", ((32, 64, 56, 56),), lambda x: x.reshape(32, 8, 8, 56, 56).transpose(0, 1, 3, 4, 2)),
    Case("collate", "pack", "`stack` of 16 u8 `(480, 640, 3)`, each to f32 CHW `/ 255`",
         "u1", ((480, 640, 3),) * 16, _collate),

    Case("squared-error", "reduce", "f32 `(4000, 4000)`: `((a - b) * (a - b)).sum(1)`",
         "f4", ((4000, 4000),) * 2, lambda a, b: ((a - b) * (a - b)).sum(1)),
    Case("channel-mean", "reduce", "u8 `(32, 480, 640, 3)` as f64, `.mean((0, 1, 2))`",
         "u1", ((32, 480, 640, 3),), lambda x: x.astype(np.float64).mean((0, 1, 2))),
    Case("distances", "reduce", "f32 `(1500, 1, 32)`, `(1000, 32)`: `((a - b) ** 2).sum(2)`",
         "f4", ((1500, 1, 32), (1000, 32)), lambda a, b: ((a - b) ** 2).sum(2)),
    Case("column-dots", "reduce", "f64 `(3000, 3000)`: `(a.T * b).sum(0)`",
         "f8", ((3000, 3000),) * 2, lambda a, b: (a.T * b).sum(0)),

    *_small(8), *_small(64), *_small(256),
)
# fmt: on

CASES = {case.name: case for case in _CASES}
