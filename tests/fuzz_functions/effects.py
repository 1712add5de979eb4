"""The statements that rebind, loop, raise, or let a value out through the list `log`."""

import numpy as np

from tests.fuzz_functions.draft import REAL, Reject
from tests.fuzz_functions.expressions import expression, partner
from tests.fuzz_functions.operands import indices, one_axis, operand, target, variable


def rebind_or_observe(draft):
    rng, name = draft.rng, variable(draft)
    roll = rng.random()
    if roll < 0.5:  # Rebinding drops the only reference to a value.
        return [f"{name} = {expression(draft, name, depth=1)}"]
    if roll < 0.65:
        return name
    if roll < 0.8:
        return [f"log.append({operand(draft)})"]
    if roll < 0.9:
        text = expression(draft, operand(draft))
        return [f"{text}.{rng.choice(['tobytes()', 'shape', 'any().item()'])}"]
    return [f"{name}.tobytes()"]


def recurrence(draft):
    """A loop whose value feeds its next turn, at times past the depth that forces evaluation."""
    rng, name = draft.rng, variable(draft, "iuf", least_rank=1)
    x = draft.scope[name]
    turns = rng.choice([2, 5, 20, 150, 450] if x.size < 20000 else [2, 3, 8])
    axis = one_axis(draft, x)
    others = [
        f"np.roll({name}, 1, {axis})",
        f"np.flip({name}, {axis})",
        f"({name}.max({axis}, keepdims=True) + 0)",
        partner(draft, x, REAL),
        f"np.take({name}, {indices(draft, (x.shape[axis],), x.shape[axis])}, {axis})",
        f"{name}.T",
        f"np.pad({name}, 1)[{'2:, ' * x.ndim}]",
    ]
    other = rng.choice(others)
    if np.broadcast_shapes(x.shape, np.shape(draft.value(other))) != x.shape:
        raise Reject
    updates = [
        f"{name} = {name} - {other}",
        f"{name} -= {other}",
        f"{name}[...] = {name} + {other}",
        f"{name} = np.where({name} > 3, {other}, {name} + 1)",
    ]
    lines = [rng.choice(updates)]
    if rng.random() < 0.5:
        out, written = target(draft, "iuf")
        lines.append(f"{out}[i % {written.shape[0]}] += 1")
    if rng.random() < 0.3:
        lines.append(f"log.append({name}.max() + 0)")
    return [f"for i in range({turns}):", *(f"    {line}" for line in lines)]


def caught_error(draft):
    text = operand(draft, least_rank=1)
    x = draft.value(text)
    mistakes = [
        f"{text}[{x.shape[0]}]",
        f"{text} + np.ones({x.shape[-1] + 2})",
        f"{text}.sum(axis=7)",
        f"{text}.reshape({x.size + 1})",
        f"np.take({text}, np.arange({x.size + 1}))",
        f"{text}[:0].max()",
        f"bool({text})",
        f"{text}[..., np.arange({x.shape[-1] + 1})]",
        f"np.add({text}, 0.5, out={text})",
        f"{text}[...] = np.ones({x.shape[-1] + 2})",
        f"{text} + 10**30",
    ]
    mistake = draft.rng.choice(mistakes)
    return ["try:", f"    {mistake}", "except Exception as e:", "    log.append(type(e).__name__)"]
