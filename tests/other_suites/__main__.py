"""Runs other libraries' tests plain and fused, and lists those that pass only plain."""

import argparse
import sys

from tests.other_suites.running import PASSED, Crash, run_suite

_SUITES = [
    "numpy.lib.tests.test_function_base",
    "numpy.lib.tests.test_shape_base",
    "numpy.lib.tests.test_arraypad",
    "scipy.ndimage",
    "sklearn.metrics.tests.test_regression",
]
_LEAST_SHARE = 0.995


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.other_suites", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", default=_SUITES, metavar="suite", help="a module or a package of tests"
    )
    return parser.parse_args()


def compare(suite):
    """How many tests pass plain, and why each of those that fail fused does."""
    plain = run_suite(suite, is_fused=False)
    passing = [test for test, outcome in plain.items() if outcome == PASSED]
    if not passing:
        raise Crash("no test passes plain")
    fused = run_suite(suite, is_fused=True)
    lost = {test: fused.get(test, "not run") for test in passing if fused.get(test) != PASSED}
    return len(passing), lost


def main():
    suites = parse_arguments().suites
    width = max(map(len, ["suite", *suites]))

    def print_row(suite, *cells):
        print(f"{suite:{width}}", *(f"{cell:>14}" for cell in cells), flush=True)

    print_row("suite", "passing plain", "passing fused", "share")
    notes, has_failed = [], False
    for suite in suites:
        try:
            plain, lost = compare(suite)
        except Crash as crash:
            print_row(suite, "-", "-", "crashed")
            notes.append(f"{suite}: {crash}")
            has_failed = True
            continue
        fused = plain - len(lost)
        print_row(suite, plain, fused, f"{fused / plain:.2%}")
        if lost:
            lines = (f"  {test}: {reason}" for test, reason in lost.items())
            notes.append("\n".join([f"{suite}: these pass plain but not fused", *lines]))
        if fused / plain < _LEAST_SHARE:
            notes.append(f"{suite}: under {_LEAST_SHARE:.1%} of its tests still pass")
            has_failed = True
    for note in notes:
        print(f"\n{note}")
    return 1 if has_failed else 0


if __name__ == "__main__":
    sys.exit(main())
