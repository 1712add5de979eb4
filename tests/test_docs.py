"""Runs the Python blocks of the README and of each page of the manual, in order."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_on_a_page_run(page, tmp_path):
    # In an interpreter of its own, because a page may change the settings or write files.
    script = tmp_path / "page.py"
    script.write_text("\n".join(BLOCK.findall(page.read_text())))
    run = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    if missing := re.search(
        r"^ModuleNotFoundError: No module named '(\w+)'", run.stderr, re.MULTILINE
    ):
        pytest.skip(f"could not import {missing[1]!r}")
    assert run.returncode == 0, run.stderr
