"""A fixed sample of the fuzzer's functions, and proof that it reports what it should."""

import warnings

import numpy as np
import pytest

from tests.fuzz_functions.compare import HARMLESS, compare
from tests.fuzz_functions.programs import Program, draw_program
from tests.fuzz_functions.running import stress_mode
from tests.fuzz_functions.shrinking import report, shrink

CHUNK = 60
SAMPLE = Program(
    setup=["b0 = data(1, (4, 1, 5, 6), 'int32')", "a0 = b0"],
    parameters=["a0"],
    body=["a0[0] += 1", "v1 = a0.transpose(2, 1, 0, 3) * 2"],
    results=["v1"],
)


@pytest.mark.parametrize(
    ("first", "is_stressed"),
    [pytest.param(first, False, id=f"normal-{first}") for first in range(0, 300, CHUNK)]
    + [pytest.param(first, True, id=f"stress-{first}") for first in range(300, 600, CHUNK)],
)
def test_fused_functions_match_plain_ones(first, is_stressed):
    with stress_mode(is_stressed):
        for seed in range(first, first + CHUNK):
            program = draw_program(seed)
            if kinds := [kind for kind in compare(program) if kind not in HARMLESS]:
                replay = f"--seed {seed} --count 1" + " --stress" * is_stressed
                pytest.fail(f"{report(program, kinds[0])}python -m tests.fuzz_functions {replay}")


def test_a_seed_draws_the_same_function_under_any_warning_filter():
    programs = [draw_program(seed, "tiny") for seed in range(30)]
    with warnings.catch_warnings(action="ignore"):
        assert programs == [draw_program(seed, "tiny") for seed in range(30)]
    assert len({program.source for program in programs}) == len(programs)


def wrong_value(function, x):
    result = function(x)
    result[1, 0, 2, 3] += 1
    return result


def lost_write(function, x):
    return function(x.copy())


def wrong_layout(function, x):
    return np.ascontiguousarray(function(x))


def other_stride_on_a_unit_axis(function, x):
    return function(x)[:, 0, None]


def planted(fault):
    """Stands in for `lt.fuse`."""
    return lambda function: lambda x: fault(function, x)


@pytest.mark.parametrize(
    ("fault", "kind", "detail"),
    [
        (wrong_value, "values", "v1: 1 of 120 differ; at (1, 0, 2, 3)"),
        (lost_write, "argument-values", "b0: 30 of 120 differ"),
        (wrong_layout, "strides", "became (96, 96, 24, 4)"),
    ],
)
def test_a_planted_fault_is_reported(fault, kind, detail):
    assert compare(SAMPLE) == {}
    found = compare(SAMPLE, planted(fault))
    assert list(found) == [kind]
    assert detail in found[kind]


def test_the_stride_of_a_unit_axis_is_free():
    assert compare(SAMPLE, planted(other_stride_on_a_unit_axis)) == {}


def test_shrinking_keeps_only_the_statements_that_matter():
    loop = "for _ in range(2):\n    v2 = a0 + 1\n    a0[0] += 1"
    program = SAMPLE._replace(body=["v1 = a0.T", loop], results=["v1", "v2"])
    shrunk = shrink(program, lambda each: "argument-values" in compare(each, planted(lost_write)))
    assert (shrunk.body, shrunk.results) == (["a0[0] += 1"], ["a0"])
