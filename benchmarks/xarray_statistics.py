"""Time xarray's default statistics on data with NaNs, backed by a tensor and by an ndarray."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

import lazytensor as lt
from benchmarks import system
from benchmarks.cases import Array
from benchmarks.checks import Tolerance, check
from benchmarks.display import MILLISECOND, figure, markdown_table, median_time, paragraphs
from benchmarks.timing import best_time
from benchmarks.turns import median_ratio, take_turns

SHAPE = (120, 180, 360)
DTYPES = ("float32", "float64")
JOBS: dict[str, Callable[[Any], Any]] = {
    "mean()": lambda a: a.mean(),
    'mean("time")': lambda a: a.mean("time"),
    'mean("lon")': lambda a: a.mean("lon"),
    "std()": lambda a: a.std(),
    'std("time")': lambda a: a.std("time"),
    'std("lon")': lambda a: a.std("lon"),
    "coarsen(time=12).mean()": lambda a: a.coarsen(time=12).mean(),
    "coarsen(lat=2, lon=2).mean()": lambda a: a.coarsen(lat=2, lon=2).mean(),
    "coarsen(lat=4, lon=4).mean()": lambda a: a.coarsen(lat=4, lon=4).mean(),
}

_SECONDS_PER_TURN = 0.05
_SUM = Tolerance(1e-4, 1e-4)
_WRAPS: dict[str, Callable[[Array], Any]] = {"numpy": np.asarray, "lazytensor": lt.asarray}


def field(shape: tuple[int, ...], dtype: str) -> Array:
    """Return values of which about one in twenty is NaN."""
    rng = np.random.default_rng(0)
    values: Array = rng.standard_normal(shape, dtype)
    values[rng.random(shape) < 0.05] = np.nan
    return values


def _run(name: str, who: str, values: Array) -> Array:
    labelled = xr.DataArray(_WRAPS[who](values), dims=("time", "lat", "lon"))
    return np.asarray(JOBS[name](labelled).data)


def check_job(name: str, values: Array) -> None:
    """Raise `WrongResultError` unless both kinds of array give the same statistic."""
    check(_run(name, "lazytensor", values), _run(name, "numpy", values), tolerance=_SUM)


def _row(name: str, values: Array, turns: int) -> list[str]:
    check_job(name, values)
    jobs = {who: partial(_run, name, who, values) for who in _WRAPS}
    seconds = take_turns(
        {who: partial(best_time, job, _SECONDS_PER_TURN) for who, job in jobs.items()}, turns
    )
    times = [median_time(each, MILLISECOND) for each in seconds.values()]
    speedup = median_ratio(seconds["numpy"], seconds["lazytensor"])
    return [f"`{name}`", str(values.dtype), *times, figure(speedup)]


def main() -> None:
    """Run the command."""
    args = system.parser("benchmarks.xarray_statistics", __doc__).parse_args()
    system.enter(args.threads, args.allocator)
    fields = [field(SHAPE, dtype) for dtype in DTYPES]
    rows = [_row(name, values, args.turns) for values in fields for name in JOBS]
    header = [f"on `{SHAPE}`", "dtype", "NumPy, ms", "lazytensor", "x NumPy's speed"]
    print(
        paragraphs(
            f"{system.describe(args.threads, args.allocator)}.", markdown_table(header, rows)
        )
    )


if __name__ == "__main__":
    main()
