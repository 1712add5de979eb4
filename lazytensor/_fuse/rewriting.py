"""Makes the gated copy of a code object.

After the instructions that set the frame up, the copy has each loop as it was, and then the whole
body with gates. A loop that meets no large array jumps from its head to its plain copy, whose ways
out lead back to the gated body. The plain loops come first because `FOR_ITER` can only leave
forwards.
"""

import dis
import inspect
import sys
from collections.abc import Callable, Sequence
from types import CodeType
from typing import Any, NamedTuple

from lazytensor._fuse import operators
from lazytensor._fuse.opcodes import TREATMENTS, Treatment, is_known_python
from lazytensor._native.front import calls, gates, managers, subscripts
from lazytensor._native.front.assembly import (
    NULL_IS_ON_TOP,
    Assembler,
    Instruction,
    disassemble,
    first_resume,
)
from lazytensor._native.front.following import Code

_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
# `warnings` changes the filters that waiting steps were recorded under. The others count
# references or frames, or have much code and few steps to fuse.
_NOT_FOLLOWED = frozenset({
    "_frozen_importlib", "_frozen_importlib_external", "_py_warnings", "_pytest", "asyncio",
    "dask", "importlib", "inspect", "jax", "lazytensor", "logging", "numba", "pandas", "pytest",
    "threading", "torch", "traceback", "warnings",
})  # fmt: skip
_MOST_INSTRUCTIONS = 1 << 16

_HAS_TO_BOOL = "TO_BOOL" in dis.opmap
_HAS_LOOP_INDEX = sys.version_info >= (3, 15)  # Above the iterator, which may then be a sequence.
_JUMP_IF_FALSE = "POP_JUMP_IF_FALSE" if sys.version_info >= (3, 12) else "POP_JUMP_FORWARD_IF_FALSE"
_LOAD_CELL = "LOAD_FAST" if sys.version_info >= (3, 13) else "LOAD_CLOSURE"
_COMPARISON_SHIFT = {(3, 11): 0, (3, 12): 4}.get(sys.version_info[:2], 5)
_GIVES_BOOL = 16  # In the argument of `COMPARE_OP`, where there is a `TO_BOOL`.
_POSITIVE, _PLAIN_INTRINSICS = 5, (3, 4, 6)  # The last three wrap or convert what they are given.
_OF_PLAIN_WITH = (0, 1)  # As arguments of `LOAD_SPECIAL`.
_UNARY = {"UNARY_NEGATIVE": "neg", "UNARY_POSITIVE": "pos", "UNARY_INVERT": "invert"}
_BARRIERS = {
    name: gates.barrier_for(f"the instruction {name} may run anything")
    for name, treatment in TREATMENTS.items()
    if treatment in (Treatment.BARRIER, Treatment.INTRINSIC)
} | {"SEND": gates.barrier_for("an `await` or a `yield from` lets other code run")}


def standing_of(code: CodeType, module: object) -> tuple[bool, bool, bool, bool]:
    """Whether it is followed, is NumPy's or Python's, is lazytensor's, and names Fortran order."""
    package = module.partition(".")[0] if isinstance(module, str) else ""
    is_test = isinstance(module, str) and "test" in module.rpartition(".")[2]
    is_library = (package == "numpy" or package in sys.stdlib_module_names) and not is_test
    names_fortran = "asfortranarray" in code.co_names or any(
        type(constant) is str and constant == "F" for constant in code.co_consts
    )
    is_followed = is_known_python() and package not in _NOT_FOLLOWED
    return is_followed, is_library, package == "lazytensor", names_fortran


def rewrite(code: CodeType, record: Code) -> CodeType | None:
    """None for code that has an instruction which is not in the table, or far too many."""
    instructions = disassemble(code)
    if len(instructions) > _MOST_INSTRUCTIONS:
        return None
    if any(one.name not in TREATMENTS for one in instructions):
        return None
    return _Rewriter(code, instructions, record).run()


