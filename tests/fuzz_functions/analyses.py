"""Scans, sorts, searches, counts and contractions. Adding 0 clears the sign of a zero."""

import numpy as np

from tests.fuzz_functions.draft import REAL
from tests.fuzz_functions.expressions import maybe_computed
from tests.fuzz_functions.operands import fitted, indices, one_axis, summable

_TABLES = ["[1, 5]", "[-3, 0, 0, 2.5, 40]", "np.linspace(-20, 20, 41)", "np.arange(-9, 12) ** 3"]


def scan(draft):
    rng, (text, x) = draft.rng, maybe_computed(draft, 0.6)
    axis = one_axis(draft, x)
    ufunc = rng.choice(["maximum", "minimum", "logical_or", "logical_and", "logical_xor", "add"])
    options = [
        f"np.{rng.choice(['', 'nan'])}cum{rng.choice(['sum', 'prod'])}({text}, {axis})",
        f"{text}.cumsum({rng.choice([axis, None])})",
        f"np.cumulative_sum({text}, axis={axis}, include_initial={rng.random() < 0.5})",
        f"(np.{ufunc}.accumulate({text}, {axis}) + 0)",
    ]
    return rng.choice(options)


def order(draft):
    rng, (text, x) = draft.rng, maybe_computed(draft, 0.6)
    axis = rng.randrange(x.ndim)
    short = f"{text}[{':, ' * axis}:{rng.choice([2, 3, 4, 5, 9, 32])}]"
    call = rng.choice([f"sort({short}, ", f"median({short}, ", f"partition({short}, 1, "])
    return f"(np.{call}{axis}) + 0)"


def search(draft):
    rng, (text, _) = draft.rng, maybe_computed(draft, 0.6)
    table = rng.choice(_TABLES)
    options = [
        f"np.searchsorted({table}, {text}, {rng.choice(['left', 'right'])!r})",
        f"np.digitize({text}, {table}[::{rng.choice([1, -1])}], {rng.random() < 0.5})",
        f"np.interp({text}, {table}, np.cos({table}){rng.choice(['', ', -1, 7'])})",
        f"np.isin({text}, {table}, invert={rng.random() < 0.3})",
    ]
    return rng.choice(options)


def count(draft):
    rng, (text, x) = draft.rng, maybe_computed(draft, 0.6)
    bins = rng.choice(["7", "256", "40, (-10, 30)", *_TABLES])
    other = fitted(draft, x.shape, REAL, exact=True)
    options = [
        f"np.bincount({indices(draft, x.shape, 300)}.ravel() % 211)",
        f"np.histogram({text}, {bins})[{rng.choice([0, 0, 1])}]",
        f"np.histogram2d({text}.ravel(), {other}.ravel(), 9, [(-9, 9), (0, 45)])[0]",
    ]
    return rng.choice(options)


def contraction(draft):
    rng, (text, x) = draft.rng, maybe_computed(draft, 0.6)
    other = fitted(draft, x.shape, REAL, exact=True)
    left, right = summable(draft, text), summable(draft, other)
    if np.result_type(x, draft.value(other)).kind == "f":
        left, right = f"whole({text} % 4)", f"whole({other} % 4)"
    axes = "ijklmnop"[: x.ndim]
    kept = "".join(rng.sample(axes, rng.randint(0, x.ndim)))
    if x.ndim > 2 and rng.random() < 0.5:
        return f"({left}[..., :3, :3] @ {right}[..., :3, :3].mT + 0)"
    return f"(np.einsum('{axes},{axes}->{kept}', {left}, {right}) + 0)"
