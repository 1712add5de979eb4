"""IPython's `%%fuse`."""

import argparse
import ast
import shlex
from functools import partial
from importlib import import_module
from typing import Any, NoReturn

from lazytensor._api import programs

_RESULT = "<the value of the cell>"  # No variable can have this name.


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise import_module("IPython.core.error").UsageError(f"%%fuse: {message}")


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext lazytensor` calls this, to add `%%fuse`."""
    magic = partial(_run_cell, shell)
    magic.__doc__ = "%%fuse [--profile [FILE.html]] [--inexact]: fuse the NumPy code of a cell."
    silenced = import_module("IPython.core.magic").output_can_be_silenced
    shell.register_magic_function(silenced(magic), "cell", "fuse")


def _run_cell(shell: Any, line: str, cell: str) -> Any:
    __tracebackhide__ = True
    parser = _Parser("%%fuse", add_help=False, allow_abbrev=False)
    programs.add_options(parser)
    options = parser.parse_args(shlex.split(line))
    programs.check_page(parser, options.profile)
    source = "\n" + shell.transform_cell(cell)  # The magic is the first line.
    name = shell.compile.cache(source, shell.execution_count)
    tree = shell.transform_ast(shell.compile.ast_parse(source, name))
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        kept = ast.Assign([ast.Name(_RESULT, ast.Store())], last.value)
        tree.body[-1] = ast.fix_missing_locations(ast.copy_location(kept, last))
    code = shell.compile(tree, name, "exec")
    with programs.profiled(options.profile, import_module("IPython.display").display):
        programs.as_fused(code, shell.user_ns, is_inexact=options.inexact)()
    return shell.user_ns.pop(_RESULT, None)
