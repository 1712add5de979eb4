"""Mask a photograph, transpose it to CHW and normalise it, with NumPy and with lazytensor."""

import argparse
import sys
import timeit

import numpy as np
import skimage.data
from PIL import Image

import lazytensor as lt

MEAN = np.array([0.485, 0.456, 0.406], np.float32).reshape(3, 1, 1)
STD = np.array([0.229, 0.224, 0.225], np.float32).reshape(3, 1, 1)


def prepare(photo, mask):
    """Ordinary NumPy code, which `lt.fuse` takes as it is."""
    planes = np.transpose(np.asarray(photo, np.float32), (2, 0, 1)) / 255
    return (planes * mask - MEAN) / STD


def vignette(height, width):
    """A float32 mask that fades from 1 at the centre to 0 at the corners."""
    y = np.linspace(-1, 1, height, dtype=np.float32)[:, None]
    x = np.linspace(-1, 1, width, dtype=np.float32)
    return 1 - (x * x + y * y) / 2


def read_photo(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


def best_milliseconds(job):
    return 1000 * min(timeit.repeat(job, number=1, repeat=15))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", help="an image file; default: one from scikit-image")
    path = parser.parse_args().photo
    try:
        photo = read_photo(path) if path else skimage.data.retina()
    except OSError as error:
        parser.error(f"cannot read {path} as an image: {error}")
    height, width, _ = photo.shape
    mask = vignette(height, width)
    fused = lt.fuse(prepare)

    def with_numpy():
        return np.ascontiguousarray(prepare(photo, mask))

    def with_lazytensor():
        return fused(photo, mask)

    name = path or "scikit-image's photograph of a retina"
    print(f"{name}: {width} x {height}")
    print("uint8 HWC to float32 CHW: (photo / 255 * mask - mean) / std\n")
    if with_lazytensor().tobytes() != with_numpy().tobytes():
        sys.exit("The result differs from NumPy's. Please report this.")
    with lt.profile() as report:
        with_lazytensor()
    print(report, end="\n\n")
    print("The result has NumPy's bits.")

    numpy_ms, lazy_ms = best_milliseconds(with_numpy), best_milliseconds(with_lazytensor)
    print(f"NumPy      {numpy_ms:8.2f} ms")
    print(f"lazytensor {lazy_ms:8.2f} ms  ({numpy_ms / lazy_ms:.1f} times NumPy's speed)")


if __name__ == "__main__":
    main()
