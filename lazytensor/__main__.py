"""Run a Python program with its NumPy code fused, and otherwise as `python` would."""

import argparse
import builtins
import importlib.util
import os
import pkgutil
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType, TracebackType
from typing import Any

from lazytensor._api import programs
from lazytensor._native.system.probes import script_path

_USAGE = "%(prog)s [--profile [FILE.html]] [--inexact] (script.py | -m module) [args ...]"


def _split(words: list[str]) -> tuple[list[str], list[str]]:
    """Our options, and the program's command, which may have options of the same names."""
    for at, word in enumerate(words):
        is_page = at and words[at - 1] == "--profile" and word.endswith(".html")
        if word == "-m" or not (word.startswith("-") or is_page):
            return words[:at], words[at:]
    return words, []


def _set_first_path(folder: str) -> None:
    """`python -m` has put the current folder there, unless it was told not to."""
    sys.path[: not sys.flags.safe_path] = [folder]


def _from_spec(spec: ModuleSpec | None, name: str, main: ModuleType) -> CodeType:
    loader: Any = spec and spec.loader
    code: CodeType | None = loader and loader.get_code(spec and spec.name)
    if spec is None or code is None:
        sys.exit(f"{sys.executable}: No module named {name}")
    vars(main).update(__file__=spec.origin, __package__=spec.parent)
    vars(main).update(__loader__=loader, __spec__=spec)
    if "__cached__" in vars(main):
        vars(main)["__cached__"] = spec.cached
    return code


def _find_module(name: str, main: ModuleType) -> CodeType:
    try:
        spec = importlib.util.find_spec(name)  # It imports the packages above.
    except ModuleNotFoundError as error:
        if not name.startswith(f"{error.name}."):
            raise
        spec = None
    if spec and spec.submodule_search_locations is not None:
        return _find_module(f"{name}.__main__", main)
    code = _from_spec(spec, name, main)
    sys.argv[0] = str(main.__file__)
    return code


def _find_script(given: str, main: ModuleType) -> CodeType:
    path = script_path(given)
    if importer := pkgutil.get_importer(path):  # A folder or an archive.
        _set_first_path(path)
        return _from_spec(importer.find_spec("__main__"), f"__main__ in {given!r}", main)
    loader = SourceFileLoader("__main__", path)
    try:
        source = loader.get_data(path)
    except OSError as error:
        reason = f"[Errno {error.errno}] {error.strerror}"
        print(f"{sys.executable}: can't open file {path!r}: {reason}", file=sys.stderr)
        sys.exit(2)
    if not sys.flags.safe_path:
        _set_first_path(os.path.dirname(os.path.realpath(path)))  # noqa: PTH120
    vars(main).update(__file__=path, __loader__=loader)
    return compile(source, path, "exec", dont_inherit=True)


def _hide_our_frames() -> None:
    """The exception is left to the interpreter, which knows the exit status for each kind."""
    hook = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, at: TracebackType | None) -> None:
        sys.excepthook = hook
        while at and at.tb_frame.f_globals.get("__name__") == "runpy":
            at = at.tb_next
        while at and at.tb_frame.f_globals is globals():
            at = at.tb_next
        hook(kind, error.with_traceback(at), at)

    sys.excepthook = show


def main() -> None:
    parser = argparse.ArgumentParser("python -m lazytensor", _USAGE, __doc__, allow_abbrev=False)
    programs.add_options(parser)
    ours, command = _split(sys.argv[1:])
    options = parser.parse_args(ours)
    programs.check_page(parser, options.profile)
    if command in ([], ["-m"]):
        parser.error("name a script, or a module after -m")
    module = ModuleType("__main__")
    # Which of these a main module has depends on the version of Python.
    usual = {"__builtins__": builtins, "__annotations__": {}, "__cached__": None}
    vars(module).update({name: value for name, value in usual.items() if name in globals()})
    sys.modules["__main__"] = module
    try:
        if command[0] == "-m":
            sys.argv[:] = ["-m", *command[2:]]
            code = _find_module(command[1], module)
        else:
            sys.argv[:] = command
            code = _find_script(command[0], module)
        with programs.profiled(options.profile, programs.print_to_stderr):
            programs.as_fused(code, vars(module), is_inexact=options.inexact)()
    except SystemExit:
        raise
    except BaseException:
        _hide_our_frames()
        raise


if __name__ == "__main__":
    main()