def as_entry(gated: CodeType) -> CodeType:
    """A generator or a coroutine outlives its call, and so puts its own results in C order."""
    if not gated.co_flags & _SUSPENDS:
        return gated
    constants = [gates.leaving_in_c_order if c is gates.leaving else c for c in gated.co_consts]
    return gated.replace(co_consts=tuple(constants))


class _Loop(NamedTuple):
    head: int
    last: int
    labels: int  # What to add to an instruction's number for its label in the plain copy.


class _Rewriter:
    """An instruction's label in the gated body is its number."""

    def __init__(self, code: CodeType, instructions: list[Instruction], record: Code) -> None:
        self.code, self.instructions, self.record = code, instructions, record
        self.out = Assembler(code)
        self.suspends = bool(code.co_flags & _SUSPENDS)
        self.next_label = len(instructions)
        self.last_resort = self.new_labels(1) if self.suspends else -1
        self.widest_call = 0

    def new_labels(self, count: int) -> int:
        self.next_label += count
        return self.next_label - count

    def run(self) -> CodeType:
        out, instructions = self.out, self.instructions
        body = first_resume(instructions) + 1
        loops = {loop.head: loop for loop in self.find_loops()}
        for number, one in enumerate(instructions[:body]):
            out.stand_for(one, number, one.handler)
            out.copy(one)
        if loops:
            out.emit("JUMP_FORWARD", label=body)
        for loop in loops.values():
            self.copy_loop(loop)
        for number in range(body, len(instructions)):
            one = instructions[number]
            out.stand_for(one, number, one.handler if one.handler >= 0 else self.last_resort)
            if number in loops:
                self.offer_plain_copy(loops[number])
            if one.depth < 0:
                out.copy(one, one.target)  # Nothing leads to it.
            else:
                _EMITTERS[one.name](self, one, number)
        if self.suspends:
            self.add_last_resort()
        gated = out.assemble(self.widest_call + 8, self.record)
        if loops:
            first = next(iter(loops.values()))
            start = out.offset_of(first.head + first.labels)
            self.record.note_plain_loops(start, out.offset_of(body))
        return gated

    def find_loops(self) -> list[_Loop]:
        lasts = {
            one.target: number
            for number, one in enumerate(self.instructions)
            if 0 <= one.target <= number and one.depth >= 0 and not one.is_exceptional
        }
        return [
            _Loop(head, last, self.new_labels(last - head + 1) - head)
            for head, last in lasts.items()
            if self.may_drop_gates(head, last)
        ]

    def may_drop_gates(self, head: int, last: int) -> bool:
        """Not if a call could begin in one copy and end in the other, as around an `await`."""
        inside, nulls = self.instructions[head : last + 1], self.instructions[head].nulls
        if any(one.name in ("SEND", "END_ASYNC_FOR") for one in inside):
            return False
        exits = {one.target for one in inside if one.target >= 0 and one.depth >= 0}
        return all(head <= at <= last or self.instructions[at].nulls == nulls for at in exits)

    def copy_loop(self, loop: _Loop) -> None:
        def label_of(number: int) -> int:
            return number + loop.labels if loop.head <= number <= loop.last else number

        for number in range(loop.head, loop.last + 1):
            one = self.instructions[number]
            handler = label_of(one.handler) if one.handler >= 0 else self.last_resort
            self.out.stand_for(one, number + loop.labels, handler)
            self.out.copy(one, label_of(one.target))
        if self.instructions[loop.last].name != "JUMP_BACKWARD":
            self.out.emit("JUMP_FORWARD", label=loop.last + 1)

    def offer_plain_copy(self, loop: _Loop) -> None:
        stay = self.new_labels(1)
        self.out.load(gates.Loop(self.record))
        if _HAS_TO_BOOL:
            self.out.emit("TO_BOOL")
        self.out.emit(_JUMP_IF_FALSE, label=stay)
        self.out.emit("JUMP_BACKWARD", label=loop.head + loop.labels)
        self.out.mark(stay)

    def add_last_resort(self) -> None:
        """The handler of every exception that leaves a generator, whoever resumed it."""
        self.out.begin_handler(self.last_resort)
        self.show(gates.raising, [1])
        self.out.emit("RERAISE", 1)

    def show(self, gate: operators.Gate, places: Sequence[int], *constants: object) -> None:
        self.widest_call = max(self.widest_call, len(places))
        self.out.ask(gate, places, *constants)
        self.out.emit("POP_TOP")

    def add_null(self) -> None:
        self.out.emit("PUSH_NULL")
        if not NULL_IS_ON_TOP:
            self.out.emit("SWAP", 2)

    # One for each treatment.

    def harmless(self, one: Instruction, number: int) -> None:
        self.out.copy(one, one.target)

    def barrier(self, one: Instruction, number: int) -> None:
        self.show(_BARRIERS[one.name], [], None)
        self.out.copy(one, one.target)

    def load_local(self, one: Instruction, number: int) -> None:
        """Gates count references, so none may be borrowed."""
        self.out.emit(one.name.replace("_BORROW", ""), one.arg)

    def call(self, one: Instruction, number: int) -> None:
        has_names = one.name == "CALL_KW"
        lowest = one.arg + has_names + 2
        places = [place for place in range(lowest, 0, -1) if not _is_set(one.nulls, one, place)]
        if _is_set(one.nulls, one, lowest) and _is_set(one.nulls, one, lowest - 1):
            self.show(managers.calling, [lowest])
        else:
            is_local = _is_set(one.locals, one, lowest) and _is_set(one.locals, one, lowest - 1)
            is_local = is_local and len(places) < lowest
            names = self.code.co_consts[one.keywords] if one.keywords >= 0 else None
            gate = calls.call_on_local if is_local else calls.call
            self.replace_callee(gate, places, *([] if has_names else [names]))
        self.out.copy(one)

    def spread_call(self, one: Instruction, number: int) -> None:
        lowest = 4 if sys.version_info >= (3, 14) else 3 + (one.arg & 1)
        places = [place for place in range(lowest, 0, -1) if not _is_set(one.nulls, one, place)]
        self.replace_callee(calls.spread_call, places)
        self.out.copy(one)

    def replace_callee(self, gate: operators.Gate, places: list[int], *constants: Any) -> None:
        self.widest_call = max(self.widest_call, len(places))
        self.out.ask(gate, places, *constants)
        self.out.replace(places[0])

    def operator(self, one: Instruction, number: int) -> None:
        is_subscript = one.arg == len(operators.ARITHMETIC)
        self.out.apply(subscripts.get_item if is_subscript else operators.ARITHMETIC[one.arg], 2)

    def comparison(self, one: Instruction, number: int) -> None:
        self.out.apply(operators.COMPARISONS[one.arg >> _COMPARISON_SHIFT], 2)
        if _HAS_TO_BOOL and one.arg & _GIVES_BOOL:
            self.show(gates.testing, [1])
            self.out.emit("TO_BOOL")

    def unary(self, one: Instruction, number: int) -> None:
        self.out.apply(operators.UNARY[_UNARY[one.name]], 1)

    def intrinsic(self, one: Instruction, number: int) -> None:
        if one.arg == _POSITIVE:
            self.out.apply(operators.UNARY["pos"], 1)
        else:
            (self.harmless if one.arg in _PLAIN_INTRINSICS else self.barrier)(one, number)

    def get_item(self, one: Instruction, number: int) -> None:
        if one.name == "BINARY_SLICE":
            self.out.emit("BUILD_SLICE", 2)
        self.out.apply(subscripts.get_item, 2)

    def set_item(self, one: Instruction, number: int) -> None:
        if one.name == "STORE_SLICE":
            self.out.emit("BUILD_SLICE", 2)
        is_local = one.name == "STORE_SUBSCR" and _is_set(one.locals, one, 2)
        self.out.apply(subscripts.set_item_of_local if is_local else subscripts.set_item, 3)
        self.out.emit("POP_TOP")

    def get_attribute(self, one: Instruction, number: int) -> None:
        self.out.load(self.code.co_names[one.arg >> (sys.version_info >= (3, 12))])
        self.out.apply(subscripts.attribute, 2)
        if one.is_method_load:
            self.add_null()

    def get_inherited(self, one: Instruction, number: int) -> None:
        self.out.load(self.code.co_names[one.arg >> 2])
        self.out.load(bool(one.arg & 2))
        self.out.apply(subscripts.inherited, 5)
        if one.is_method_load:
            self.add_null()

    def set_attribute(self, one: Instruction, number: int) -> None:
        self.show(subscripts.setting_attribute, [2, 1], self.code.co_names[one.arg])
        self.out.copy(one)

    def store(self, one: Instruction, number: int) -> None:
        self.show(gates.storing, [1])
        self.out.copy(one)

    def store_in_cell(self, one: Instruction, number: int) -> None:
        self.out.emit(_LOAD_CELL, one.arg)
        self.show(gates.storing_in_cell, [2, 1])
        self.out.emit("POP_TOP")
        self.out.copy(one)

    def test(self, one: Instruction, number: int) -> None:
        is_bool = self.instructions[number - 1].name in ("IS_OP", "CONTAINS_OP", "UNARY_NOT")
        if one.name == "TO_BOOL" or not (_HAS_TO_BOOL or (is_bool and not one.is_target)):
            self.show(gates.testing, [1])
        self.out.copy(one, one.target)

    def search(self, one: Instruction, number: int) -> None:
        self.show(gates.searching, [2, 1])
        self.out.copy(one)

    def read(self, one: Instruction, number: int) -> None:
        if places := _places_read(one):
            self.show(gates.reading, places)
        self.out.copy(one)

    def merge(self, one: Instruction, number: int) -> None:
        self.show(gates.merging, [1])
        self.out.copy(one)

    def iterate(self, one: Instruction, number: int) -> None:
        if _HAS_LOOP_INDEX and one.arg:  # It is for a `yield from`.
            self.show(_BARRIERS["SEND"], [], None)
        else:
            self.out.apply(gates.iterable, 1)
        self.out.copy(one)

    def advance(self, one: Instruction, number: int) -> None:
        if _HAS_LOOP_INDEX:
            self.out.ask(gates.advancing, [2])
            self.out.replace(2)
        else:
            self.out.apply(gates.advancing, 1)
        self.out.copy(one, one.target)

    def drain(self, one: Instruction, number: int) -> None:
        self.out.apply(gates.draining, 1)
        self.out.copy(one)

    def manage(self, one: Instruction, number: int) -> None:
        if one.name == "WITH_EXCEPT_START":
            self.show(gates.raising, [1])
        elif one.name == "BEFORE_WITH" or one.arg in _OF_PLAIN_WITH:
            self.out.apply(managers.stand_in, 1)
        else:
            self.show(_BARRIERS["SEND"], [], None)
        self.out.copy(one)

    def leave(self, one: Instruction, number: int) -> None:
        """A function returns to a gate, or to gated code. A generator may be anyone's."""
        passes_on = self.instructions[number - 1].name == "SEND"
        if not self.suspends or passes_on:
            self.out.copy(one)
        elif one.name == "RETURN_CONST":
            self.show(gates.leaving, [], None)
            self.out.copy(one)
        else:
            self.out.apply(gates.leaving, 1)
            self.out.copy(one)


def _is_set(mask: int, one: Instruction, place: int) -> bool:
    """`place` counts from the top of the stack, as 1."""
    return bool(mask >> (one.depth - place) & 1)


def _places_read(one: Instruction) -> Sequence[int]:
    """Those of the values that are hashed or formatted."""
    match one.name:
        case "BUILD_MAP":
            return range(2 * one.arg, 0, -2)
        case "BUILD_SET":
            return range(one.arg, 0, -1)
        case "MAP_ADD":
            return [2]
        case "FORMAT_WITH_SPEC":
            return [2, 1]
        case "FORMAT_VALUE" if one.arg & 4:
            return [2, 1]
    return [1]


_EMITTERS: dict[str, Callable[[_Rewriter, Instruction, int], None]] = {
    name: getattr(_Rewriter, treatment.name.lower()) for name, treatment in TREATMENTS.items()
}
