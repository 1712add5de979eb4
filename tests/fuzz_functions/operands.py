"""The operands of statements, as text. Throughout the package, `x` is an operand's value."""

import numpy as np

from tests.fuzz_functions.draft import NUMERIC, REAL, Reject

_SLICES = ["1:", ":-1", "1:-1", "::-1", "::2", "1::2", "::-2", "2:", ":1", "-1:", "::3"]
_INTEGERS = ["1", "2", "3", "7", "100", "0", "np.uint8(5)"]
_FLOATS = ["1", "2", "0.5", "-1.25", "0.1", "255", "3.7", "0", "np.float32(1.5)", "np.float64(0.3)"]


def variable(draft, kinds=NUMERIC, *, least_rank=0, writeable=False):
    """Favours the recent ones, and those of more than one element."""

    def fits(x):
        if writeable and not (isinstance(x, np.ndarray) and x.flags.writeable):
            return False
        return x.dtype.kind in kinds and x.ndim >= least_rank

    names = [name for name in draft.variables if fits(draft.scope[name])]
    if not names:
        raise Reject
    weights = [
        place * (1 if draft.scope[name].size > 1 else 0.3) for place, name in enumerate(names, 1)
    ]
    return draft.rng.choices(names, weights)[0]


def operand(draft, kinds=NUMERIC, *, least_rank=0, writeable=False):
    """A variable, or a view of one."""
    name = variable(draft, kinds, least_rank=least_rank, writeable=writeable)
    return viewed(draft, name) if draft.rng.random() < 0.3 and draft.scope[name].ndim else name


def target(draft, kinds=NUMERIC):
    """An operand to write to, and its value."""
    text = operand(draft, kinds, writeable=True)
    x = draft.value(text)
    if not isinstance(x, np.ndarray):
        raise Reject
    return text, x


def basic_key(draft, shape):
    rng, parts = draft.rng, []
    for extent in shape:
        roll = rng.random()
        if roll < 0.45 or not extent:
            parts.append(":")
        elif roll < 0.53 and len(shape) > 1:
            parts.append(str(rng.randrange(-extent, extent)))
        elif roll < 0.85:
            parts.append(rng.choice(_SLICES))
        else:
            start = rng.randrange(extent)
            parts.append(f"{start}:{rng.randint(start + (rng.random() < 0.95), extent)}")
    if rng.random() < 0.05:
        parts.insert(rng.randint(0, len(parts)), "None")
    return ", ".join(parts) or "..."


def element_key(draft, shape):
    return ", ".join(str(draft.rng.randrange(extent)) for extent in shape)


def viewed(draft, name):
    rng, x = draft.rng, draft.value(name)
    roll = rng.random()
    if roll < 0.5:
        return f"{name}[{basic_key(draft, x.shape)}]"
    if roll < 0.6:
        return f"{name}.T"
    if roll < 0.68:
        return f"{name}.transpose({tuple(rng.sample(range(x.ndim), x.ndim))})"
    if roll < 0.75:
        return f"np.flip({name}, {one_axis(draft, x)})"
    if roll < 0.9:
        divisor = rng.choice([n for n in (1, 2, 3, 4, 5, *x.shape) if n and x.size % n == 0])
        shapes = ["-1", f"{divisor}, -1", f"-1, {divisor}", x.shape[::-1]]
        return name + rng.choice([".ravel()", *(f".reshape({shape})" for shape in shapes)])
    return _rarely_viewed(draft, name, x)


def _rarely_viewed(draft, name, x):
    rng = draft.rng
    options = [
        f"{name}[...]",
        f"np.expand_dims({name}, {rng.randint(0, x.ndim)})",
        f"np.moveaxis({name}, 0, -1)",
        f"{name}.real",
        f"np.squeeze({name})",
    ]
    if x.ndim > 1:
        options += [f"np.rot90({name})", f"{name}.diagonal()", f"{name}.mT"]
    if x.dtype.kind == "c":
        options += [f"{name}.imag"] * 3
    if x.dtype.kind in "iu" and x.dtype.isnative:
        options += [f"{name}.view('{rng.choice('iu')}{x.itemsize}')"] * 2
    options += [
        f"np.broadcast_to({name}, {(2, *x.shape)})",
        f"windows({name}, 2, axis={one_axis(draft, x)})",
        f"np.array_split({name}, 2, {one_axis(draft, x)})[{rng.randrange(2)}]",
    ]
    return rng.choice(options)


