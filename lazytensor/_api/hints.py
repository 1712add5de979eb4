"""The types that recur in the namespace's signatures."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

Axes: TypeAlias = int | Sequence[int] | None
Device: TypeAlias = Literal["cpu"] | None
Shape: TypeAlias = int | Sequence[int]
