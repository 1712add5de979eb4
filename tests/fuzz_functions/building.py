"""The statements that make an array and build it up by writes, or that work on selections."""

import numpy as np

from tests.fuzz_functions.draft import REAL, Reject
from tests.fuzz_functions.expressions import partner
from tests.fuzz_functions.operands import (
    basic_key,
    castable,
    fitted,
    mask,
    number,
    operand,
    target,
)


def constructor(draft):
    rng, text = draft.rng, operand(draft, REAL, least_rank=1)
    x, dtype = draft.value(text), repr(rng.choice(draft.dtypes))
    order, typed = rng.choice("CCF"), rng.choice(["", f", dtype={dtype}"])
    start, step = rng.choice([0, 3, -7, 0.1, 2.5]), rng.choice([1, 1, 2, -3, 0.3, 1e-3])
    bounds = rng.choice([x.size, f"{start}, {start + step * x.size}, {step}"])
    edges = [
        f"{text}[{', '.join(['0'] * k + [':'] + ['0'] * (x.ndim - k - 1))}]"
        for k in (0, x.ndim - 1)
    ]
    options = [
        f"np.{rng.choice(['zeros', 'ones'])}({x.shape}, {dtype}, {order!r})",
        f"np.full({x.shape}, {number(draft, x.dtype)}{typed})",
        f"np.{rng.choice(['zeros', 'ones'])}_like({text}{typed})",
        f"np.full_like({text}, {number(draft, x.dtype)}{typed}, order={rng.choice('KKACF')!r})",
        f"np.full_like({text}, {partner(draft, x, 'biu')})",
        f"np.arange({bounds}{typed})",
        f"np.arange({x.size}{typed}).reshape({x.shape})",
        f"np.linspace({start}, {step}, {x.size}, {rng.choice([True, False])})",
        f"np.indices({x.shape}{typed})[{rng.choice(['0', '-1', '...'])}]",
    ]
    if len(draft.value(edges[0])) * len(draft.value(edges[1])) <= draft.most_elements:
        indexing = rng.choice(["xy", "ij"])
        options += [
            f"np.meshgrid({edges[0]}, {edges[1]}, indexing={indexing!r})[{rng.randrange(2)}]",
            f"np.outer({edges[0]}, {edges[1]})",
            f"np.column_stack([{edges[0]}, {edges[0]}[::-1] * 2])",
        ]
    return rng.choice(options)


def built(draft):
    """A new array, and several writes to it with nothing in between that would fill it."""
    rng, name = draft.rng, draft.new_name("v")
    if rng.random() < 0.5:
        lines = [f"{name} = {constructor(draft)}"]
    elif rng.random() < 0.7:
        lines = [f"{name} = {operand(draft, REAL, least_rank=1)} * 1"]
    else:
        like = operand(draft, REAL, least_rank=1)
        x = draft.value(like)
        axis, cut = rng.randrange(x.ndim), rng.choice([1, 2, -1])
        lines = [f"{name} = np.empty_like({like})"] + [
            f"{name}[{key}] = {like}[{key}]"
            for key in (":, " * axis + part for part in (f":{cut}", f"{cut}:"))
        ]
    draft.execute("\n".join(lines))
    if not 0 < draft.scope[name].size <= draft.most_elements:
        raise Reject
    for _ in range(rng.choice([1, 2, 3, 5, 9])):
        try:
            more = rng.choice([_part_written] * 4 + [selection_written])(draft, name)
            draft.execute("\n".join(more))
        except Exception:
            continue
        lines += more
    draft.execute("\n".join(lines))
    draft.variables.append(name)
    return lines


def _part_written(draft, name):
    rng, x = draft.rng, draft.scope[name]
    view = name + rng.choice([""] * 5 + [".T", ".reshape(-1)", "[::-1]"])
    shape = draft.value(view).shape
    if rng.random() < 0.2 and shape[-1] <= 8:
        keys = [f"..., {k}" for k in rng.sample(range(shape[-1]), rng.randint(1, shape[-1]))]
    else:
        keys = [basic_key(draft, shape)]
    lines = []
    for key in keys:
        part = draft.value(f"{view}[{key}]")
        draft.variables.append(name)  # So that it is often read where it is written.
        try:
            text = castable(draft, partner(draft, part, REAL), x.dtype)
        finally:
            draft.variables.pop()
        if np.ndim(part) == 1 and np.may_share_memory(part, draft.value(text)):
            text += ".copy()"  # NumPy itself mishandles this overlap.
        lines.append(f"{view}[{key}] {rng.choice(['=', '=', '+=', '*='])} {text}")
    return lines


def selection_written(draft, out=None):
    rng = draft.rng
    out, x = target(draft, REAL) if out is None else (out, draft.scope[out])
    if not x.ndim or not x.flags.writeable:
        raise Reject
    rank = rng.choice([x.ndim] * 3 + [1, max(x.ndim - 1, 1)])
    key = mask(draft, x.shape[:rank])
    if np.may_share_memory(x, draft.value(key)):
        key += ".copy()"
    rest = rng.choice(["", "", ", 0", ", -1", ", ..."]) if rank < x.ndim else ""
    # The same mask, an equal one that is computed again, or its opposite.
    used = rng.choice(["m", "m", key, "~m"])
    sources = [out] + [fitted(draft, x.shape, REAL, exact=True) for _ in range(2)]
    a, b = (f"{rng.choice(sources)}[{used}{rest}]" for _ in range(2))
    formulas = [a, f"{a} * 2 + {b}", f"np.sqrt({a})", f"3 / {a}", f"np.log({a}) - {b}"]
    formulas += [f"{a}[::-1]", f"np.where({a} > 2, {b}, 1)", f"{a} // {b}", f"{a} - {b}.max()"]
    value = castable(draft, f"({rng.choice(formulas)})", x.dtype)
    statements = [f"{out}[{used}{rest}] {rng.choice(['=', '=', '+=', '*='])} {value}"] * 6
    if rank == x.ndim:
        other = f"{fitted(draft, x.shape, REAL, exact=True)}.astype({x.dtype.str!r})"
        if x.dtype.kind == "f":
            statements += [f"np.putmask({out}, m, {other})", f"np.place({out}, m, {other}[m])"]
            statements += [f"{out}[...] = np.piecewise({out}, [m], [np.square, lambda v: 1 - v])"]
        statements += [f"np.place({out}, m, {number(draft, x.dtype)})"]
    return [f"m = {key}", rng.choice(statements)]
