"""Programs around a neural network: its weights, its layers and its outputs."""

import ml_dtypes
import numpy as np

from benchmarks.cases import Array
from benchmarks.programs.program import (
    F32,
    FLOAT_SUM,
    Inputs,
    Program,
    floats,
    gauss,
    pixels,
)

PALETTE = pixels(1, 21, 3)


def filter_and_nms(head: Array) -> Array:
    """Keep a detector's confident boxes, less those that overlap a better one."""
    rows = head[0].T
    best = rows[:, 4:].max(1)
    rows, best = rows[best > 0.25], best[best > 0.25]
    label = rows[:, 4:].argmax(1)
    half = rows[:, 2:4] / 2
    box = np.concatenate([rows[:, :2] - half, rows[:, :2] + half], 1)
    left, top, right, bottom = box.T
    area = (right - left) * (bottom - top)
    queue, kept = best.argsort()[::-1], []
    while queue.size:
        i, rest = queue[0], queue[1:]
        kept.append(int(i))
        w = np.maximum(0, np.minimum(right[i], right[rest]) - np.maximum(left[i], left[rest]))
        h = np.maximum(0, np.minimum(bottom[i], bottom[rest]) - np.maximum(top[i], top[rest]))
        queue = rest[w * h / (area[i] + area[rest] - w * h) <= 0.45]
    return np.column_stack([box, best, label.astype(F32)])[kept]


def box_iou(a: Array, b: Array) -> Array:
    """Return the intersection over union of every pair of boxes."""
    area_a = (a[:, 2] - a[:, 0]) * (a[:, 3] - a[:, 1])
    area_b = (b[:, 2] - b[:, 0]) * (b[:, 3] - b[:, 1])
    low = np.maximum(a[:, None, :2], b[:, :2])
    high = np.minimum(a[:, None, 2:], b[:, 2:])
    shared = np.clip(high - low, 0, None).prod(2)
    return shared / (area_a[:, None] + area_b - shared)


def softmax(logits: Array) -> Array:
    """Softmax over the outermost axis."""
    raised = np.exp(logits - logits.max(0, keepdims=True))
    return raised / raised.sum(0, keepdims=True)


def segment_overlay(logits: Array, picture: Array) -> Array:
    """Tint each pixel with the colour of its likeliest class."""
    colours = np.take(PALETTE, logits.argmax(0), axis=0)
    return (picture * 0.5 + colours * 0.5).astype(np.uint8)


def stitch_tiles(tiles: Array) -> Array:
    """Average a 7 x 7 grid of overlapping tiles, weighted towards their centres."""
    ramp = np.hanning(258)[1:-1].astype(F32)
    window = np.outer(ramp, ramp)
    total = np.zeros_like(tiles, shape=(tiles.shape[1], 1024, 1024))
    weight = np.zeros_like(tiles, shape=(1024, 1024))
    for i, tile in enumerate(tiles):
        y, x = i // 7 * 128, i % 7 * 128
        total[:, y : y + 256, x : x + 256] += tile * window
        weight[y : y + 256, x : x + 256] += window
    return total / weight


def int8_quantize(weight: Array) -> Array:
    """Quantise symmetrically, with a scale for each row."""
    scale = np.abs(weight).max(1, keepdims=True) / 127
    return np.clip(np.round(weight / scale), -127, 127).astype(np.int8)


def bfloat16_to_f32(bits: Array) -> Array:
    """Transpose and widen weights that were stored as raw bits."""
    return bits.view(ml_dtypes.bfloat16).T.astype(F32)


def layer_norm(x: Array, gain: Array, bias: Array) -> Array:
    """Standardise each row, then scale and shift it."""
    centred = x - x.mean(-1, keepdims=True)
    return centred / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * gain + bias


def row_softmax(scores: Array) -> Array:
    """Softmax over the innermost axis."""
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


def _make_detections(seed: int) -> Inputs:
    rng = np.random.default_rng(seed)
    head = rng.random((1, 84, 8400), F32) * F32(0.05)
    head[0, :2] = rng.uniform(200, 300, (2, 8400))
    head[0, 2:4] = rng.uniform(40, 160, (2, 8400))
    head[0, rng.integers(4, 84, 150), rng.integers(0, 8400, 150)] = rng.uniform(0.3, 1, 150)
    return (head,)


def _boxes(seed: int, n: int, side: int = 640) -> Array:
    rng = np.random.default_rng(seed)
    corner = rng.random((n, 2), F32) * F32(side * 0.7)
    return np.hstack([corner, corner + 1 + rng.random((n, 2), F32) * F32(side * 0.3)])


def _make_bf16(seed: int) -> Inputs:
    return ((gauss(seed, 2048, 4096).view(np.uint32) >> 16).astype(np.uint16),)


PROGRAMS = (
    Program("filter_and_nms", _make_detections, filter_and_nms, varying=True),
    Program("box_iou_50", lambda seed: (_boxes(seed, 50), _boxes(seed + 1, 50)), box_iou),
    Program("softmax", floats(21, 512, 512), softmax, tolerance=FLOAT_SUM),
    Program(
        "segment_overlay",
        lambda seed: (gauss(seed, 21, 512, 512), pixels(seed, 512, 512, 3)),
        segment_overlay,
    ),
    Program("stitch_tiles", floats(49, 4, 256, 256), stitch_tiles),
    Program("int8_quantize", floats(2048, 4096), int8_quantize),
    Program("bfloat16_to_f32", _make_bf16, bfloat16_to_f32),
    Program(
        "layer_norm",
        lambda seed: (gauss(seed, 8192, 768), gauss(1, 768), gauss(2, 768)),
        layer_norm,
        tolerance=FLOAT_SUM,
    ),
    Program("row_softmax", floats(12, 512, 1024), row_softmax, tolerance=FLOAT_SUM),
)
