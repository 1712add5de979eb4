"""Other people's functions, everyday code, solvers, and programs that follow public reports.

The idioms are what is measured, so a timed function is never tuned or tidied.
"""

from benchmarks.calls import everyday, images, numerics, reported, science, solvers

CASES = {
    case.name: case
    for topic in (images, science, numerics, everyday, reported, solvers)
    for case in topic.CASES
}

_CALLS = ("skimage", "mpl", "scipy", "sklearn", "numpy", "own")

GROUPS = {
    group: tuple(name for name, case in CASES.items() if case.group == group) for group in _CALLS
} | {
    "all": tuple(name for name, case in CASES.items() if case.group in _CALLS),
    "reported": tuple(name for name, case in CASES.items() if case.follows),
    "solvers": tuple(case.name for case in solvers.CASES),
}
