"""The statements that write to an array."""

import numpy as np

from tests.fuzz_functions.draft import REAL, Reject
from tests.fuzz_functions.expressions import partner
from tests.fuzz_functions.operands import (
    basic_key,
    castable,
    element_key,
    fitted,
    indices,
    mask,
    number,
    one_axis,
    summable,
    target,
    variable,
)

_OPERATORS = {"b": "&|^", "c": "+-", "f": "+-*/+"}
_INTEGER_OPERATORS = ["+", "-", "*", "^", "//", "%", ">>", "+"]


def in_place(draft):
    rng, (out, x) = draft.rng, target(draft)
    if rng.random() < 0.1:  # It may be a scalar, or read-only.
        out = variable(draft)
        x = draft.scope[out]
    if not (out.isidentifier() or out.endswith("]")):
        out += "[...]"
    operator = rng.choice(_OPERATORS.get(x.dtype.kind, _INTEGER_OPERATORS))
    return [f"{out} {operator}= {partner(draft, x, REAL)}"]


def assignment(draft):
    rng, (out, x) = draft.rng, target(draft)
    key = rng.choice(["...", basic_key(draft, x.shape), basic_key(draft, x.shape)])
    if rng.random() < 0.1 and x.size:
        key = element_key(draft, x.shape) or "()"
    part = draft.value(f"{out}[{key}]")
    text = castable(draft, partner(draft, part), x.dtype)
    source = draft.value(text)
    if part.ndim == 1 and np.may_share_memory(part, source) and part.strides != source.strides:
        text += ".copy()"  # NumPy itself mishandles this overlap.
    return [f"{out}[{key}] = {text}"]


def masked_assignment(draft):
    rng, (out, x) = draft.rng, target(draft)
    key = mask(draft, x.shape[: rng.choice([x.ndim] * 4 + [1])])
    if np.may_share_memory(x, draft.value(key)):
        key += ".copy()"  # NumPy reads a mask as it writes.
    roll = rng.random()
    if roll < 0.5:
        scalar = rng.choice([number(draft, x.dtype)] * 4 + ["np.nan"] * (x.dtype.kind == "f"))
        return [f"{out}[{key}] = {scalar}"]
    if roll < 0.65:
        return [f"{out}[{key}] = {castable(draft, fitted(draft, ()), x.dtype)}"]
    if roll < 0.8:
        return [f"{out}[{key}] {rng.choice('+*')}= {number(draft, x.dtype)}"]
    source = castable(draft, fitted(draft, x.shape, exact=True), x.dtype)
    return [f"m = {key}", f"{out}[m] = {source}[m]"]


def call_with_out(draft):
    rng, (out, x) = draft.rng, target(draft, REAL)
    text, roll = fitted(draft, x.shape, REAL), rng.random()
    where = rng.choice([""] * 4 + [f", where={mask(draft, x.shape)}"])
    source = draft.value(text)
    if (where and np.may_share_memory(x, source) and x.dtype != source.dtype) or not x.ndim:
        raise Reject  # NumPy's own results are erratic here.
    if roll < 0.55:
        name = rng.choice(["add", "subtract", "multiply", "divide"] + ["greater"] * (not where))
        call = f"np.{name}({text}, {partner(draft, x, REAL)}, out={out}{where})"
    elif roll < 0.7:
        name = rng.choice(["negative", "abs", "sqrt", "square", "floor"])
        call = f"np.{name}({text}, out={out}{where})"
    elif roll < 0.8:
        call = f"np.clip({text}, 1, 9, out={out})"
    elif roll < 0.9:
        return _reduction_into(draft, out, x)
    else:
        return [f"np.copyto({out}, {text}{where})"]
    return call if rng.random() < 0.4 else [call]


def _reduction_into(draft, out, x):
    rng, text = draft.rng, fitted(draft, x.shape, REAL, exact=True)
    if np.shares_memory(x, draft.value(text)) or x.itemsize <= 2:
        return call_with_out(draft)
    name, text, row = rng.choice(["sum", "max"]), summable(draft, text), rng.choice([0, -1])
    return [f"np.{name}({text}, axis=0, out={out}[{row}, ...])"]


def other_write(draft):
    out, x = target(draft, REAL)
    if not x.flags.writeable:
        raise Reject  # Some of NumPy's writers let that pass.
    scalar = number(draft, x.dtype)
    options = [
        lambda: [f"{out}.fill({scalar})"],
        lambda: [f"np.putmask({out}, {mask(draft, x.shape)}, {scalar})"],
        lambda: [f"np.put({out}, [0, -1], {scalar})"],
        lambda: [f"np.add.at({out}, [0, 0, -1], {scalar})"],
        lambda: [f"np.fill_diagonal({out}, {scalar})"],
        lambda: [f"np.nan_to_num({out}, copy=False)"],
        lambda: [f"{out}[{indices(draft, (3,), x.shape[0])}] = {scalar}"],
        lambda: [f"{out}[[0, -1]] = {out}[[-1, 0]]"],
        lambda: [f"{out}.sort(axis={one_axis(draft, x)}, kind='stable')"],
        lambda: [f"{out}[0], {out}[-1] = {out}[-1], {out}[0]"],
        *[lambda: f"bump({out}, {partner(draft, x, REAL)})"] * 2,
        lambda: [f"np.put_along_axis({out}, np.argmax({out}, 0, keepdims=True), {scalar}, 0)"],
    ]
    return draft.rng.choice(options)()
