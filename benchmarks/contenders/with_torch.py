"""PyTorch eager, from ``from_numpy`` to ``.numpy()``."""

from functools import partial

import torch
from torch import Tensor

from benchmarks import cases
from benchmarks.cases import Array, Case, Expression
from benchmarks.contenders import Job

VERSION = str(torch.__version__)

_MEAN, _STD = torch.from_numpy(cases.MEAN), torch.from_numpy(cases.STD)


def _patches(x: Tensor) -> Tensor:
    return x.view(64, 3, 14, 16, 14, 16).permute(0, 2, 4, 3, 5, 1).reshape(64, 196, 768)


def _denormalise(x: Tensor) -> Tensor:
    return ((x * _STD - _MEAN) * 255).clamp(0, 255).byte().permute(0, 2, 3, 1)


def _multiply_255(a: Tensor, b: Tensor) -> Tensor:
    # Eager PyTorch vectorises float division, but not integer division.
    return a.float().mul_(b).mul_(1 / 255).round_().byte()


def _multiply_q7(a: Tensor, b: Tensor) -> Tensor:
    # Products too large for float32 to hold exactly saturate anyway.
    return a.float().mul_(b).mul_(2**-7).clamp_(-32768, 32767).short()


def _interleave(x: Tensor, height: int, width: int) -> Tensor:
    rows = x.shape[0] // height
    return x.view(rows, height, -1, width).permute(0, 2, 1, 3).reshape(rows, -1)


def _dense_float(x: Tensor) -> Tensor:
    return x.to(torch.float32, memory_format=torch.contiguous_format)


def _denormalise_in_place(x: Tensor) -> Tensor:
    planar = (x * _STD).sub_(_MEAN).mul_(255).clamp_(0, 255)
    return planar.to(torch.uint8, memory_format=torch.channels_last).permute(0, 2, 3, 1)


def _stencil_in_place(a: Tensor) -> Tensor:
    out = a[:-2, 1:-1] + a[2:, 1:-1]
    return out.add_(a[1:-1, :-2]).add_(a[1:-1, 2:]).sub_(a[1:-1, 1:-1], alpha=4)


def _plane_distances_in_place(x: Tensor, y: Tensor, u: Tensor, v: Tensor) -> Tensor:
    down = y - v
    return (x - u).square_().addcmul_(down, down)


def _collate_in_place(*frames: Tensor) -> Tensor:
    out = torch.empty(len(frames), 3, 480, 640)
    for slot, frame in zip(out, frames, strict=True):
        slot.copy_(frame.permute(2, 0, 1)).div_(255)
    return out


# Cases that PyTorch spells differently from NumPy.
_EXPRESSIONS: dict[str, Expression] = {
    "rot90": torch.rot90,
    "bgr-to-rgb": lambda x: x.flip(-1),
    "patches": _patches,
    "normalise": lambda x: (x.permute(0, 3, 1, 2).float() / 255 - _MEAN) / _STD,
    "denormalise": _denormalise,
    "multiply-u8": _multiply_255,
    "multiply-mask": _multiply_255,
    "multiply-planar": lambda a, b: _multiply_255(b, a.permute(2, 0, 1)),
    "multiply-i16": _multiply_q7,
    "interleave-u8": lambda x: _interleave(x, 4, 16),
    "interleave-f32": lambda x: _interleave(x, 4, 1),
    "nchw8c": lambda x: x.view(32, 8, 8, 56, 56).permute(0, 1, 3, 4, 2),
    "collate": lambda *frames: torch.stack([f.permute(2, 0, 1).float() / 255 for f in frames]),
    "channel-mean": lambda x: x.double().mean((0, 1, 2)),
}

# Fewer passes, fewer temporaries, or a dedicated kernel.
_REWRITES: dict[str, Expression] = {
    "chw-to-hwc": lambda x: torch.stack(x.unbind(), dim=-1),
    "normalise": lambda x: _dense_float(x.permute(0, 3, 1, 2)).div_(255).sub_(_MEAN).div_(_STD),
    "denormalise": _denormalise_in_place,
    "transposed-product": lambda a, b: b * a.T,
    "symmetrise": lambda a: (a + a.T).div_(2),
    "two-products": lambda a, b, c, d: (a * b).addcmul_(c, d),
    "blend": lambda a, b, w: torch.lerp(b, a, w),
    "stencil": _stencil_in_place,
    "plane-distances": _plane_distances_in_place,
    "collate": _collate_in_place,
    "squared-error": lambda a, b: (a - b).square_().sum(1),
    "channel-mean": lambda x: x.view(-1, 640 * 3).mean(0, dtype=torch.float64).view(-1, 3).mean(0),
    "distances": lambda a, b: (a - b).square_().sum(2),
    "column-dots": lambda a, b: (a * b.T).sum(1),
}


def plain_expression(case: Case) -> Expression:
    """Return the case as ordinary PyTorch code."""
    if case.axes is not None:
        return lambda x: x.permute(case.axes)
    return _EXPRESSIONS.get(case.name, case.expression)


def jobs(case: Case, inputs: list[Array]) -> list[Job]:
    """Return the plain expression, and its rewrite if there is one."""
    expressions = filter(None, [plain_expression(case), _REWRITES.get(case.name)])
    return [partial(run, expression, inputs) for expression in expressions]


def run(expression: Expression, inputs: list[Array]) -> Array:
    """Evaluate a PyTorch expression from NumPy arrays to a NumPy array."""
    result: Array = expression(*map(torch.from_numpy, inputs)).contiguous().numpy()
    return result
