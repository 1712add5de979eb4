"""Calls into scikit-image and Matplotlib."""

from functools import partial

import numpy as np

from benchmarks.calls.case import FLOAT32_SUM, FLOAT64_SUM, Call, Case
from benchmarks.calls.inputs import grey, photo


def _rgb2gray() -> Call:
    from skimage.color import rgb2gray

    return partial(rgb2gray, photo())


def _rgb2lab() -> Call:
    from skimage.color import rgb2lab

    return partial(rgb2lab, photo(600, 800))


def _rescale_intensity() -> Call:
    from skimage.exposure import rescale_intensity

    return partial(rescale_intensity, photo(), in_range=(20, 230))


def _adjust_sigmoid() -> Call:
    from skimage.exposure import adjust_sigmoid

    return partial(adjust_sigmoid, photo(dtype=np.float32))


def _img_as_ubyte() -> Call:
    from skimage.util import img_as_ubyte

    return partial(img_as_ubyte, photo(dtype=np.float32))


def _ssim() -> Call:
    from skimage.metrics import structural_similarity

    return partial(structural_similarity, grey(720, 1280), grey(720, 1280, seed=1), data_range=1.0)


def _denoise_tv_chambolle() -> Call:
    from skimage.restoration import denoise_tv_chambolle

    return partial(denoise_tv_chambolle, grey(512, 512), max_num_iter=10)


def _block_reduce() -> Call:
    from skimage.measure import block_reduce

    return partial(block_reduce, grey(2160, 3840, np.float32), (2, 2), np.mean)


def _rgb_to_hsv() -> Call:
    from matplotlib.colors import rgb_to_hsv

    return partial(rgb_to_hsv, photo(480, 640, np.float64))


def _normalize() -> Call:
    from matplotlib.colors import Normalize

    return partial(Normalize(0.1, 0.9), grey(2160, 3840))


def _colormap() -> Call:
    from matplotlib import colormaps

    return partial(colormaps["viridis"], grey(), bytes=True)


def _blend_soft_light() -> Call:
    from matplotlib.colors import LightSource

    return partial(
        LightSource().blend_soft_light, photo(720, 1280, np.float64), grey(720, 1280)[..., None]
    )


CASES = (
    Case("skimage.rgb2gray", _rgb2gray, needs="skimage", tolerance=FLOAT64_SUM),
    Case("skimage.rgb2lab", _rgb2lab, needs="skimage", tolerance=FLOAT64_SUM),
    Case("skimage.rescale_intensity", _rescale_intensity, needs="skimage"),
    Case("skimage.adjust_sigmoid", _adjust_sigmoid, needs="skimage"),
    Case("skimage.img_as_ubyte", _img_as_ubyte, needs="skimage"),
    Case("skimage.ssim", _ssim, needs="skimage", tolerance=FLOAT64_SUM),
    Case("skimage.denoise_tv_chambolle", _denoise_tv_chambolle, needs="skimage"),
    Case("skimage.block_reduce", _block_reduce, needs="skimage", tolerance=FLOAT32_SUM),
    Case("mpl.rgb_to_hsv", _rgb_to_hsv, needs="matplotlib"),
    Case("mpl.Normalize", _normalize, needs="matplotlib"),
    Case("mpl.colormap", _colormap, needs="matplotlib"),
    Case("mpl.blend_soft_light", _blend_soft_light, needs="matplotlib"),
)
