"""The values of a fused program."""

from typing import Any, NamedTuple

from lazytensor._graph.operations import DType


class Instruction(NamedTuple):
    """One value of a fused program. Its arguments are earlier values, the sources coming first."""

    name: str
    dtype: DType
    args: tuple[int, ...] = ()
    event: int = 0  # Whom its floating-point flags are credited to; 0 for nobody.
    params: tuple[int, int] = (0, 0)  # For a ufunc: its output, and the inputs with stride 0.
    loop: Any = None  # What the engine needs to find the loop, if this is not a register step.


def type_name(dtype: DType) -> str:
    """A dtype as the kernels spell it."""
    return f"{dtype.kind}{dtype.itemsize}"
