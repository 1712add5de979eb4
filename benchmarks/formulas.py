"""Time formulas that are heavy in logarithms and the like, as multiples of NumPy's speed."""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from statistics import geometric_mean
from typing import Any

import numpy as np

import lazytensor as lt
from benchmarks import display, system
from benchmarks.calls.case import INEXACT_RESULT
from benchmarks.calls.inputs import uniform
from benchmarks.checks import check_alike
from benchmarks.timing import best_time
from benchmarks.turns import median_ratio, take_turns

_ELEMENTS = 1 << 21
_SECONDS_PER_TURN = 0.05


def mish(xp: Any, x: Any, y: Any) -> Any:
    """An activation function."""
    z = 8 * (x - y)
    return z * xp.tanh(xp.log1p(xp.exp(z)))


def haversine(xp: Any, x: Any, y: Any) -> Any:
    """The distance from one place on a sphere."""
    chord = xp.sin((x - 0.9) / 2) ** 2 + 0.62 * xp.cos(x) * xp.sin((y - 0.1) / 2) ** 2
    return 2 * xp.arcsin(xp.sqrt(chord))


def lightness(xp: Any, x: Any, y: Any) -> Any:
    """Two gamma-encoded channels, mixed and made perceptual."""
    first, second = (xp.where(c > 0.04, ((c + 0.055) / 1.055) ** 2.4, c / 12.92) for c in (x, y))
    return 1.16 * xp.cbrt(0.3 * first + 0.7 * second) - 0.16


def cross_entropy(xp: Any, x: Any, y: Any) -> Any:
    """The loss of a prediction of two classes."""
    return -(y * xp.log(x) + (1 - y) * xp.log1p(-x))


def spiral(xp: Any, x: Any, y: Any) -> Any:
    """A damped wave in polar coordinates."""
    radius, angle = xp.hypot(x - 0.5, y - 0.5), xp.arctan2(y - 0.5, x - 0.5)
    return xp.exp(-3 * radius) * xp.cos(9 * radius + 2 * angle)


_FORMULAS = (mish, haversine, lightness, cross_entropy, spiral)


def _with_jax(formula: Callable[..., Any], inputs: list[Any]) -> Callable[[], Any]:
    """Compiled beforehand, and with its inputs already on the device."""
    jax = import_module("benchmarks.contenders.with_jax").jax  # That module sets it up.
    compiled, on_device = jax.jit(partial(formula, jax.numpy)), jax.device_put(inputs)
    return lambda: compiled(*on_device).block_until_ready()


def _speedups(formula: Callable[..., Any], dtype: str, turns: int) -> dict[str, float]:
    inputs = [uniform(_ELEMENTS, 0.001, 0.999, dtype, seed) for seed in (0, 1)]
    plain = partial(formula, np, *inputs)
    calls: dict[str, Callable[[], Any]] = {
        "`lt.fuse`": partial(lt.fuse(formula), np, *inputs),
        "with `exact=False`": partial(lt.fuse(formula, exact=False), np, *inputs),
    }
    if find_spec("jax"):
        calls["`jax.jit`"] = _with_jax(formula, inputs)
    for who, call in calls.items():
        check_alike(np.asarray(call()), plain(), INEXACT_RESULT, who)
    contenders = {"numpy": plain} | calls
    seconds = take_turns(
        {who: partial(best_time, call, _SECONDS_PER_TURN) for who, call in contenders.items()},
        turns,
    )
    return {who: median_ratio(seconds["numpy"], seconds[who]) for who in calls}


def main() -> int:
    """Run the command."""
    args = system.parser("benchmarks.formulas", __doc__).parse_args()
    system.enter(args.threads, args.allocator)
    rows = {
        f"{formula.__name__}, {dtype}": _speedups(formula, dtype, args.turns)
        for dtype in ("float32", "float64")
        for formula in _FORMULAS
    }
    columns = list(next(iter(rows.values())))
    means = {who: geometric_mean(row[who] for row in rows.values()) for who in columns}
    cells = (
        [name, *map(display.figure, row.values())]
        for name, row in (rows | {"geometric mean": means}).items()
    )
    conditions = system.describe(args.threads, args.allocator)
    print(
        display.paragraphs(f"{conditions}.", display.markdown_table(["x NumPy", *columns], cells))
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
