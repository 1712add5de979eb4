"""The examples of release 0.1.0's manual and docstrings, frozen: users have copied them.

`manual/` holds each page's Python blocks, and `docstrings.txt` the doctests. Never edit them.
The `fused-` pages are those of commit 9413f56 that use `lt.fuse`, less two counts of events.
"""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lazytensor as lt

HERE = Path(__file__).parent
# Of `extending` only the first block is kept: the other two import private modules.
PAGES = "README evaluation extending guide interop large-files layouts pixelwise reductions"
PAGES += " fused-README fused-evaluation fused-functions fused-guide fused-interop fused-recipes"
OPTIONAL = {"dask", "einops", "threadpoolctl", "torch", "xarray", "zarr"}
DOCSTRINGS = dict(
    part.split("\n", 1) for part in (HERE / "docstrings.txt").read_text().split("## ")[1:]
)


@pytest.mark.parametrize("page", PAGES.split())
def test_the_examples_on_a_page_still_run(page, tmp_path):
    # In an interpreter of its own, because a page may change the settings or write files.
    if page == "large-files" and sys.platform == "win32":
        pytest.skip("Windows keeps mapped files, and the example removes its own")
    script = HERE / "manual" / f"{page}.txt"
    run = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=300
    )
    missing = re.search(r"^ModuleNotFoundError: No module named '(\w+)'", run.stderr, re.MULTILINE)
    if missing and page.endswith(("interop", "recipes")) and missing[1] in OPTIONAL:
        pytest.skip(f"could not import {missing[1]!r}")
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("name", DOCSTRINGS)
def test_the_examples_in_a_docstring_still_print_what_it_said(name):
    names = {"np": np, "lt": lt}
    examples = doctest.DocTestParser().get_doctest(DOCSTRINGS[name], names, name, None, 0)
    results = doctest.DocTestRunner(verbose=False).run(examples)
    assert results.attempted
    assert not results.failed
