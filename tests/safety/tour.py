"""Runs each family of kernels against NumPy. Usage: python -m tests.safety.tour EXPECTED_ISA."""

import sys

import numpy as np

import lazytensor as lt

JOBS = [
    lambda x: x.transpose(2, 0, 1),
    lambda x: x.transpose(1, 0, 2)[::-1],
    lambda x: x[..., 0].T,
    lambda x: (x.transpose(2, 0, 1).astype(np.float32) / 255 - 0.5) / 0.25,
    lambda x: np.where(x > 9, x, x[::-1]),
    lambda x: np.sqrt(x.astype(np.float16)) * 3,
    lambda x: np.pad(x, 2),
    lambda x: x.max(axis=0),
    lambda x: x.astype(np.int64).sum(axis=(0, 1)),
]


def main(expected_isa):
    image = np.random.default_rng(0).integers(0, 200, (301, 403, 3))
    for dtype in ["u1", "i2", "f4", "f8"]:
        array = image.astype(dtype)
        for job in JOBS:
            result = job(lt.asarray(array))
            assert lt.explain(result).isa == expected_isa
            np.testing.assert_array_equal(result.materialize(), job(array), strict=True)
    pixels = image.astype(np.uint8)
    product = lt.pixelwise_multiply(pixels, pixels[::-1], scale=1 / 255)
    np.testing.assert_array_equal(product.materialize(), (image * image[::-1] + 127) // 255)
    print(f"the package is right on {expected_isa}")


if __name__ == "__main__":
    main(sys.argv[1])
