from typing import type_check_only

from lazytensor._hints import DType, Ints
from lazytensor._native.graph.nodes import Storage
from lazytensor._native.plan.structure import Plan

@type_check_only
class Operand:
    storage: Storage
    dtype: DType
    strides: Ints
    offset: int
    arranged_strides: Ints

@type_check_only
class Region:
    shape: Ints
    roots: list[tuple[Ints, int]]  # For each of its first sinks: strides and offset in the value.
    sources: list[Operand]
    sinks: list[Operand]
    arranged_shape: Ints  # The fastest axis first, as in `tile` and `arranged_strides`.
    tile: Ints
    tasks: int
    phases: int
    scratch_bytes: int
    kernels: list[str]
    operations: list[str]
    in_registers: list[str]
    in_loops: list[str]

@type_check_only
class Pass:
    regions: list[Region]
    threads: int
    bytes_moved: int
    is_in_place: bool

def passes_of(plan: Plan, most: int = ...) -> list[Pass]: ...
