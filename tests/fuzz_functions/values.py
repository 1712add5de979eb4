"""The statements that give a new value."""

import numpy as np

from tests.fuzz_functions.draft import REAL, Reject
from tests.fuzz_functions.expressions import expression, maybe_computed, partner
from tests.fuzz_functions.operands import (
    element_key,
    fitted,
    indices,
    mask,
    one_axis,
    operand,
    some_axes,
    summable,
    variable,
    viewed,
)

_REDUCTIONS = [
    *["sum", "sum", "mean", "max", "min", "any", "all", "count_nonzero"],
    *["nanmax", "nanmin", "nansum", "nanmean", "ptp", "prod"],
]
_LOOSE_REDUCTIONS = [
    *["sum", "mean", "var", "std", "nansum", "nanmean", "nanvar", "nanstd"],
    *["average", "linalg.norm"],
]
_BORDERS = ["constant", "edge", "reflect", "wrap", "symmetric"]
_KEEPDIMS = ["", ", keepdims=True"]


def view(draft):
    return viewed(draft, variable(draft, least_rank=1))


def elementwise(draft):
    return expression(draft, operand(draft), depth=2)


def reduction(draft):
    rng, (text, x) = draft.rng, maybe_computed(draft, 0.3)
    kind = x.dtype.kind
    options = f"axis={some_axes(draft, x)}{rng.choice(_KEEPDIMS)}"
    name = rng.choice(_REDUCTIONS)
    if (name == "prod" and kind == "f") or kind == "c":
        raise Reject
    if "sum" in name or "mean" in name:
        text = summable(draft, text)
        if "mean" in name and kind in "iu":
            text = f"({text} % 7)"
        if "nan" in name and kind == "f":
            text = f"np.where({mask(draft, x.shape)}, np.nan, {text})"
    if name in ("sum", "max", "min", "any", "all", "mean") and rng.random() < 0.2:
        options += f", where={mask(draft, x.shape)}" + ", initial=1" * (name in ("max", "min"))
    is_method = hasattr(x, name) and rng.random() < 0.5
    call = f"{text}.{name}({options})" if is_method else f"np.{name}({text}, {options})"
    return f"({call} + 0)" if kind == "f" and name not in ("any", "all") else call


def loose_reduction(draft):
    """Its rounding depends on the order of the sum, so no later statement may use it."""
    text = operand(draft, REAL, least_rank=1)
    x = draft.value(text)
    if x.dtype == "float16" or not x.size:
        raise Reject
    if np.abs(x[np.isfinite(x)].astype(float)).max(initial=0) > 1e6:
        raise Reject
    call = f"np.{draft.rng.choice(_LOOSE_REDUCTIONS)}(np.abs({text}), axis={some_axes(draft, x)})"
    wider = call.replace(f"np.abs({text})", f"np.abs({text}).astype(float)")
    if not np.allclose(draft.value(call), draft.value(wider), 1e-2, 5e-3, equal_nan=True):
        raise Reject  # NumPy's own result is too far out to judge by.
    return [f"{draft.new_name('loose')} = {call}"]


def gather(draft):
    rng, text = draft.rng, operand(draft, least_rank=1)
    x = draft.value(text)
    axis = one_axis(draft, x) % x.ndim
    extent, earlier_axes, roll = x.shape[axis], ":, " * axis, rng.random()
    if roll < 0.25:
        count = rng.choice([extent, extent, 3, extent // 2 + 1])
        return f"{text}[{earlier_axes}{indices(draft, (count,), extent)}]"
    if roll < 0.45:
        places = indices(draft, (extent,), extent)
        mode = rng.choice(["", ", mode='clip'", ", mode='wrap'"])
        return f"np.take({text}, {places}, axis={axis}{mode})"
    if roll < 0.6:
        return f"np.take_along_axis({text}, {indices(draft, x.shape, extent)}, {axis})"
    if roll < 0.72:
        return f"{text}.flatten()[{indices(draft, draft.shape, x.size)}]"
    if roll < 0.84:
        shape = draft.scope[variable(draft, least_rank=1)].shape
        return f"{text}[{', '.join(indices(draft, shape, each) for each in x.shape)}]"
    if roll < 0.92:
        places = [rng.randrange(-extent, extent) for _ in range(rng.choice([1, 2, 3]))]
        return f"{text}[{earlier_axes}{places}]"
    return f"{text}[{mask(draft, x.shape)}]"


def search(draft):
    rng, (text, x) = draft.rng, maybe_computed(draft, 0.5)
    axis = rng.choice([None] + [one_axis(draft, x)] * 3)
    return f"np.{rng.choice(['argmax', 'argmin'])}({text}, axis={axis}{rng.choice(_KEEPDIMS)})"


def join(draft):
    rng, text = draft.rng, operand(draft, least_rank=1)
    x, roll = draft.value(text), rng.random()

    def axis():
        return one_axis(draft, x)

    if roll < 0.5:
        others = [fitted(draft, x.shape, exact=True) for _ in range(rng.choice([0, 1, 1, 2]))]
        parts = ", ".join(
            expression(draft, part) if rng.random() < 0.3 else part for part in [text, *others]
        )
        return f"np.{rng.choice(['stack', 'concatenate'])}([{parts}], axis={axis()})"
    if roll < 0.75:
        widths = [(rng.choice([0, 0, 1, 2]), rng.choice([0, 1, 3])) for _ in x.shape]
        border = rng.choice(["constant_values=1", *(f"mode={mode!r}" for mode in _BORDERS)])
        return f"np.pad({text}, {widths}, {border})"
    options = [
        f"np.roll({text}, {rng.randint(-5, 5)}, {rng.choice([None, axis(), axis()])})",
        f"np.roll({text}, (1, -1), (0, -1))",
        f"np.repeat({text}, {rng.choice([1, 2, 3])}, {axis()})",
        f"np.tile({text}, {rng.choice([1, 2, (2, 1), (1, 2)])})",
        f"np.diff({text}, {rng.choice([0, 1, 1, 2])}, {axis()})",
    ]
    return rng.choice(options)


def other_call(draft):
    rng, text = draft.rng, operand(draft, REAL, least_rank=1)
    x = draft.value(text)
    axis = one_axis(draft, x)

    def select():
        masks = f"[{mask(draft, x.shape)}, {mask(draft, x.shape)}]"
        return f"np.select({masks}, [{text}, {partner(draft, x, REAL)}], 1)"

    def product():
        left, shape = summable(draft, text), (x.shape[-1], 2)[: rng.choice([1, 2])]
        return f"({left} @ np.ones({shape}, {x.dtype.name!r}) + 0)"

    options = [
        lambda: f"(np.sort({text}, {axis}) + 0)",
        lambda: f"np.cumsum({summable(draft, text)}, {axis})",
        lambda: f"np.{rng.choice(['zeros_like', 'ones_like', 'copy'])}({text})",
        lambda: f"np.full_like({text}, 3)",
        lambda: f"np.zeros({x.shape}, {rng.choice(draft.dtypes)!r})",
        lambda: f"np.array({text})",
        select,
        product,
        lambda: f"(np.vecdot({summable(draft, text)}, {summable(draft, text)}) + 0)",
        lambda: f"np.triu(np.atleast_2d({text}))",
        lambda: f"np.argsort({text}, {axis}, kind='stable')",
        lambda: f"{text}[{element_key(draft, x.shape)}]",
        lambda: f"scale({text})[{rng.randrange(2)}]",
        lambda: f"{text}.flatten()",
        lambda: f"{text}.astype({x.dtype.name!r}, order='F')",
    ]
    return rng.choice(options)()
