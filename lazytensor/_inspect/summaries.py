"""Short words for passes, sizes and times, which plans and profiles share."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lazytensor._native.plan.describe import Pass


def steps_of(one: "Pass") -> str:
    return steps_in([region.operations for region in one.regions])


def steps_in(regions: Iterable[list[str]]) -> str:
    """In order of first use, as in "cast, 2 add". Empty for a pass that only moves data."""
    counts: Counter[str] = Counter()
    for operations in regions:
        counts |= Counter(operations)
    return ", ".join(name if n == 1 else f"{n} {name}" for name, n in counts.items())


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3].rstrip(", ") + "..."


def size_text(size: float) -> str:
    for unit, scale in [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)]:
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size:.0f} B"


def time_text(seconds: float) -> str:
    return f"{1000 * seconds:,.2f} ms"
