"""Every instruction is classified, and rewritten code is well formed and behaves as it did."""

import argparse
import asyncio.base_events
import dataclasses
import difflib
import dis
import fractions
import json.decoder
import textwrap
import traceback
import types
import warnings

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._api import functions
from lazytensor._fuse import opcodes, rewriting
from lazytensor._native.front.following import Code

LAST_IN_BLOCK = (
    "JUMP_FORWARD",
    "JUMP_BACKWARD",
    "RETURN_VALUE",
    "RETURN_CONST",
    "RAISE",
    "RERAISE",
)


def test_every_instruction_of_this_python_is_classified():
    names = {name for name, code in dis.opmap.items() if code < 256}
    names = {name for name in names if not name.startswith("INSTRUMENTED_")}
    assert names - opcodes.TREATMENTS.keys() == set()


def test_no_instruction_is_classified_twice():
    assert len(" ".join(opcodes._NAMES.values()).split()) == len(opcodes.TREATMENTS)


def functions_in(code):
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            if constant.co_flags & 1:  # Not a class body.
                yield constant
            yield from functions_in(constant)


def deepest_stack(code):
    """As `dis` reads the code. Every way to an instruction must leave the same depth."""
    listing = dis.Bytecode(code)
    instructions = list(listing)
    numbers = {one.offset: number for number, one in enumerate(instructions)}
    todo = [(next(k for k, one in enumerate(instructions) if one.opname == "RESUME"), 0)]
    todo += [(numbers[e.target], e.depth + e.lasti + 1) for e in listing.exception_entries]
    depths = {}
    while todo:
        number, depth = todo.pop()
        one = instructions[number]
        if number in depths:
            assert depths[number] == depth, one
            continue
        assert depth >= 0
        depths[number] = depth
        if one.opcode in dis.hasjrel and one.opname != "END_ASYNC_FOR":
            effect = dis.stack_effect(one.opcode, one.arg, jump=True)
            todo.append((numbers[one.argval], depth + effect))
        if not one.opname.startswith(LAST_IN_BLOCK):
            todo.append((number + 1, depth + dis.stack_effect(one.opcode, one.arg, jump=False)))
    return max(depths.values())


@pytest.mark.parametrize("module", [argparse, asyncio.base_events, dataclasses, difflib])
def test_the_stack_fits_and_the_lines_stay(module):
    codes = list(functions_in(module.__loader__.get_code(module.__name__)))
    assert len(codes) > 30
    for code in codes:
        gated = rewriting.rewrite(code, Code())
        assert deepest_stack(gated) <= gated.co_stacksize
        places = [{p for p in each.co_positions() if p[0] is not None} for each in (gated, code)]
        assert places[0] <= places[1]
        assert {place[0] for place in places[0]} == {place[0] for place in places[1]}


def plain_python():
    words = textwrap.fill(difflib.__doc__, 30).splitlines()
    parser = argparse.ArgumentParser(prog="tool")
    parser.add_argument("--size", type=int, nargs="+")
    return (
        list(difflib.ndiff(words[:20], words[3:25])),
        sum(fractions.Fraction(1, k) ** 2 for k in range(1, 200)),
        json.decoder.py_scanstring('a\\n\\u00e9b" rest', 0),
        parser.parse_args(["--size", "1", "2"]),
        parser.format_help(),
    )


@pytest.mark.usefixtures("stress")
def test_plain_python_gives_the_same():
    assert lt.fuse(plain_python)() == plain_python()


def loops(count):
    """Every way out of a loop, taken after it has dropped its gates."""
    log = []
    for outer in range(3):
        k = 0
        while k < count:
            k += 1
            try:
                if k % 97 == 0:
                    raise KeyError(k)
                if k % 89 == 0:
                    continue
                with warnings.catch_warnings():
                    if outer == 1 and k == count - 1:
                        break
            except KeyError as error:
                log.append(error.args)
            finally:
                log.append(k)
        else:
            log.append(max([k * j for j in range(count) if j % 3], default=None))
    for k in range(count):
        if k == count - 2:
            return log, (k, *(j for j in range(count)))
    return log


@pytest.mark.parametrize("count", [0, 5, 700])
def test_a_loop_goes_on_without_its_gates(count):
    assert lt.fuse(types.FunctionType(loops.__code__.replace(), globals()))(count) == loops(count)


def test_jumps_and_constants_past_one_and_two_bytes():
    body = "".join(f"        if k % {n + 2}: total += k * {n}.5\n" for n in range(1500))
    names = {}
    exec(f"def f(n):\n    total = 0\n    for k in range(n):\n{body}    return total", names)
    assert lt.fuse(names["f"])(40) == names["f"](40)


def fails_within(x):
    def rows():
        yield x * 2
        yield np.concatenate([x, x.T[1:]], axis=3)

    return [row + 1 for row in rows()]


@pytest.mark.usefixtures("stress")
@pytest.mark.parametrize(
    "function",
    [
        fails_within,
        lambda x: (x + 1) + np.ones(5),
        lambda x: (x + 1)[7],
        lambda x: (x + 1).missing,
        lambda x: np.sort(x + 1, axis=5),
        lambda x: fractions.Fraction(1) / 0,
        lambda x: fractions.Fraction(1) + "text",
    ],
)
def test_a_traceback_is_the_plain_functions(function):
    def described(called):
        with pytest.raises(Exception) as raised:
            called(np.ones((2, 2)))
        frames = traceback.extract_tb(raised.tb)
        return repr(raised.value), [(*frame, frame.colno, frame.end_colno) for frame in frames]

    assert described(lt.fuse(function)) == described(function)


def test_an_unknown_python_warns_once_and_runs_the_plain_function(monkeypatch):
    monkeypatch.setattr(opcodes, "KNOWN_PYTHONS", frozenset())
    functions._warn_of_unknown_python.cache_clear()
    with pytest.warns(RuntimeWarning, match="does not know Python") as caught:
        fused = [lt.fuse(eval("lambda x: x * 2 + 1")) for _ in range(2)]
    with lt.profile() as report:
        assert fused[0](np.ones(100_000)).tolist() == [3] * 100_000
    assert (len(caught), report.events) == (1, ())


def test_code_with_an_unknown_instruction_runs_plain(monkeypatch):
    monkeypatch.delitem(opcodes.TREATMENTS, "BINARY_OP")
    with lt.profile() as report:
        assert lt.fuse(eval("lambda x: x * 2"))(np.ones(100_000)).tolist() == [2] * 100_000
    assert not report.events
