"""A fixed sample of the fuzzer's programs, and proof that it reports what it should."""

import numpy as np
import pytest

from tests.fuzz.cases import draw_case
from tests.fuzz.running import FusedRun, Run, find_problem, shrink

START = ["a0 = source(1, 'i4', (5, 7))", "v1 = wrap(a0)"]
IS_LAZY = "(type(v1) is not np.ndarray)"  # Plants a fault on the tensors' side alone.


@pytest.mark.parametrize(
    ("seed", "size", "count"),
    [(1, "small", 40), (2, "small", 40), (3, "small", 40), (4, "medium", 15), (5, "large", 3)],
)
def test_programs_match_numpy(seed, size, count):
    for number in range(count):
        failure = draw_case(f"{seed}:{number}", size=size).check().failure
        assert not failure, f"{failure}python -m tests.fuzz --size {size} --only {seed}:{number}"


def test_a_name_always_draws_the_same_case():
    assert draw_case("1:2") == draw_case("1:2")
    assert draw_case("1:2").lines != draw_case("1:3").lines


@pytest.mark.parametrize(
    ("line", "kind", "detail"),
    [
        ("v2 = v1 ^ (np.arange(35).reshape(5, 7) == 9) * {}", "value", "v2: 1 of 35 values differ"),
        ("v2 = v1 * 0.0 * (-1 if {} else 1)", "value", "v2: 35 of 35 values differ"),
        ("v2 = cast(v1, 'u4' if {} else 'i4')", "value", "uint32(5, 7), not int32(5, 7)"),
        ("seen = get(v1 + {})", "value", "35 of 35 values differ"),
        ("seen = near('mean', v1 * (1 + 1e-9 * {}))", "value", "outside the error bound"),
        ("source(2, 'i4', (3,))[0] += {}", "value", "a source: 1 of 3"),
        ("sources[0].memory[-1] += {}", "value", "gaps"),
        ("v1[9 * {}]", "error", "IndexError"),
        ("v1[9 - 9 * {}]", "error", "gave None"),
        ("get(v1 / (1 - {}))", "warning", "divide by zero"),
    ],
)
def test_a_planted_fault_is_reported(line, kind, detail):
    with np.errstate(all="warn"):
        assert find_problem([*START, line.format(False)]) is None
        problem = find_problem([*START, line.format(IS_LAZY)])
    assert problem.kind == kind
    assert detail in problem.detail


@pytest.mark.parametrize("run", [Run, FusedRun])
@pytest.mark.parametrize(
    ("line", "kind", "detail"),
    [
        ("give(v1 + {})", "value", "result 1: 35 of 35"),
        ("give(v1.max()[None].reshape(()) if {} else v1.max())", "type", "result 1"),
        ("in_place('add', v1.T, {})", "value", "35 of 35"),
        ("v1[9 * {}]", "error", "IndexError"),
        ("give(v1 / (1 - {}) > np.inf)", "warning", "divide by zero"),
    ],
)
def test_a_fault_among_the_results_is_reported(run, line, kind, detail):
    start = [*START, "give(v1 * 2)"]
    with np.errstate(all="warn"):
        assert find_problem([*start, line.format(False)], run=run) is None
        problem = find_problem([*start, line.format(IS_LAZY)], run=run)
    assert problem.kind == kind
    assert detail in problem.detail


def test_shrinking_keeps_only_the_statements_that_matter():
    planted = f"v3 = v1 + {IS_LAZY}"
    lines = [*START, "v2 = v1.T", planted, "v4 = v2 * 2"]
    shrunk, problem = shrink(lines, 0, find_problem(lines))
    assert shrunk == [*START, planted]
    assert problem.detail.startswith("v3")
