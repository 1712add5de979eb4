"""Runs code that has no decorator: a whole program, or a cell of a notebook."""

import argparse
import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from lazytensor._api.functions import fuse
from lazytensor._inspect import pages
from lazytensor._inspect.profile import Report


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--profile",
        nargs="?",
        const="",
        metavar="FILE.html",
        help="show what ran at the end, or write that as a page",
    )
    parser.add_argument(
        "--inexact", action="store_true", help="faster exp, log and the like, as with exact=False"
    )


def as_fused(code: CodeType, names: dict[str, Any], *, is_inexact: bool) -> Callable[[], None]:
    """Called as a function, the code of a module has its globals for locals, as under `exec`."""
    return fuse(FunctionType(code, names), order="K", exact=not is_inexact)


@contextlib.contextmanager
def profiled(page: str | None, show: Callable[[Report], object]) -> Iterator[None]:
    """With None there is no profile, and with "" it is shown rather than written."""
    if page is None:
        yield
        return
    report, process, path = Report(), os.getpid(), Path(page).absolute()  # It may change folder.
    try:
        with report:
            report._package = "__main__"
            yield
    finally:
        if os.getpid() != process:
            pass  # The parent reports.
        elif page:
            path.write_text(pages.as_page(report.events, report.rest), encoding="utf-8")
        else:
            show(report)


def check_page(parser: argparse.ArgumentParser, page: str | None) -> None:
    """A mistake must neither overwrite a script, nor come to light after a long run."""
    if page and not page.endswith(".html"):
        parser.error(f"the page of --profile must end in .html, got {page!r}")
    if page and (Path(page).is_dir() or not os.access(Path(page).parent, os.W_OK)):
        parser.error(f"cannot write the profile to {page!r}")


def print_to_stderr(report: Report) -> None:
    print(report, file=sys.stderr)
