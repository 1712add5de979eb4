"""Calls of other people's functions, everyday code, and programs that follow public reports.

The idioms are what is measured, so a timed function is never tuned or tidied.
"""

from benchmarks.calls import everyday, images, numerics, reported, science

CASES = {
    case.name: case
    for topic in (images, science, numerics, everyday, reported)
    for case in topic.CASES
}

GROUPS = {
    group: tuple(name for name, case in CASES.items() if case.group == group)
    for group in ("skimage", "mpl", "scipy", "sklearn", "numpy", "own")
} | {
    "all": tuple(name for name, case in CASES.items() if not case.follows),
    "reported": tuple(name for name, case in CASES.items() if case.follows),
}
