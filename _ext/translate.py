"""Translates the Cython modules of one package to C++, for Meson.

Cython takes longer to start than to translate a module, so one process does them all. A result
that has not changed is left as it is, and so is not compiled again.
"""

import argparse
import gc
import tempfile
from pathlib import Path

gc.set_threshold(200_000)  # Collections would take a third of the time.

from Cython.Compiler.Main import CompilationOptions, compile_single, default_options  # noqa: E402
from Cython.Compiler.Options import parse_directive_list  # noqa: E402


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--directives", type=parse_directive_list, required=True)
    parser.add_argument("--include", required=True)
    parser.add_argument("--into", type=Path, required=True)
    parser.add_argument("sources", type=Path, nargs="+")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for source in args.sources:
            made, kept = (Path(place, f"{source.stem}.cpp") for place in (folder, args.into))
            options = CompilationOptions(
                default_options,
                cplus=True,
                language_level=3,
                include_path=[args.include],
                compiler_directives=args.directives,
                output_file=str(made),
            )
            name = f"lazytensor._native.{source.parent.name}.{source.stem}"
            if compile_single(str(source), options, name).num_errors:
                raise SystemExit(1)
            if not kept.exists() or kept.read_bytes() != made.read_bytes():
                kept.write_bytes(made.read_bytes())


if __name__ == "__main__":
    main()
