"""The benchmarks compute what NumPy does, and their commands run. Nothing here asserts a time."""

import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree as ET

import numpy as np
import pytest

import lazytensor as lt
from benchmarks import chart, new_shapes, small_steps, system
from benchmarks.cases import CASES
from benchmarks.checks import OFF_BY_ONE, WrongResultError, check
from benchmarks.copy_speed import copy_routines
from benchmarks.programs import GROUPS, PROGRAMS
from benchmarks.programs.measure import check_program, wrapped
from benchmarks.results import Results, Row
from benchmarks.turns import take_turns
from benchmarks.worker import Library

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


def output(module, *arguments):
    command = [sys.executable, "-m", module, "--turns", "1", *map(str, arguments)]
    done = subprocess.run(command, cwd=system.ROOT, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", CASES)
def test_a_kernel_case_gives_numpys_values(name):
    side = SIDES.get(name, SIDE)
    shapes = tuple(tuple(min(n, side) for n in shape) for shape in CASES[name].shapes)
    assert "lazytensor" in Library("lazytensor").prepare(replace(CASES[name], shapes=shapes))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_numpys_values(name):
    program, cut = PROGRAMS[name], slice(SIDES.get(name, SIDE))
    inputs = tuple(x[(cut,) * x.ndim] for x in program.make_inputs(0))
    check_program(program, wrapped(program.function), inputs)


def test_the_groups_name_programs():
    assert all(set(names) <= PROGRAMS.keys() for names in GROUPS.values())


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
    row = Row("name", "fused", "job", seconds)
    assert (row.best_peer, row.speedup) == ("torch_compile", 3)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("benchmarks.small_steps", "All 15 steps"),
        ("benchmarks.new_shapes", "the first call in a process"),
        ("benchmarks.programs box_iou_50 filter_and_nms", "2 of 30"),
        ("benchmarks.sweep --jobs 1", "All 1 jobs"),
    ],
)
def test_a_command_runs(command, expected):
    assert expected in output(*command.split())


def test_the_kernel_benchmark_compares_with_another_build(tmp_path):
    # An editable install keeps its extensions apart from its Python files.
    shutil.copytree(Path(lt.__file__).parent, tmp_path / "lazytensor")
    for name, module in list(sys.modules.items()):
        if name.startswith("lazytensor.") and str(module.__file__).endswith(".so"):
            shutil.copy(module.__file__, tmp_path.joinpath(*module.__name__.split(".")[:-1]))
    saved = tmp_path / "results.json"
    choice = ["--case", "nchw8c", "--peers", "numpy"]
    report = output("benchmarks", *choice, "--against", tmp_path, "--json", saved)
    assert "x the other build's speed" in report
    results = Results.load(saved)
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
