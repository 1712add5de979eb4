"""Runs random programs on ndarrays and on tensors, and prints those on which they disagree."""

import argparse
import faulthandler
import itertools
import random
import sys
import time
from pathlib import Path

from tests.fuzz.cases import draw_case
from tests.fuzz.draft import SIZES

_HANG_SECONDS = 100
_CASE_OPTIONS = ("size", "threads", "longest", "without", "fused")


def counts(text):
    return [int(count) for count in text.split(",")]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=random.randrange(10**9), help="a fresh one by default")
    add("--seconds", type=float, default=30)
    add("--size", default="mixed", choices=[*SIZES, "mixed"])
    add("--threads", type=counts, default="1,2,7", help="the thread counts to draw from")
    add("--longest", type=int, default=30, help="the most statements to draw")
    add("--fused", type=float, default=0.5, help="the share of programs to run through lt.fuse")
    add("--without", metavar="REGEX", help="drop the statements that match")
    add("--failures", type=int, default=12, help="stop after this many")
    add("--only", metavar="SEED:NUMBER", help="print and run one case")
    add("--progress", type=Path, help="a file that names the running case, for crashes")
    return parser.parse_args()


def main():
    args = parse_arguments()
    options = {name: getattr(args, name) for name in _CASE_OPTIONS}
    faulthandler.enable()
    if args.only:
        names = [args.only]
    else:
        print(f"# seed {args.seed}", flush=True)
        names = (f"{args.seed}:{number}" for number in itertools.count())
    start, programs, failures = time.monotonic(), 0, 0
    for name in names:
        if args.progress:
            args.progress.write_text(name)
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        case = draw_case(name, **options)
        if args.only:
            print(f"# {case}", *case.lines, "", sep="\n", flush=True)
        verdict = case.check()
        for report in filter(None, verdict):
            print(report, flush=True)
        programs, failures = programs + 1, failures + bool(verdict.failure)
        if failures >= args.failures or time.monotonic() - start > args.seconds:
            break
    print(f"# {programs} programs in {time.monotonic() - start:.1f} s, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
