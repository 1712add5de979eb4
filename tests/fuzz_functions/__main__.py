"""Runs random functions plain and fused, and prints those on which the two disagree."""

import argparse
import collections
import contextlib
import faulthandler
import math
import sys
import time

from tests.fuzz_functions.compare import HARMLESS, compare
from tests.fuzz_functions.draft import SIZES
from tests.fuzz_functions.programs import draw_program
from tests.fuzz_functions.running import stress_mode
from tests.fuzz_functions.shrinking import report


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz_functions", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="that of the first function; the rest count up")
    add("--count", type=int, default=1000)
    add("--seconds", type=float, default=math.inf)
    add("--size", choices=SIZES, help="by default, a mix of all but huge")
    add("--stress", action="store_true", help="as LAZYTENSOR_STRESS=1")
    add("--ignore", default="", help="kinds of mismatch to count only, with commas")
    add("--show", type=int, default=4, help="programs to print for each kind")
    add("--verbose", action="store_true", help="print each seed first, to find a crash")
    add("--hang", type=float, default=25, help="seconds after which a case has hung")
    return parser.parse_args()


def fuzz(args):
    ignored = HARMLESS | set(args.ignore.split(","))
    mode = " under stress" * args.stress
    counts, start, functions, failures = collections.Counter(), time.monotonic(), 0, 0
    for seed in range(args.seed, args.seed + args.count):
        if time.monotonic() - start > args.seconds:
            break
        if args.verbose:
            print(f"# seed {seed}{mode}", flush=True)
        faulthandler.dump_traceback_later(args.hang, exit=True)
        program = draw_program(seed, args.size)
        found = compare(program)
        functions += 1
        counts.update(found.keys())
        if kinds := [kind for kind in found if kind not in ignored]:
            failures += 1
            if counts[kinds[0]] <= args.show:
                print(f"# seed {seed}{mode}\n{report(program, kinds[0])}", flush=True)
    faulthandler.cancel_dump_traceback_later()
    print(
        f"# {functions} functions from seed {args.seed}{mode}, {failures} mismatched;",
        f"all differences: {dict(counts)}",
    )
    return failures


def main():
    args = parse_arguments()
    faulthandler.enable()
    with stress_mode(True) if args.stress else contextlib.nullcontext():
        return 1 if fuzz(args) else 0


if __name__ == "__main__":
    sys.exit(main())
