"""Arranges instructions into stages, and decides which values leave the registers.

A chain works like a one-accumulator machine: each step combines the block in the registers with
one operand in memory. Slots number the sources, then the output, then the temporaries.
"""

from typing import Any, NamedTuple

from lazytensor._graph.operations import DType
from lazytensor._plan.instructions import Instruction, type_name
from lazytensor._plan.scratch import BLOCK_BYTES, Scratch

_SWAPPED = {
    "subtract": "rsubtract",
    "divide": "rdivide",
    "less": "greater",
    "greater": "less",
    "less_equal": "greater_equal",
    "greater_equal": "less_equal",
}
_ONE_SIDED = {"where", "at_least", "at_most"}
_CHUNK_BYTES = 4096


class Step(NamedTuple):
    name: str
    type: str
    first: tuple[int, int] | None = None  # A slot, and its bytes per element (0 for one block).
    second: tuple[int, int] | None = None
    params: tuple[int, int] = (0, 0)


class Chain(NamedTuple):
    width: int
    steps: list[Step]


class Call(NamedTuple):
    name: str
    detail: Any
    args: list[tuple[int, int, int]]  # A slot, its stride, and the bytes in an element.
    event: int


class Code(NamedTuple):
    stages: list[Chain | Call]
    scales: list[int]
    sizes: list[int]
    buffers: list[int]
    spare: int
    chunk: int
    watched: int


