"""Programs that decode, resize and normalise one picture."""

import numpy as np

from benchmarks.cases import Array
from benchmarks.checks import OFF_BY_ONE
from benchmarks.programs.program import F32, Inputs, Program, image, pixels

MEAN = np.array([0.485, 0.456, 0.406], F32)
STD = np.array([0.229, 0.224, 0.225], F32)
GAMMA = ((np.arange(256) / 255) ** (1 / 2.2) * 255).astype(np.uint8)


def letterbox(frame: Array) -> Array:
    """Pad a BGR frame to 640 x 640 with grey, and give it as an RGB NCHW batch in [0, 1]."""
    rows, cols = 640 - frame.shape[0], 640 - frame.shape[1]
    border = ((rows // 2, rows - rows // 2), (cols // 2, cols - cols // 2), (0, 0))
    batch = np.stack([np.pad(frame, border, constant_values=114)])
    batch = np.ascontiguousarray(batch[..., ::-1].transpose(0, 3, 1, 2))
    batch = batch.astype(F32)
    batch /= 255
    return batch


def normalise(picture: Array) -> Array:
    """Scale to [0, 1] in float64, standardise in float32, and go from HWC to CHW."""
    scaled = (picture.astype(np.float64) * (1 / 255)).astype(F32)
    return ((scaled - MEAN) / STD).transpose(2, 0, 1)


def patchify(picture: Array) -> Array:
    """Make two frames of one picture, and flatten them to 14 x 14 patches in blocks of four."""
    frames = np.tile(normalise(picture)[None], (2, 1, 1, 1))
    gh, gw = frames.shape[2] // 14, frames.shape[3] // 14
    cut = frames.reshape(1, 2, 3, gh // 2, 2, 14, gw // 2, 2, 14)
    return cut.transpose(0, 3, 6, 4, 7, 2, 1, 5, 8).reshape(gh * gw, 3 * 2 * 14 * 14)


def normalise_in_place(picture: Array) -> Array:
    """Standardise with augmented assignments, and go from HWC to CHW."""
    out = picture.astype(F32)
    out -= MEAN * 255
    out *= 1 / (STD * 255)
    return out.transpose(2, 0, 1)


def yuv_to_rgb(y: Array, u: Array, v: Array) -> Array:
    """Convert full-size planes of limited-range BT.601 to packed RGB."""
    y, u, v = (y.astype(F32) - 16) * 1.164, u.astype(F32) - 128, v.astype(F32) - 128
    rgb = np.stack([y + 1.596 * v, y - 0.392 * u - 0.813 * v, y + 2.017 * u], axis=-1)
    return np.clip(rgb, 0, 255).astype(np.uint8)


def nv12_to_rgb(frame: Array) -> Array:
    """Decode a frame whose half-size, interleaved chroma lies below its luma."""
    h = frame.shape[0] * 2 // 3
    u, v = (frame[h:, k::2].repeat(2, 0).repeat(2, 1) for k in (0, 1))
    return yuv_to_rgb(frame[:h], u, v)


def taps(old: int, new: int) -> tuple[Array, Array]:
    """Return the first source index of each resized position, and the next one's weight."""
    centre = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
    first = np.minimum(centre.astype(int), old - 2)
    return first, (centre - first).astype(F32)


def resize_bilinear(picture: Array) -> Array:
    """Resize to 360 x 640 by gathering the four neighbours of each pixel."""
    (y, fy), (x, fx) = taps(picture.shape[0], 360), taps(picture.shape[1], 640)
    y, fy, fx = y[:, None], fy[:, None, None], fx[:, None]
    source = picture.astype(F32)
    upper = source[y, x] * (1 - fx) + source[y, x + 1] * fx
    lower = source[y + 1, x] * (1 - fx) + source[y + 1, x + 1] * fx
    return np.rint(upper * (1 - fy) + lower * fy).astype(np.uint8)


def gamma_table(picture: Array) -> Array:
    """Look each byte up in a table."""
    return np.take(GAMMA, picture)


def to_grey(picture: Array) -> Array:
    """Weigh the channels with a dot product."""
    return np.dot(picture[..., :3], np.array([0.299, 0.587, 0.114], F32)).astype(np.uint8)


def tile_image(picture: Array) -> Array:
    """Mirror the edges, and cut a float NCHW batch of tiles that overlap by 32 pixels."""
    wide = np.pad(picture, ((16, 16), (16, 16), (0, 0)), mode="reflect")
    ys, xs = (range(0, n - 255, 224) for n in wide.shape[:2])
    tiles = np.stack([wide[y : y + 256, x : x + 256] for y in ys for x in xs])
    return tiles.transpose(0, 3, 1, 2).astype(F32) / 255


def _make_any_photo(seed: int) -> Inputs:
    rng = np.random.default_rng(seed)
    return (pixels(seed, int(rng.integers(300, 500)), int(rng.integers(400, 640)), 3),)


PROGRAMS = (
    Program("letterbox", image(360, 640, 3), letterbox),
    Program("normalise_any_size", _make_any_photo, normalise, varying=True),
    Program("patchify", image(728, 1288, 3), patchify),
    Program("normalise_in_place", image(512, 512, 3), normalise_in_place),
    Program("nv12_to_rgb", image(1620, 1920), nv12_to_rgb),
    Program("resize_bilinear", image(1080, 1920, 3), resize_bilinear),
    Program("gamma_table", image(1080, 1920, 3), gamma_table),
    Program("to_grey", image(1080, 1920, 3), to_grey, tolerance=OFF_BY_ONE),
    Program("tile_image", image(2016, 2016, 3), tile_image),
)
