"""The benchmarks compute what NumPy does, and their commands run. Nothing here asserts a time."""

import os
import re
import shutil
import subprocess
import sys
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np
import pytest

import lazytensor as lt
from benchmarks import calls, chart, new_shapes, small_steps, small_work, system
from benchmarks.calls import __main__ as calls_command
from benchmarks.calls import measure as call_measure
from benchmarks.calls.case import Case
from benchmarks.cases import CASES
from benchmarks.checks import OFF_BY_ONE, Tolerance, WrongResultError, check, check_alike
from benchmarks.copy_speed import copy_routines
from benchmarks.programs import GROUPS, PROGRAMS
from benchmarks.programs.measure import check_program, wrapped
from benchmarks.results import Results, Row
from benchmarks.turns import take_turns
from benchmarks.worker import Library
from tests.safety.processes import on_posix

# Inputs are cut down to this along each axis, where the code allows.
SIDE = 84
SIDES = {
    "crop_and_stack": None,
    "crop_flip_collate": None,
    "eliminate": 8,
    "filter_and_nms": 1000,
    "interleave-u8": 64,
    "patches": 224,
    "stitch_tiles": None,
    "tile_image": 480,
}
SMALL_WORK = small_work.kinds()


def output(module, *arguments):
    command = [sys.executable, "-m", module, "--turns", "1", *map(str, arguments)]
    done = subprocess.run(command, cwd=system.ROOT, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", CASES)
def test_a_kernel_case_gives_numpys_values(name):
    side = SIDES.get(name, SIDE)
    shapes = tuple(tuple(min(n, side) for n in shape) for shape in CASES[name].shapes)
    columns = Library("lazytensor").prepare(replace(CASES[name], shapes=shapes))
    assert {"lazytensor", "lazytensor_asarray"} <= columns.keys()


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_numpys_values(name):
    program, cut = PROGRAMS[name], slice(SIDES.get(name, SIDE))
    inputs = tuple(x[(cut,) * x.ndim] for x in program.make_inputs(0))
    check_program(program, wrapped(program.function), inputs)


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_fused_program_gives_numpys_values(name):
    # At full size, since `lt.fuse` leaves small arrays to NumPy.
    program = PROGRAMS[name]
    check_program(program, lt.fuse(program.function), program.make_inputs(0))


def test_the_groups_name_programs():
    assert all(set(names) <= PROGRAMS.keys() for names in GROUPS.values())


@pytest.mark.parametrize("name", calls.CASES)
def test_a_call_gives_the_plain_result(name):
    case = calls.CASES[name]
    if not case.is_available:
        pytest.skip(f"needs {case.needs}")
    call_measure.checked_calls(case)


def test_the_reported_programs_are_credited_and_kept_apart():
    assert (len(calls.GROUPS["all"]), len(calls.GROUPS["reported"])) == (39, 14)
    for name in calls.GROUPS["reported"]:
        assert re.fullmatch(r"[\w-]+/[\w-]+#\d+", calls.CASES[name].follows)


def test_a_timed_generator_is_consumed():
    items = (n for n in range(3))
    call_measure.run(partial(lambda: items))
    assert not list(items)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda x, y: x + 2, "result: the values differ"),
        (lambda x, y: lt.asarray(x) + 1, "result: got LazyTensor"),
        (lambda x, y: np.add(x, 1, out=x), r"args\[0\]"),
        (lambda x, y: np.add(x, 1, out=y), r"kwargs\['y'\]"),
    ],
)
def test_a_call_that_fuses_wrongly_is_refused(monkeypatch, wrong, message):
    monkeypatch.setattr(lt, "fuse", lambda function, exact: wrong)
    case = Case("own.add", lambda: partial(lambda x, y: x + 1, np.zeros(3), y=np.zeros(3)))
    with pytest.raises(WrongResultError, match=message):
        call_measure.checked_calls(case)


