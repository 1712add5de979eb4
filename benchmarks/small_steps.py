"""Time single steps on small tensors, where fixed costs are all, as multiples of NumPy's speed."""

import gc
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from timeit import Timer
from typing import Any, NamedTuple

import numpy as np

import lazytensor as lt
from benchmarks import system
from benchmarks.cases import Array
from benchmarks.checks import Tolerance, check
from benchmarks.display import MICROSECOND, figure, markdown_table, median_time, paragraphs
from benchmarks.timing import best_per_call, time_calls
from benchmarks.turns import median_ratio, take_turns

_SECONDS_PER_TURN = 0.01
_SUM = Tolerance(1e-12, 1e-12)

Wrap = Callable[[Array], Any]


class Step(NamedTuple):
    """A statement about `a` and `b`."""

    code: str
    gives: str
    """An "array", a "scalar", or "nothing" if it writes to `a`."""
    tolerance: Tolerance | None = None

    @property
    def statement(self) -> str:
        """The code that is timed, for tensors and for ndarrays alike."""
        return f"finish({self.code})" if self.gives == "array" else self.code


# The writes only assign, or add what they leave unchanged, so repeats cannot overflow.
STEPS = (
    Step("a[3, 4]", "scalar"),
    Step("a[3, 4] = 1.0", "nothing"),
    Step("a[3, 4] += a[3, 5] * 2", "nothing"),
    Step("a[1:-1, 2:]", "array"),
    Step("a[3] = b[4]", "nothing"),
    Step("a[1:-1] += b[2:]", "nothing"),
    Step("a + b", "array"),
    Step("(a + b) * 2 - a / b + 1", "array"),
    Step("np.where(a > 0, a, b)", "array"),
    Step("np.exp(b)", "array"),
    Step("np.stack([a, b])", "array"),
    Step("float(a.sum())", "scalar", _SUM),
    Step("a.mean(0)", "array", _SUM),
    Step("float(a[0] @ b[1])", "scalar", _SUM),
    Step("int(a.argmax())", "scalar"),
)

SIDES = (8, 16, 32, 64, 128, 256, 512, 1024)
_WHOLE_JOB = {
    "numpy": "a * b + 1",
    "lazytensor": "(lt.asarray(a) * lt.asarray(b) + 1).materialize()",
}
_WRAPS: dict[str, Wrap] = {"numpy": np.asarray, "lazytensor": lt.asarray}


def _namespace(wrap: Wrap = np.asarray, side: int = 32, dtype: str = "f8") -> dict[str, Any]:
    a, b = (np.random.default_rng(seed).standard_normal((side, side), dtype) for seed in (0, 1))
    finish = lt.LazyTensor.materialize if wrap is lt.asarray else np.ascontiguousarray
    return {"gc": gc, "np": np, "lt": lt, "finish": finish, "a": wrap(a), "b": wrap(b)}


def _outcome(step: Step, wrap: Wrap) -> Array:
    names = _namespace(wrap)
    if step.gives == "nothing":
        exec(step.statement, names)
        return np.asarray(names["a"])
    return np.asarray(eval(step.statement, names))


def check_step(step: Step) -> None:
    """Raise `WrongResultError` unless the step does to tensors what it does to ndarrays."""
    check(_outcome(step, lt.asarray), _outcome(step, np.asarray), tolerance=step.tolerance)


def check_whole_job(side: int) -> None:
    """Raise `WrongResultError` unless the whole job gives NumPy's bits at this size."""
    names = _namespace(side=side, dtype="f4")
    check(eval(_WHOLE_JOB["lazytensor"], names), eval(_WHOLE_JOB["numpy"], names))


def _turn(statement: str, names: dict[str, Any], *, writes: bool = False) -> float:
    # timeit turns the collector off, but a program pays for it.
    timer = Timer(statement, "gc.enable()", globals=names)

    def time_batch(calls: int) -> float:
        seconds = timer.timeit(calls)
        # A write that was put off is paid for here.
        return seconds + time_calls(partial(np.asarray, names["a"])) if writes else seconds

    return best_per_call(time_batch, _SECONDS_PER_TURN)


def _time_step(step: Step, turns: int) -> dict[str, list[float]]:
    check_step(step)
    turn = partial(_turn, step.statement, writes=step.gives == "nothing")
    return take_turns({who: partial(turn, _namespace(wrap)) for who, wrap in _WRAPS.items()}, turns)


def _time_whole_job(side: int, turns: int) -> dict[str, list[float]]:
    check_whole_job(side)
    names = _namespace(side=side, dtype="f4")
    return take_turns({who: partial(_turn, code, names) for who, code in _WHOLE_JOB.items()}, turns)


def _multiple(seconds: dict[str, list[float]]) -> float:
    return median_ratio(seconds["numpy"], seconds["lazytensor"])


def _table(title: str, timings: dict[str, dict[str, list[float]]]) -> str:
    rows = (
        [label, *(median_time(s, MICROSECOND) for s in times.values()), figure(_multiple(times))]
        for label, times in timings.items()
    )
    return markdown_table([title, "NumPy, µs", "lazytensor", "x NumPy"], rows)


def main() -> None:
    """Run the command."""
    args = system.parser("benchmarks.small_steps", __doc__).parse_args()
    system.enter(args.threads, args.allocator)
    steps = {f"`{step.code}`": _time_step(step, args.turns) for step in STEPS}
    sizes = {f"`({side}, {side})`": _time_whole_job(side, args.turns) for side in SIDES}
    multiples = {label: _multiple(seconds) for label, seconds in steps.items()}
    worst = min(multiples, key=multiples.__getitem__)
    print(
        paragraphs(
            f"{system.describe(args.threads, args.allocator)}.",
            _table("f64 `(32, 32)`", steps),
            f"All {len(steps)} steps: {figure(geometric_mean(multiples.values()))} x NumPy's speed "
            f"(geometric mean). The worst is {worst}, at {figure(multiples[worst])}.",
            _table("f32 `(a * b + 1).materialize()`, with wrapping", sizes),
        )
    )


if __name__ == "__main__":
    main()
