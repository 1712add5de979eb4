"""The statements that fill the body of a fused function: updates, normalisations and results."""

import numpy as np

from tests.fuzz.expressions import operand, partner, rearranged, scalar, twin

# Repeats are weights.
_OPERATORS = ["add", "sub", "mul"] * 3 + [
    "truediv",
    "floordiv",
    "mod",
    "xor",
    "and",
    "or",
    "lshift",
]
_STEPS = ["add", "subtract", "subtract", "multiply", "divide", "equal", "greater"]
_FOLDS = ["sum", "sum", "max", "max", "min", "any", "count_nonzero"]


def _numbers(draft, text):
    """Its value, if that is an array of real numbers with at least one element."""
    x = draft.value(text)
    return x if isinstance(x, np.ndarray) and x.ndim and x.size and x.dtype.kind in "biuf" else None


def update_pending(draft):
    """Writes to all of a new value, among views and readers that are made before and between."""
    rng, x = draft.rng, operand(draft)
    starts = [f"cast({x}, {draft.value(x).dtype.str!r})", f"ufunc('add', {x}, {partner(draft, x)})"]
    starts += [f"cast({x}, {rng.choice(['f4', 'f8', 'i4', 'i8'])!r})", f"new(np.stack([{x}, {x}]))"]
    starts += [f"fold('max', {x}, axis=-1, keepdims=True)"]
    name = draft.define(rng.choice(starts))
    if not name or not isinstance(draft.value(name), np.ndarray):
        return
    aliases = [name]
    for _ in range(rng.randint(1, 5)):
        target = rng.choice(aliases)
        if rng.random() < 0.3:
            aliases.append(draft.define(rearranged(draft, target)) or name)
        if rng.random() < 0.4:
            draft.define(f"ufunc('add', {target}, {partner(draft, target)})")
        while rng.random() < 0.4:
            target = rearranged(draft, target)
        _update(draft, target)
    if rng.random() < 0.7:
        draft.say(f"give({rng.choice(aliases)})")


def update_any(draft):
    """The same writes, to an argument or to whatever else there is."""
    target = rearranged(draft, draft.pick())
    x = draft.value(target)
    if isinstance(x, np.ndarray) and x.flags.writeable:
        _update(draft, target)


def _update(draft, target):
    rng, value = draft.rng, partner(draft, target)
    options = [f"in_place({rng.choice(_OPERATORS)!r}, {target}, {value})"] * 3
    options += [f"put({target}, ..., {value})"]
    if (x := _numbers(draft, target)) is not None:
        axis = rng.choice([None, rng.randrange(x.ndim)])
        folded = f"fold('max', {target}, axis={axis}, keepdims=True)"
        options += [f"in_place('sub', {target}, {folded})", *[_masked(draft, target, x)] * 3]
    draft.say(rng.choice(options))


def _masked(draft, target, x):
    rng = draft.rng
    rank = rng.choice([x.ndim, x.ndim, rng.randint(1, x.ndim)])
    mask = f"new({twin(draft, target)}[..., {'0, ' * (x.ndim - rank)}].real > 2)"
    if rng.random() < 0.2:
        mask = draft.fresh("?", x.shape[:rank], may_be_mapped=False)
    values = [scalar(rng), scalar(rng), f"fold('min', {twin(draft, target)})"]
    values.append(f"new({target}[{mask}] // 2)" if "source" not in mask else "1")
    if rank < x.ndim and x.shape[-1] < 9:
        values += [str(tuple(range(x.shape[-1])))] * 2
    return f"put({target}, {mask}, {rng.choice(values)})"


def shift(draft):
    """Assigns to a slice from others that overlap it, as a solver's step does."""
    rng, name = draft.rng, draft.pick()
    x = _numbers(draft, name)
    if x is None or not x.flags.writeable:
        return
    margins = [min(n - 1, rng.choice([0, 1, 2, 2, n // 2])) for n in x.shape]

    def window():
        starts = [rng.randint(0, margin) for margin in margins]
        ends = [at + n - margin for at, n, margin in zip(starts, x.shape, margins, strict=True)]
        text = f"{name}[{', '.join(map('{}:{}'.format, starts, ends))}]"
        return f"np.flip({text}, {rng.randrange(x.ndim)})" if rng.random() < 0.1 else text

    def plane():
        return f"{name}[..., {rng.randrange(x.shape[-1])}]"

    part = plane if x.ndim > 1 and rng.random() < 0.25 else window
    for _ in range(rng.randint(1, 3)):
        value = part()
        for _ in range(rng.randint(0, 3)):
            value = f"ufunc({rng.choice(_STEPS[:4])!r}, {value}, {part()})"
        if rng.random() < 0.25:
            value = draft.define(value) or value  # A reader that outlives the write.
        options = [f"put({part()}, ..., {value})", f"in_place('add', {part()}, {value})"]
        draft.say(rng.choice(options))


def normalise(draft):
    """Reduces and broadcasts back, several times over, as softmax does."""
    rng, text = draft.rng, operand(draft)
    if (x := _numbers(draft, text)) is None:
        return
    axes = tuple(rng.sample(range(x.ndim), rng.choice([1, 1, rng.randint(1, x.ndim)])))
    if x.dtype.kind == "f" and rng.random() < 0.6:
        # Small whole numbers, whose sum has one right answer.
        text = f"cast(ufunc('greater', {text}, 2), {x.dtype.str!r})"
    first = text
    for _ in range(rng.randint(1, 3)):
        axes = (rng.randrange(x.ndim),) if rng.random() < 0.15 else axes
        folded = f"fold({rng.choice(_FOLDS)!r}, {text}, axis={axes}, keepdims=True)"
        if rng.random() < 0.4 and (name := draft.define(folded)):
            folded = name
            draft.say(f"give({name})")
        other = rng.choice([text, text, first, twin(draft, text)])
        step = draft.define(f"ufunc({rng.choice(_STEPS)!r}, {other}, {folded})")
        text = step if step and _numbers(draft, step) is not None else text
    draft.say(f"give({text})")


def give(draft):
    draft.say(f"give({operand(draft)})")
