"""The manual's table of calls on tensors, against the tables that the code runs by."""

import re
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

from lazytensor._native.plan import tuning
from lazytensor._tensor import numpy_functions, prompt

ROOT = Path(__file__).parents[1]
OPERATIONS = ROOT / "_ext/kernels/operations.h"
SECTION = (
    (ROOT / "docs/evaluation.md")
    .read_text("utf-8")
    .split("## Calls on tensors")[1]
    .split("\n## ")[0]
)
ROWS = re.findall(r"^\| (.+) \| (.+) \| (.+) \|$", SECTION, re.MULTILINE)[1:]


def listed(*labels):
    """NumPy's functions in the rows of these kinds, or that run in these ways."""
    cells = [calls for kind, runs, calls in ROWS if kind in labels or runs in labels]
    return {attrgetter(name)(np) for name in re.findall(r"`([\w.]+)`", " ".join(cells))}


def test_the_functions_that_wait_are_those_with_a_handler():
    functions = listed("waits", "reads nothing", "at once")
    assert {f for f in functions if not isinstance(f, np.ufunc)} == set(numpy_functions._HANDLERS)


def test_the_prompt_calls_are_those_with_a_recorder():
    assert listed("prompt") == {*prompt.HANDLERS, *prompt._PRODUCTS}


def test_the_examples_of_the_rest_have_neither():
    assert listed("NumPy")
    assert listed("NumPy").isdisjoint({*numpy_functions._HANDLERS, *prompt.HANDLERS})


def test_the_size_from_which_a_call_is_prompt():
    assert f"from {tuning.current()['least_fused']:,} elements" in SECTION


@pytest.mark.skipif(not OPERATIONS.exists(), reason="needs the C++ sources")
def test_the_steps_in_registers_are_those_that_the_kernels_have():
    names = re.findall(r'X\(k\w+, +"(\w+)", +\d, (?!0,)', OPERATIONS.read_text("utf-8"))
    ufuncs = {f for name in names if isinstance(f := getattr(np, name, None), np.ufunc)}
    assert "where" in names
    assert listed("steps in registers") == {*ufuncs, np.where}
