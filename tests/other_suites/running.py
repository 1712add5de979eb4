"""Runs a suite in a process and a directory of its own, and reads its outcomes."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree as ET

PASSED = "passed"

_PLUGIN = Path(__file__).with_name("fused_tests.py")
_FINISHED = (0, 1)  # pytest's statuses once every test has run.
_LINES_OF_A_CRASH = 80


class Crash(Exception):
    """pytest did not get through the suite."""


def run_suite(suite, *, is_fused):
    """For each test's id, `PASSED` or a line that says why not."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report = folder / "report.xml"
        # Without one here, pytest could find this project's settings above its environment.
        (folder / "pytest.ini").write_text("[pytest]\n")
        command = [sys.executable, "-m", "pytest", "-c", "pytest.ini", "-q", "--tb=line"]
        command += ["-p", "no:zarr", f"--junitxml={report}", "--pyargs", suite]
        if is_fused:
            # Putting the project on the path instead would shadow an installed lazytensor.
            shutil.copy(_PLUGIN, folder)
            command += ["-p", _PLUGIN.stem]
        process = subprocess.run(
            command,
            cwd=folder,
            env=_environment(folder, is_fused),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        if process.returncode not in _FINISHED or not report.exists():
            side = "fused" if is_fused else "plain"
            raise Crash(
                f"the {side} run ended with status {process.returncode}\n{_excerpt(process.stdout)}"
            )
        return _read_outcomes(report)


def _environment(folder, is_fused):
    return os.environ | {
        "LAZYTENSOR_STRESS": "1" if is_fused else "0",
        "PYTEST_ADDOPTS": "",
        "PYTHONHASHSEED": "0",  # Some ids depend on the order of a set.
        "PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")])),
    }


def _excerpt(output):
    """The end of the output, or the start of a fatal error's stack, which names the test."""
    _, fatal, stack = output.partition("Fatal Python error")
    if fatal:
        return "\n".join((fatal + stack).splitlines()[:_LINES_OF_A_CRASH])
    return "\n".join(output.splitlines()[-_LINES_OF_A_CRASH:])


def _read_outcomes(report):
    outcomes = {}
    for case in ET.parse(report).iter("testcase"):
        test = "::".join(filter(None, [case.get("classname"), case.get("name")]))
        outcomes.setdefault(test, PASSED)
        for child in case:
            # A test is listed again if its teardown fails too, and the first reason says more.
            if child.tag in ("failure", "error", "skipped") and outcomes[test] == PASSED:
                outcomes[test] = f"{child.tag}: {' '.join(child.get('message', '').split()):.160}"
    return outcomes
