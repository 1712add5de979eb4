"""Runs the Python blocks of the README and the manual, and the docstrings' examples."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lazytensor as lt

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WITH_EXAMPLES = [
    value
    for value in map(vars(lt).get, lt.__all__)
    if getattr(value, "__module__", "").startswith("lazytensor") and ">>>" in (value.__doc__ or "")
]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples_on_a_page_run(page, tmp_path):
    # In an interpreter of its own, because a page may change the settings or write files.
    script = tmp_path / "page.py"
    script.write_text("\n".join(BLOCK.findall(page.read_text("utf-8"))), "utf-8")
    run = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    missing = re.search(r"^ModuleNotFoundError: No module named '(\w+)'", run.stderr, re.MULTILINE)
    if missing and page.name in ("interop.md", "recipes.md"):  # These use optional libraries.
        pytest.skip(f"could not import {missing[1]!r}")
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("documented", WITH_EXAMPLES, ids=lambda value: value.__name__)
def test_the_examples_in_a_docstring_print_what_it_says(documented):
    names = {"np": np, "lt": lt}
    examples = doctest.DocTestParser().get_doctest(documented.__doc__, names, "docstring", None, 0)
    assert doctest.DocTestRunner(verbose=False).run(examples).failed == 0


def test_the_readme_links_to_every_page():
    linked = re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text("utf-8"))
    assert {"index.md", *linked} == {page.name for page in PAGES[1:]}
