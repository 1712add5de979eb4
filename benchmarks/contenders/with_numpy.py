"""NumPy: the plain expression, and rewrites that avoid temporaries or short inner loops."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from benchmarks.cases import MEAN, STD, Array, Case, Expression
from benchmarks.contenders import Job

VERSION = np.__version__


def _weave(planes: Iterable[Array]) -> Array:
    return np.stack(list(planes), axis=-1)


def _normalise(x: Array) -> Array:
    out = x.transpose(0, 3, 1, 2).astype(np.float32, order="C")
    out /= 255
    out -= MEAN
    out /= STD
    return out


def _denormalise(x: Array) -> Array:
    y = x * STD
    y -= MEAN
    y *= 255
    return _weave(y.clip(0, 255, out=y).astype(np.uint8).swapaxes(0, 1))


def _plane_distances(x: Array, y: Array, u: Array, v: Array) -> Array:
    across, down = x - u, y - v
    across *= across
    down *= down
    across += down
    return across


def _collate(*frames: Array) -> Array:
    out = np.stack([frame.transpose(2, 0, 1) for frame in frames]).astype(np.float32, order="C")
    out /= 255
    return out


def _squared_error(a: Array, b: Array) -> Array:
    difference = a - b
    return np.asarray(np.vecdot(difference, difference))


_REWRITES: dict[str, Expression] = {
    "chw-to-hwc": _weave,
    "bgr-to-rgb": lambda x: _weave(x.transpose(2, 0, 1)[::-1]),
    "normalise": _normalise,
    "denormalise": _denormalise,
    "plane-distances": _plane_distances,
    "collate": _collate,
    "squared-error": _squared_error,
    "channel-mean": lambda x: x.reshape(-1, 640 * 3).mean(0).reshape(-1, 3).mean(0),
    "distances": _squared_error,
    "column-dots": lambda a, b: np.einsum("ji,ij->j", a, b),
}


def jobs(case: Case, inputs: list[Array]) -> list[Job]:
    """Return the plain expression, and its rewrite if there is one."""
    expressions = filter(None, [case.expression, _REWRITES.get(case.name)])
    return [partial(_run, expression, inputs) for expression in expressions]


def _run(expression: Expression, inputs: list[Array]) -> Array:
    return np.ascontiguousarray(expression(*inputs))
