"""OpenCV, for the cases that its matrix, image and DNN functions can express."""

from functools import partial
from typing import Any

import cv2
import numpy as np

from benchmarks.cases import MEAN, STD, Array, Case, Expression
from benchmarks.contenders import Job

VERSION = cv2.__version__


def _transpose_each(x: Array, matrix: tuple[int, ...], shape: tuple[int, ...]) -> Array:
    """Transpose `x` as a batch of matrices of shape `matrix`, into a result of `shape`."""
    sources = x.reshape(-1, *matrix)
    out = np.empty((len(sources), matrix[1], matrix[0], *matrix[2:]), x.dtype)
    for source, target in zip(sources, out, strict=True):
        cv2.transpose(source, target)
    return out.reshape(shape)


def _split(x: Array) -> Array:
    out = np.empty((3, *x.shape[:2]), x.dtype)
    cv2.split(x, list(out))
    return out


def _planar_affine(images: Any, gains: Array, offsets: Array) -> Array:
    out = np.empty((len(images), 3, *images[0].shape[:2]), np.float32)
    for image, targets in zip(images, out, strict=True):
        for plane, target, gain, offset in zip(
            cv2.split(image), targets, gains.tolist(), offsets.tolist(), strict=True
        ):
            cv2.addWeighted(plane, gain, plane, 0, offset, target, cv2.CV_32F)
    return out


def _denormalise(x: Array) -> Array:
    # OpenCV rounds to nearest where the case truncates, hence the half.
    gains, offsets = (STD.ravel() * 255).tolist(), (MEAN.ravel() * -255 - 0.5).tolist()
    out = np.empty((len(x), *x.shape[2:], 3), np.uint8)
    for image, target in zip(x, out, strict=True):
        planes = [
            cv2.addWeighted(plane, gain, plane, 0, offset, dtype=cv2.CV_8U)
            for plane, gain, offset in zip(image, gains, offsets, strict=True)
        ]
        cv2.merge(planes, target)
    return out


def _transposed_product(a: Array, b: Array) -> Any:
    out = cv2.transpose(a)
    return cv2.multiply(out, b, out)


def _symmetrise(a: Array) -> Any:
    out = cv2.transpose(a)
    return cv2.addWeighted(a, 0.5, out, 0.5, 0, out)


def _two_products(a: Array, b: Array, c: Array, d: Array) -> Any:
    out = cv2.multiply(a[None], b[None])
    return cv2.accumulateProduct(c[None], d[None], out)[0]


def _stencil(a: Array) -> Any:
    return cv2.Laplacian(a, -1)[1:-1, 1:-1].copy()


def _multiply_mask(a: Array, mask: Array) -> Any:
    out = cv2.cvtColor(mask, cv2.COLOR_GRAY2BGR)
    return cv2.multiply(a, out, out, scale=1 / 255)


def _multiply_planar(a: Array, b: Array) -> Array:
    out = _split(a)
    rows = out.reshape(-1, out.shape[-1])
    cv2.multiply(rows, b.reshape(rows.shape), rows, scale=1 / 255)
    return out


def _squared_error(a: Array, b: Array) -> Array:
    pairs = zip(a, b, strict=True)
    return np.array([cv2.norm(x, y, cv2.NORM_L2SQR) for x, y in pairs], np.float32)


def _interleave_bytes(x: Array) -> Array:
    # Sixteen bytes move as one pixel of four int32 channels.
    return _transpose_each(x.view(np.int32), (4, 512, 4), (1024, -1)).view(np.uint8)


_EXPRESSIONS: dict[str, tuple[Expression, ...]] = {
    "transpose-f32": (cv2.transpose,),
    "transpose-oblong": (cv2.transpose,),
    "transpose-f64": (cv2.transpose,),
    "transpose-u8": (cv2.transpose,),
    "transpose-i16": (cv2.transpose,),
    "hwc-to-chw": (_split,),
    "chw-to-hwc": (lambda x: cv2.merge(list(x)),),
    "nchw-to-nhwc": (lambda x: _transpose_each(x, (64, 56 * 56), (32, 56, 56, 64)),),
    "nhwc-to-nchw": (lambda x: _transpose_each(x, (56 * 56, 64), (32, 64, 56, 56)),),
    "attention-heads": (lambda x: cv2.transposeND(x, (0, 2, 1, 3)),),
    "rot90": (lambda x: cv2.rotate(x, cv2.ROTATE_90_COUNTERCLOCKWISE),),
    "bgr-to-rgb": (lambda x: cv2.cvtColor(x, cv2.COLOR_BGR2RGB),),
    "transpose-slice": (lambda x: cv2.transpose(x[:, :3000]),),
    "normalise": (lambda x: _planar_affine(x, 1 / (255 * STD.ravel()), -(MEAN / STD).ravel()),),
    "denormalise": (_denormalise,),
    "transposed-product": (_transposed_product,),
    "symmetrise": (_symmetrise,),
    "scale-points": (lambda a, b: cv2.transform(a[None], np.diag(b))[0],),
    "two-products": (_two_products,),
    "blend": (lambda a, b, w: cv2.blendLinear(a, b, w, 1 - w),),
    "stencil": (_stencil,),
    "multiply-u8": (lambda a, b: cv2.multiply(a, b, scale=1 / 255),),
    "multiply-mask": (_multiply_mask,),
    "multiply-planar": (_multiply_planar,),
    "interleave-u8": (_interleave_bytes,),
    "interleave-f32": (lambda x: _transpose_each(x, (4, 3000), (750, -1)),),
    "nchw8c": (lambda x: _transpose_each(x, (8, 56 * 56), (32, 8, 56, 56, 8)),),
    "collate": (
        lambda *frames: cv2.dnn.blobFromImages(frames, 1 / 255),
        lambda *frames: _planar_affine(frames, np.full(3, 1 / 255), np.zeros(3)),
    ),
    "squared-error": (_squared_error,),
    "channel-mean": (lambda x: np.array(cv2.mean(x.reshape(-1, 640, 3))[:3]),),
}


def jobs(case: Case, inputs: list[Array]) -> list[Job]:
    """Return OpenCV's ways to do the case."""
    return [partial(expression, *inputs) for expression in _EXPRESSIONS.get(case.name, ())]