def test_a_call_without_its_library_is_listed_as_skipped(monkeypatch, capsys):
    absent = calls.CASES["scipy.zscore"]._replace(needs="an_absent_library")
    monkeypatch.setitem(calls.CASES, absent.name, absent)
    monkeypatch.setattr(sys, "argv", ["calls", absent.name])
    monkeypatch.setattr(system, "enter", lambda threads, allocator: None)
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    assert calls_command.main() == 0
    assert "- scipy.zscore: needs an_absent_library" in capsys.readouterr().out
    assert "SCIPY_ARRAY_API" not in os.environ


@pytest.mark.parametrize("label", SMALL_WORK)
def test_small_work_gives_the_plain_result(label):
    small_work.check_work(SMALL_WORK[label])


def test_a_function_compiled_anew_recurses_into_its_own_code():
    copy = small_work.compiled_anew(small_work.fibonacci)
    assert copy.__code__ is not small_work.fibonacci.__code__
    assert copy.__globals__["fibonacci"] is copy


@pytest.mark.parametrize("step", small_steps.STEPS, ids=lambda step: step.code)
def test_a_small_step_gives_numpys_values(step):
    small_steps.check_step(step)


def test_xarrays_statistics_give_numpys_values():
    pytest.importorskip("xarray")
    from benchmarks import xarray_statistics

    values = xarray_statistics.field((24, 48, 64), "float32")
    for name in xarray_statistics.JOBS:
        xarray_statistics.check_job(name, values)


def test_new_offsets_and_shapes_never_recur():
    single, _ = new_shapes.scenarios()
    crops = [next(single["a repeat"])[0]]
    crops += [crop for (crop,) in islice(single["a new offset"], 4000)]
    crops += [crop for (crop,) in single["a new shape"]]
    assert len(set(crops)) == len(crops)


def test_a_check_refuses_other_values_and_views_of_the_input():
    x = np.arange(4, dtype=np.uint8)
    check(x + 1, x, tolerance=OFF_BY_ONE)
    for arguments in [(x + 1, x), (x + 2, x, (), OFF_BY_ONE), (x[:], x, [x]), (x.view("i1"), x)]:
        with pytest.raises(WrongResultError):
            check(*arguments)


@dataclass
class Box:
    content: object


HOLDERS = {
    "alone": lambda x: x,
    "tuple": lambda x: (1, x),
    "list": lambda x: [[x]],
    "dict": lambda x: {"key": x},
    "dataclass": Box,
    "generator": lambda x: (item for item in (1, x)),
}
ONES = np.ones(3)
UNLIKE = {
    "last bit": (np.nextafter(ONES, 2), ONES),
    "sign of zero": (-0.0, 0.0),
    "integer": (1, 2),
    "dtype": (ONES.astype("f4"), ONES),
    "shape": (ONES[None], ONES),
    "rank 0": (np.array(1.0), np.ones(1)),
    "tensor": (lt.asarray(ONES), ONES),
    "array for scalar": (np.array(1.0), np.float64(1)),
    "NumPy's float": (np.float64(1), 1.0),
    "list for tuple": ([1], (1,)),
    "length": ((1,), (1, 1)),
    "no mask": (ONES, np.ma.array(ONES)),
    "mask": (np.ma.array(ONES, mask=[0, 0, 1]), np.ma.array(ONES, mask=[0, 1, 0])),
    "masked data": (np.ma.array(ONES + 1), np.ma.array(ONES)),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_deep_check_refuses_another_value_or_type(holder):
    hold = HOLDERS[holder]
    for wrong, right in UNLIKE.values():
        check_alike(hold(deepcopy(right)), hold(right))
        with pytest.raises(WrongResultError):
            check_alike(hold(wrong), hold(right))


def test_a_deep_checks_tolerance_is_only_for_floats():
    check_alike([ONES + 1e-9], [ONES], Tolerance(1e-8))
    with pytest.raises(WrongResultError):
        check_alike([ONES + 1e-7], [ONES], Tolerance(1e-8))
    with pytest.raises(WrongResultError):
        check_alike(np.arange(3) + 1, np.arange(3), OFF_BY_ONE)


@pytest.mark.parametrize("nbytes", [0, 63, 4096 + 17])
def test_the_limits_routines_copy_exactly_their_bytes(nbytes):
    source = np.random.default_rng(0).integers(1, 256, 8192, np.uint8)
    for copy in copy_routines().values():
        block = np.zeros(8192, np.uint8)
        target = block[-block.ctypes.data % 64 :]
        copy(target.ctypes.data, source.ctypes.data, nbytes)
        assert np.array_equal(target[:nbytes], source[:nbytes])
        assert not target[nbytes:].any()


def test_contenders_take_turns_in_rotation():
    clock = iter(range(6)).__next__
    assert take_turns({"a": clock, "b": clock}, 3) == {"a": [0, 2, 4], "b": [1, 3, 5]}


def test_a_speedup_is_the_median_ratio_to_the_best_peer():
    seconds = {"lazytensor": [1, 2, 8], "numpy": [5, 9, 40], "torch_compile": [3, 2, 24]}
    seconds["lazytensor_asarray"] = [1, 1, 1]  # It is no peer, however fast.
    row = Row("name", "fused", "job", seconds)
    assert (row.best_peer, row.speedup) == ("torch_compile", 3)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("benchmarks.small_steps", "All 15 steps"),
        ("benchmarks.new_shapes", "the first call in a process"),
        ("benchmarks.programs box_iou_50 filter_and_nms", "2 of 30"),
        ("benchmarks.programs box_iou_50 --wrapped", "| wrapped |"),
        ("benchmarks.small_work", "on a first call"),
        ("benchmarks.formulas", "| spiral, float64 "),
        ("benchmarks.scripts", "| recursion "),
        ("benchmarks.sweep --jobs 1", "All 1 jobs"),
    ],
)
def test_a_command_runs(command, expected):
    assert expected in output(*command.split())


