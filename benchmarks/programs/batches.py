"""Programs that collate samples into a batch, as a data loader does."""

import numpy as np

from benchmarks.cases import Array
from benchmarks.programs.images import MEAN, STD, normalise
from benchmarks.programs.program import (
    F32,
    Inputs,
    Program,
    image,
    pixels,
)


def crop_and_stack(pictures: Array) -> Array:
    """Normalise the same window of each picture, and stack them."""
    return np.stack([normalise(p[16:240, 16:240]) for p in pictures])


def crop_flip_collate(draws: Array, *pictures: Array) -> Array:
    """Crop and mirror each picture as its row of `draws` says, normalise, and stack."""
    samples = []
    for (y, x, flip), picture in zip(draws.tolist(), pictures):  # noqa: B905
        crop = picture[y : y + 224, x : x + 224]
        crop = crop[:, ::-1] if flip else crop
        planes = crop.transpose(2, 0, 1).astype(F32) / 255
        samples.append((planes - MEAN[:, None, None]) / STD[:, None, None])
    return np.stack(samples)


def token_collate(*rows: Array) -> Array:
    """Pad rows of tokens with zeros to the longest, and stack them."""
    longest = max(len(row) for row in rows)
    return np.stack([np.pad(row, (0, longest - len(row))) for row in rows])


def _make_crops(seed: int) -> Inputs:
    rng = np.random.default_rng(seed)
    draws = [(rng.integers(33), rng.integers(33), rng.integers(2)) for _ in range(32)]
    return (np.array(draws), *(pixels(seed + i, 256, 256, 3) for i in range(32)))


def _make_tokens(seed: int) -> Inputs:
    rng = np.random.default_rng(seed)
    return tuple(rng.integers(1, 32000, int(n)) for n in rng.integers(20, 512, 32))


PROGRAMS = (
    Program("crop_and_stack", image(32, 256, 256, 3), crop_and_stack),
    Program("crop_flip_collate", _make_crops, crop_flip_collate, varying=True),
    Program("token_collate", _make_tokens, token_collate, varying=True),
)
