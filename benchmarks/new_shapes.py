"""Time normalising crops whose offsets or shapes are new, as multiples of a repeat's speed."""

import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, product, repeat
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

import lazytensor as lt
from benchmarks import system
from benchmarks.cases import MEAN, STD, Array, random_array
from benchmarks.checks import check
from benchmarks.display import MICROSECOND, figure, markdown_table, median_time, paragraphs
from benchmarks.timing import time_calls
from benchmarks.turns import Turn, median_ratio, take_turns

_SIDE = 224
# Small enough to stay in cache, so that a new offset does not also mean colder pixels.
_IMAGE_SIDE = 384
_NEARBY_SIDES = range(_SIDE - 32, _SIDE + 33)
_STACK = 32
# Turns are counted in calls and not in seconds, since each call uses up something new.
_BATCHES_PER_TURN, _CROPS_PER_BATCH = 4, 32
_MOST_TURNS = (len(_NEARBY_SIDES) ** 2 - 2) // (_BATCHES_PER_TURN * _CROPS_PER_BATCH)


class Crop(NamedTuple):
    top: int = 16
    left: int = 16
    height: int = _SIDE
    width: int = _SIDE


Call = Sequence[Crop]
"""The crops of one call: one alone, or several to be stacked."""


def make_image() -> Array:
    """Return the uint8 HWC image."""
    return random_array(np.random.default_rng(0), (_IMAGE_SIDE, _IMAGE_SIDE, 3), "u1")


def normalise(image: Any, crops: Call) -> Array:
    """Return the crops of an ndarray or a tensor as normalised float32 CHW."""
    planes = [
        (image[y : y + h, x : x + w].transpose(2, 0, 1).astype(np.float32) / 255 - MEAN) / STD
        for y, x, h, w in crops
    ]
    batch = np.stack(planes) if len(planes) > 1 else planes[0]
    return batch.materialize() if isinstance(batch, lt.LazyTensor) else np.ascontiguousarray(batch)


def _others(make: Callable[[int, int], Crop], values: range) -> Iterator[Crop]:
    """Yield each crop made from a pair of `values` once, shuffled, but for the repeated one."""
    crops = [crop for pair in product(values, repeat=2) if (crop := make(*pair)) != Crop()]
    return (crops[index] for index in np.random.default_rng(0).permutation(len(crops)))


def scenarios() -> tuple[dict[str, Iterator[Call]], ...]:
    """Return the calls to make with one crop, and with a stack. The repeat is first in each."""
    offsets = _others(Crop, range(_IMAGE_SIDE - _SIDE + 1))
    shapes = _others(lambda height, width: Crop(height=height, width=width), _NEARBY_SIDES)
    stacks = iter(lambda: list(islice(offsets, _STACK)), [])
    return (
        {
            "a repeat": repeat([Crop()]),
            "a new offset": ([crop] for crop in offsets),
            "a new shape": ([crop] for crop in shapes),
        },
        {f"the same {_STACK} crops": repeat(next(stacks)), f"{_STACK} new offsets": stacks},
    )


def _turn(image: Any, calls: Iterator[Call], crops_per_call: int) -> float:
    """Return the seconds per call, scaled by area to crops of the standard size."""
    samples = []
    for _ in range(_BATCHES_PER_TURN):
        batch = list(islice(calls, _CROPS_PER_BATCH // crops_per_call))
        start = perf_counter()
        for crops in batch:
            normalise(image, crops)
        seconds = perf_counter() - start
        pixels = sum(crop.height * crop.width for crops in batch for crop in crops)
        samples.append(seconds / pixels * crops_per_call * _SIDE**2)
    return min(samples)


def _contenders(image: Array, scenario: dict[str, Iterator[Call]]) -> dict[str, Turn]:
    """Check one call of each kind, and return their turns, with NumPy's for scale."""
    tensor = lt.asarray(image)
    contenders: dict[str, Turn] = {}
    for label, calls in scenario.items():
        crops = next(calls)
        check(normalise(tensor, crops), normalise(image, crops))
        contenders[label] = partial(_turn, tensor, calls, len(crops))
    repeated = next(next(iter(scenario.values())))
    return contenders | {"NumPy": partial(_turn, image, repeat(repeated), len(repeated))}


def first_call() -> float:
    """Return the seconds for one crop, in a process that has only imported lazytensor."""
    image = make_image()
    return time_calls(lambda: normalise(lt.asarray(image), [Crop()]))


def _fresh_process_turn() -> float:
    code = "from benchmarks.new_shapes import first_call; print(first_call())"
    return float(subprocess.check_output([sys.executable, "-c", code], cwd=system.ROOT))


def _table(title: str, seconds: dict[str, list[float]]) -> str:
    repeated = next(iter(seconds.values()))
    rows = (
        [label, median_time(times, MICROSECOND), figure(median_ratio(repeated, times))]
        for label, times in seconds.items()
    )
    return markdown_table([title, "µs", "x the repeat's speed"], rows)


def main() -> None:
    """Run the command."""
    parser = system.parser("benchmarks.new_shapes", __doc__)
    args = parser.parse_args()
    if args.turns > _MOST_TURNS:
        parser.error(f"there are new shapes for only {_MOST_TURNS} turns, got {args.turns}")
    system.enter(args.threads, args.allocator)
    single, stacked = (_contenders(make_image(), scenario) for scenario in scenarios())
    single["the first call in a process"] = _fresh_process_turn
    print(
        paragraphs(
            f"{system.describe(args.threads, args.allocator)}.",
            _table(f"one crop, per {_SIDE} x {_SIDE} pixels", take_turns(single, args.turns)),
            _table("a stack", take_turns(stacked, args.turns)),
        )
    )


if __name__ == "__main__":
    main()