def test_the_calls_are_reported_and_saved(tmp_path):
    names, saved = ["numpy.polyval", "report.arrays_made_within"], tmp_path / "calls.json"
    report = output("benchmarks.calls", *names, "--json", saved)
    assert all(text in report for text in ("1 of 39", "1 of 14", "pytorch/pytorch#144822"))
    rows = Results.load(saved).rows
    assert [row.name for row in rows] == names
    assert all(row.speedup and row.ratio(call_measure.FIRST, call_measure.REPEAT) for row in rows)


@on_posix
def test_the_kernel_benchmark_compares_with_another_build(tmp_path):
    # An editable install keeps its extensions apart from its Python files.
    shutil.copytree(Path(lt.__file__).parent, tmp_path / "lazytensor")
    for name, module in list(sys.modules.items()):
        if name.startswith("lazytensor.") and str(getattr(module, "__file__", "")).endswith(
            (".so", ".pyd")
        ):
            shutil.copy(module.__file__, tmp_path.joinpath(*module.__name__.split(".")[:-1]))
    saved = tmp_path / "results.json"
    choice = ["--case", "nchw8c", "--peers", "numpy"]
    report = output("benchmarks", *choice, "--against", tmp_path, "--json", saved)
    assert "x the other build's speed" in report
    assert "lt.asarray" in report
    results = Results.load(saved)
    assert results.rows[0].ratio("against_asarray", "lazytensor_asarray")
    assert str(tmp_path) in results.versions["against"]
    assert results.rows[0].speedup
    assert results.rows[0].limit_fraction


def test_the_chart_shows_saved_programs_beside_jobs(tmp_path):
    output("benchmarks.programs", "box_iou_50", "--json", tmp_path / "programs.json")
    rows = [
        Row("won", "fused", "", {"lazytensor": [1], "numpy": [9], "jax": [8]}),
        Row("lost", "fused", "", {"lazytensor": [2], "numpy": [9], "jax": [1]}),
    ]
    svg = chart.render(Results.load(tmp_path / "programs.json"), Results("a CPU", 1, rows))
    texts = {element.text for element in ET.fromstring(svg)}
    assert {"box_iou_50", "won", "8.0", "lost", "0.50", "a CPU"} <= texts
    assert "2.0\N{MULTIPLICATION SIGN} the best peer's speed (geometric mean)" in texts
