"""Translates the Cython modules of one package to C++, for Meson.

Cython takes longer to start than to translate a module, so one process does them all. A result
that has not changed is left as it is, and so is not compiled again.
"""

import argparse
import gc
import re
import shutil
import tempfile
from pathlib import Path

gc.set_threshold(200_000)  # Collections would take a third of the time.

from Cython.Compiler.Main import CompilationOptions, compile_single, default_options  # noqa: E402
from Cython.Compiler.Options import parse_directive_list  # noqa: E402

# A function that Python can call, or the body of a generator, up to its opening brace.
ENTRY = re.compile(r"^static [\w ]+ \*?(__pyx_(?:pw|gb)_\w+)\([^;{}]*\{", re.MULTILINE)
MODULE_START = re.compile(r"int __pyx_pymod_exec_\w+\([^;{}]*\{")


def with_lock(code: str) -> str:
    """Takes the graph's lock at every way in from Python. See graph/lock.h."""
    missed = set(re.findall(r"\b__pyx_(?:pw|gb)_\w+", code)) - set(ENTRY.findall(code))
    code, starts = MODULE_START.subn(r"\g<0> if (!lt::find_lock()) return -1;", code)
    if missed or starts != 1:
        raise SystemExit(f"this Cython's output has an unknown form: {missed or 'the module'}")
    code = code.replace("/* Early includes */", '#include "graph/lock.h"', 1)
    return ENTRY.sub(r"\g<0> const lt::Locked locked;", code)


def with_wide_integers(code: str) -> str:
    """Cython gives a sum of an `int64_t` and a literal the type `long`: 32 bits on Windows."""
    code = re.sub(r"(?<=  )long (?=__pyx_[tv]_\w+;)", "int64_t ", code)
    code = re.sub(r"\(long\)(?=\(*__pyx_[tv]_)", "(int64_t)", code)
    return re.sub(r"\b__Pyx_PyLong_From_long\((?!long )", "PyLong_FromLongLong(", code)


def copy_declarations(into: Path) -> None:
    """Cython finds a .pxd by its module's name, and these folders are `lazytensor._native`."""
    root = Path(__file__).parent
    for file in root.rglob("*.pxd"):
        copy = into / "lazytensor/_native" / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--directives", type=parse_directive_list, required=True)
    parser.add_argument("--into", type=Path, required=True)
    parser.add_argument("sources", type=Path, nargs="+")
    args = parser.parse_args()
    declarations = args.into / "pxd" / args.sources[0].parent.name
    shutil.rmtree(declarations, ignore_errors=True)
    copy_declarations(declarations)
    with tempfile.TemporaryDirectory() as folder:
        for source in args.sources:
            made, kept = (Path(place, f"{source.stem}.cpp") for place in (folder, args.into))
            options = CompilationOptions(
                default_options,
                cplus=True,
                language_level=3,
                include_path=[str(declarations)],
                compiler_directives=args.directives,
                output_file=str(made),
            )
            name = f"lazytensor._native.{source.parent.name}.{source.stem}"
            if compile_single(str(source), options, name).num_errors:
                raise SystemExit(1)
            code = with_wide_integers(with_lock(made.read_text("utf-8"))).encode()
            if not kept.exists() or kept.read_bytes() != code:
                kept.write_bytes(code)


if __name__ == "__main__":
    main()