def generate(
    instructions: tuple[Instruction, ...], splats: list[bool], watched: int, scratch: Scratch
) -> Code:
    """`splats` marks the sources that have one value for a whole row."""
    groups: list[list[int]] = []
    for value in range(len(splats), len(instructions)):
        if groups and instructions[value].loop is instructions[value - 1].loop is None:
            groups[-1].append(value)
        else:
            groups.append([value])
    widest = max(instruction.dtype.itemsize for instruction in instructions)
    coder = _Coder(instructions, splats, _CHUNK_BYTES // widest, scratch)
    stages = [coder.stage(group) for group in groups]
    flags_slot = len(coder.buffers)
    for stage in stages:
        if isinstance(stage, Chain):
            stage.steps[:] = [
                step._replace(first=(flags_slot, 0)) if step.name == "note_flags" else step
                for step in stage.steps
            ]
    spare = scratch.take((flags_slot + 1) * (BLOCK_BYTES + 8))
    chunk = coder.chunk if coder.has_chunks else 1 << 62
    return Code(stages, coder.scales, coder.sizes, coder.buffers, spare, chunk, watched)


class _Coder:
    def __init__(
        self,
        instructions: tuple[Instruction, ...],
        splats: list[bool],
        chunk: int,
        scratch: Scratch,
    ) -> None:
        self._instructions, self._scratch, self.chunk = instructions, scratch, chunk
        ends = [*instructions[: len(splats)], instructions[-1]]
        self.sizes = [instruction.dtype.itemsize for instruction in ends]
        self.scales = [
            0 if s else size for s, size in zip([*splats, False], self.sizes, strict=True)
        ]
        self.buffers = [0 if scale else scratch.take(BLOCK_BYTES) for scale in self.scales]
        self._places = {value: (value, self.scales[value]) for value in range(len(splats))}
        self._places[len(instructions) - 1] = (len(splats), self.sizes[-1])
        self._uses: list[list[int]] = [[] for _ in instructions]
        for value, instruction in enumerate(instructions):
            for arg in instruction.args:
                self._uses[arg].append(value)
        self.has_chunks = False  # Without any, a row can run in one piece.
        self._free_chunks: list[int] = []
        self._live_chunks: dict[int, int] = {}

    def stage(self, group: list[int]) -> Chain | Call:
        stage = self._call(group[0]) if self._instructions[group[0]].loop else self._chain(group)
        # Chunks are freed only now: a chain runs its last block twice, and loops dislike overlap.
        for slot, last_use in list(self._live_chunks.items()):
            if last_use <= group[-1]:
                self._free_chunks.append(slot)
                del self._live_chunks[slot]
        return stage

    def _new_slot(self, size: int) -> int:
        self.buffers.append(self._scratch.take(size))
        return len(self.buffers) - 1

    def _new_chunk(self, dtype: DType, last_use: int) -> tuple[int, int]:
        slot = self._free_chunks.pop() if self._free_chunks else self._new_slot(2 * _CHUNK_BYTES)
        self._live_chunks[slot], self.has_chunks = last_use, True
        return slot, dtype.itemsize

    def _call(self, value: int) -> Call:
        name, dtype, args, event, (output, scalars), loop = self._instructions[value]
        if value not in self._places:
            self._places[value] = self._new_chunk(dtype, self._uses[value][-1])
        outputs = loop[1][len(args) :] if name == "ufunc" else [dtype]
        places = [self._places[arg] for arg in args] + [
            self._places[value] if index == output else self._new_chunk(unused, value)
            for index, unused in enumerate(outputs)
        ]
        dtypes = (
            loop[1] if name == "ufunc" else [self._instructions[a].dtype for a in args] + outputs
        )
        described = [
            (slot, 0 if scalars >> index & 1 else stride, dtypes[index].itemsize)
            for index, (slot, stride) in enumerate(places)
        ]
        return Call(name, loop, described, event)

    def _chain(self, group: list[int]) -> Chain:
        steps: list[Step] = []
        held, width = -1, 1
        for value in group:
            name, dtype, args, event, params, _ = self._instructions[value]
            if self._swaps(value, held):
                name, args = _SWAPPED.get(name, name), args[::-1]
            if args[0] != held:
                steps.append(Step("load", self._bits(args[0]), self._places[args[0]]))
            source = self._instructions[args[-1]].dtype
            width = max(width, source.itemsize, dtype.itemsize)
            if name != "reinterpret":
                first, second, *_ = [*map(self._places.__getitem__, args[1:]), None, None]
                steps.append(Step(name, type_name(source), first, second, params))
            _merge_widening_load(steps)
            if "f" in (source.kind, dtype.kind):
                steps.append(Step("note_flags", "u1", params=(event, 0)))
            held = value
            if value == group[-1] or not self._stays_in_registers(value):
                is_last = value == group[-1]
                place = self._place(value, group[-1])
                steps.append(Step("finish" if is_last else "store", self._bits(value), place))
        return Chain(width, steps)

    def _bits(self, value: int) -> str:
        return f"u{self._instructions[value].dtype.itemsize}"

    def _swaps(self, value: int, held: int) -> bool:
        name, _, args, *_ = self._instructions[value]
        return len(args) == 2 and args[1] == held != args[0] and name not in _ONE_SIDED

    def _stays_in_registers(self, value: int) -> bool:
        if self._uses[value] != [value + 1]:
            return False
        return self._instructions[value + 1].args[0] == value or self._swaps(value + 1, value)

    def _place(self, value: int, chain_end: int) -> tuple[int, int]:
        if value not in self._places:
            last_use = self._uses[value][-1]
            self._places[value] = (
                self._new_chunk(self._instructions[value].dtype, last_use)
                if last_use > chain_end
                else (self._new_slot(BLOCK_BYTES), 0)
            )
        return self._places[value]


def _merge_widening_load(steps: list[Step]) -> None:
    """Two steps make one only if they extend alike: int8 seen as uint16 has lost its sign."""
    for length in (3, 2):
        tail = steps[-length:]
        if [step.name for step in tail] == ["load", "widen", "widen"][:length] and (
            tail[-1].type == f"{tail[1].type[0]}2" or (tail[1].type, tail[-1].type) == ("u1", "i2")
        ):
            steps[-length:] = [Step("load_as_i4", tail[1].type, tail[0].first)]
            return