def one_axis(draft, x):
    if not x.ndim:
        raise Reject
    return draft.rng.randrange(-x.ndim, x.ndim)


def some_axes(draft, x):
    rng = draft.rng
    roll = rng.random()
    if roll < 0.25 or not x.ndim:
        return None
    if roll < 0.8:
        return one_axis(draft, x)
    return tuple(rng.sample(range(x.ndim), rng.randint(0, x.ndim)))


def number(draft, dtype):
    if dtype.kind == "b":
        return draft.rng.choice(["True", "False"])
    if dtype.kind in "iu":
        return draft.rng.choice(_INTEGERS + ["-3", "-1"] * (dtype.kind == "i"))
    return draft.rng.choice(_FLOATS)


def fitted(draft, shape, kinds=NUMERIC, *, exact=False):
    """Part of a variable that broadcasts to the shape, or with `exact` has it."""
    rng = draft.rng
    for _ in range(8):
        text = variable(draft, kinds)
        x = draft.scope[text]
        if x.ndim > 1 and rng.random() < 0.2:
            text, x = f"{text}.T", x.T
        if exact and x.ndim != len(shape):
            continue
        wanted = (None,) * (x.ndim - len(shape)) + tuple(shape[max(len(shape) - x.ndim, 0) :])
        parts = []
        for have, want in zip(x.shape, wanted, strict=True):
            parts.append(_fit_axis(rng, have, want, exact))
            if parts[-1] is None:
                break
        else:
            return text if set(parts) <= {":"} else f"{text}[{', '.join(parts)}]"
    raise Reject


def _fit_axis(rng, have, want, exact):
    """The index that fits one extent to another, if any. A `want` of None drops the axis."""
    if not have and want != 0:
        return None
    if want is None:
        return str(rng.randrange(have))
    if have == want:
        return rng.choice([":"] * 9 + ["::-1"] + [":1"] * (not exact and want > 0))
    if have > want:
        step = 2 if have >= 2 * want > 0 and rng.random() < 0.5 else 1
        slack = have - want * step
        start = rng.choice([0, slack, rng.randint(0, slack)])
        return f"{start}:{start + want * step}" + ":2" * (step == 2)
    if exact or (have > 1 and rng.random() < 0.7):
        return None
    return ":1" if have > 1 else ":"


def mask(draft, shape):
    rng, text = draft.rng, fitted(draft, shape, REAL, exact=True)
    if draft.value(text).dtype == bool:
        return rng.choice(["", "~"]) + text
    comparison = f"({text} {rng.choice(['>', '<', '>=', '!='])} {rng.choice([0, 1, 5, 20])})"
    return rng.choice([comparison] * 5 + [f"np.isnan({text})"])


def indices(draft, shape, extent):
    rng = draft.rng
    if not extent:
        raise Reject
    if rng.random() < 0.4:
        text = f"data({rng.randrange(9)}, {tuple(shape)}, 'int64', True)"
        return f"({text} % {extent} - {rng.choice([0, 0, extent])})"
    text = castable(draft, fitted(draft, shape, "iuf", exact=True), "int64")
    return f"({text}.astype({rng.choice(['int64', 'int32'])!r}) % {extent})"


def castable(draft, text, dtype):
    """Keeps floats within the range of any integer, and drops an unwanted imaginary part."""
    have, want = np.asarray(draft.value(text)).dtype.kind, np.dtype(dtype).kind
    if have == "c" and want != "c":
        text = f"{text}.real"
    if have in "fc" and want in "iu":
        text = f"np.clip(np.nan_to_num({text}), 0, 100)"
    return text


def summable(draft, text):
    """Makes the operand's sum exact in any order."""
    dtype = draft.value(text).dtype
    if dtype.kind == "c" or dtype == "float16":
        raise Reject
    return f"whole({text})" if dtype.kind == "f" else text
