"""Ends a region's program in a reduction."""

import math

import numpy as np

from lazytensor._plan.graph import Graph
from lazytensor._plan.instructions import Instruction, type_name
from lazytensor._plan.lower import Lowering
from lazytensor._plan.schedule import Reduction


def lower_reduction(
    graph: Graph, instructions: tuple[Instruction, ...], lowering: Lowering
) -> tuple[tuple[Instruction, ...], Reduction]:
    shape, total, operation, *_ = graph.nodes[graph.root.node]
    assert operation is not None
    event, result_bytes = lowering.event(operation), math.prod(shape) * total.itemsize
    term = total
    if operation.name == "add" and (total.itemsize == 8 or total == "f4") and total.kind != "c":
        small = _small_integers(instructions)
        if small is not None:
            instructions = instructions[: small + 1]
            term = np.dtype("u1") if instructions[-1].dtype == "?" else instructions[-1].dtype
    instructions = lowering.finish(lowering.cast(lowering.resume(instructions), term, event))
    parts = 2 if total.kind == "c" else 1
    if parts == 2:
        term = total = np.dtype(total.char.lower())
    types = type_name(term), type_name(total)
    return instructions, Reduction(operation.name, *types, parts, event, result_bytes)


def _small_integers(instructions: tuple[Instruction, ...]) -> int | None:
    """The 8- or 16-bit integers that the last value holds unchanged, which are cheaper to sum."""
    found, value = None, len(instructions) - 1
    while True:
        name, dtype, args, *_ = instructions[value]
        if dtype.kind in "biu" and dtype.itemsize <= 2 and dtype.isnative:
            found = value
        is_widening = name in ("widen", "to_f4", "to_f8") and args[0] == value - 1
        if not is_widening:
            return found
        value -= 1
