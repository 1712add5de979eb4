"""Comparison by turns.

On a shared machine the memory bandwidth can double from one minute to the next, so times are
compared only with those taken a moment apart.
"""

from collections.abc import Callable, Mapping, Sequence
from statistics import median

TURNS = 5

Turn = Callable[[], float]
"""Times a contender briefly, and returns its seconds per call."""


def take_turns(contenders: Mapping[str, Turn], turns: int) -> dict[str, list[float]]:
    """Run the contenders in rotation, and return each one's seconds in each turn."""
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(turns):
        for name, turn in contenders.items():
            seconds[name].append(turn())
    return seconds


def median_ratio(top: Sequence[float], bottom: Sequence[float]) -> float:
    """Return the median over the turns of one contender's time divided by another's."""
    return median(a / b for a, b in zip(top, bottom, strict=True))
