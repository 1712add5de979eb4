"""What a case is."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

from benchmarks.checks import Tolerance

# The absolute parts are for results near zero, where the terms have cancelled.
FLOAT64_SUM = Tolerance(1e-13, 1e-12)
FLOAT32_SUM = Tolerance(2e-6, 1e-12)
INEXACT_RESULT = Tolerance(1e-5, 1e-4)

Call = partial[Any]
"""A function with its arguments."""


class Case(NamedTuple):
    """One call to time."""

    name: str
    build: Callable[[], Call]
    """Imports the library and makes the arguments, new and the same each time."""
    needs: str = "numpy"
    """The package without which the case is skipped."""
    tolerance: Tolerance | None = None
    """Only for a floating-point sum or a thin matrix product, whose terms may be reordered."""
    follows: str = ""
    """The public report that it follows, as ``repo#number``."""

    @property
    def group(self) -> str:
        """The first part of its name."""
        return self.name.partition(".")[0]

    @property
    def is_available(self) -> bool:
        """Whether its library is installed."""
        return find_spec(self.needs) is not None
