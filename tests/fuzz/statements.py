"""The kinds of statement. Each adds a line or a few to a draft, or none if nothing fits."""

import math

import numpy as np

from tests.fuzz import calls, updates
from tests.fuzz.draft import NUMERIC, SWAPPED, Draft, dtype_text
from tests.fuzz.expressions import bare_array, key, operand, partner, position, twin, viewed

# Repeats are weights.
_UNARY = [
    *["negative", "positive", "absolute", "invert", "logical_not", "isnan", "isinf", "isfinite"],
    *["conjugate", "rint", "floor", "ceil", "trunc", "sqrt", "square", "sign", "reciprocal"],
    *["exp", "sin", "tanh", "log1p", "cbrt", "bitwise_count"],
]
_ARITHMETIC = ["add"] * 3 + ["subtract", "multiply"] * 2 + ["divide", "floor_divide"]
_BINARY = [
    *_ARITHMETIC,
    *["remainder", "fmod", "hypot", "gcd", "less", "less_equal", "greater", "equal", "not_equal"],
    *["bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"],
    *["logical_and", "logical_or", "logical_xor"],
]
_FOLDS = ["sum", "sum", "sum", "prod", "min", "max", "any", "all", "count_nonzero"]
_SMALL_INTEGERS = ["i1", "u1", "i2", "u2"]


# Sources and views


def source(draft):
    rng, name = draft.rng, draft.new_name("a")
    dtype = draft.dtype if rng.random() < 0.6 else rng.choice(NUMERIC + SWAPPED)
    if draft.say(f"{name} = {draft.fresh(dtype, draft.shape)}"):
        draft.wrapped.append(name)
        draft.define(f"wrap({name})")


def alias(draft):
    """Wraps the same memory again, at times as other integers."""
    rng = draft.rng
    text = rng.choice(draft.wrapped)
    x = draft.value(text)
    if x.dtype.kind in "iu" and rng.random() < 0.3:
        text += f".view('{rng.choice('<>')}{rng.choice('iu')}{x.itemsize}')"
    draft.define(f"wrap({text}[{key(rng, x.shape)}])")


def view(draft):
    draft.define(viewed(draft, operand(draft)))


def forget(draft):
    if len(draft.tensors) > 2:
        name = draft.rng.choice(draft.tensors[:-1])
        draft.tensors.remove(name)
        draft.say(f"del {name}")


# Elementwise


def unary(draft):
    draft.define(f"ufunc({draft.rng.choice(_UNARY)!r}, {operand(draft)})")


def binary(draft):
    x = operand(draft)
    left, right = draft.rng.sample([x, partner(draft, x)], 2)
    draft.define(f"ufunc({draft.rng.choice(_BINARY)!r}, {left}, {right})")


def where(draft):
    x = operand(draft)
    mask = draft.rng.choice([partner(draft, x, scalars=0), f"{twin(draft, x)} > 2"])
    draft.define(f"new(np.where({mask}, {x}, {partner(draft, x)}))")


def bound_or_round(draft):
    rng, x = draft.rng, operand(draft)
    if draft.value(x).dtype.kind in "biuf":
        options = [
            f"definite(np.clip({x}, {partner(draft, x)}, {partner(draft, x, scalars=0.5)}))",
            f"definite(np.{rng.choice(['minimum', 'maximum'])}({x}, {partner(draft, x)}))",
            f"new(np.round({x}, {rng.randint(0, 2)}))",
        ]
        draft.define(rng.choice(options))


def _one_of_two_outputs(rng, x, divisor):
    call = rng.choice([f"divmod({x}, {divisor})", f"modf({x})", f"frexp({x})"])
    return f"new(np.{call}[{rng.randrange(2)}])"


def two_outputs(draft):
    x = operand(draft)
    if draft.value(x).dtype.kind in "biuf":
        draft.define(_one_of_two_outputs(draft.rng, x, partner(draft, x)))


def two_outputs_of_a_long_row(draft):
    """The output that is dropped needs room too, which shows only on a row of many chunks."""
    rng = draft.rng
    dtype = rng.choice(["i1", "u2", "i4", "i8", "f2", "f4", "f4", "f8", "f8"])
    row = draft.fresh(dtype, [rng.randint(5000, 60_000)], dense=True)
    draft.say(f"seen = get({_one_of_two_outputs(rng, f'wrap({row})', rng.choice([3, 60]))})")


def cast(draft):
    draft.define(f"cast({operand(draft)}, {draft.rng.choice(NUMERIC * 2 + SWAPPED)!r})")


def chain_of_casts(draft):
    """Mostly by way of small integers, for which the planner has shortcuts."""
    rng = draft.rng
    small = f"wrap({draft.fresh(rng.choice(_SMALL_INTEGERS), draft.shape)})"
    between = rng.choices(_SMALL_INTEGERS * 12 + NUMERIC + SWAPPED, k=rng.choice([1, 1, 2, 3]))
    dtypes = ", ".join(map(repr, [*between, rng.choice(NUMERIC)]))
    text = f"cast({rng.choice([small, small, operand(draft)])}, {dtypes})"
    if rng.random() < 0.25:
        text = f"fold('sum', {text}, axis={rng.choice([None, 0, -1])})"
    draft.define(text)


def reused_array(draft):
    """An ndarray that was not wrapped is read as of its line, so it may be refilled on the next."""
    rng, name, x = draft.rng, draft.new_name("a"), operand(draft)
    value = draft.value(x)
    # A mapping counts as wrapped.
    whole = draft.fresh(dtype_text(value), value.shape, may_be_mapped=False)
    array = rng.choice([whole, bare_array(draft, value, may_be_mapped=False)])
    if not draft.say(f"{name} = {array}"):
        return
    stretched = f"np.broadcast_to({name}, {value.shape})"
    left, right = rng.sample([x, rng.choice([name, name, stretched])], 2)
    options = [
        f"ufunc({rng.choice(_BINARY)!r}, {left}, {right})",
        f"new({left} {rng.choice(['+', '-', '=='])} {right})",
        f"new(np.where({rng.choice([name, twin(draft, x)])}, {left}, {right}))",
        f"new(np.{rng.choice(['stack', 'concatenate'])}([{x}, {stretched}]))",
    ]
    if value.dtype.kind in "biuf" and draft.value(name).dtype.kind in "biuf":
        options.append(f"definite({x}.clip({name}, None))")
    draft.define(rng.choice(options))
    draft.say(f"overwrite({name}, {rng.randrange(10**6)})")


def loop(draft):
    """Deep graphs, which are computed early."""
    rng, start = draft.rng, draft.pick()
    x = draft.value(start)
    if not x.ndim or x.dtype.kind not in "iuf" or not x.dtype.isnative:
        return
    rounds = rng.choice([3, 8, 40, 110] if x.size < 20_000 else [2, 5])
    if name := draft.define(f"{start}[...]"):
        steps = [
            f"ufunc({rng.choice(['add', 'subtract'])!r}, {name}, {twin(draft, name)})",
            f"new(np.concatenate([{name}[1:], {name}[:1]]))",
            f"new(np.where({name} > 3, {name} - 3, {name} * 2))",
            f"new({name}.T.reshape({x.shape}) + 1)",
        ]
        draft.say(f"for _ in range({rounds}):\n    {name} = {rng.choice(steps)}")


# New shapes


def join(draft):
    rng, text = draft.rng, operand(draft)
    x, count = draft.value(text), rng.choice([2, 2, 3, 3, 4, 9, 40, 70])
    count = count if count * x.size <= draft.max_size else 2
    pieces = [text, *(twin(draft, text) for _ in range(count - 1))]
    if not x.ndim or rng.random() < 0.4:
        draft.define(f"new(np.stack([{', '.join(pieces)}], {rng.randint(0, x.ndim)}))")
        return
    axis = rng.randrange(x.ndim)
    for at in range(count):
        if rng.random() < 0.4:
            pieces[at] += f"[{':, ' * axis}{rng.randint(0, x.shape[axis])}:]"
    draft.define(f"new(np.concatenate([{', '.join(pieces)}], {axis}))")


def pad(draft):
    rng, text = draft.rng, operand(draft)
    shape = draft.value(text).shape
    widths = [(rng.choice([0, 0, 1, 2, 9]), rng.choice([0, 0, 1, 3])) for _ in shape]
    size = math.prod(n + sum(width) for n, width in zip(shape, widths, strict=True))
    if shape and size <= draft.max_size:
        values = rng.choice(["0", "scalar(1, 5)", "(1, 2)"])
        draft.define(f"new(np.pad({text}, {widths}, constant_values={values}))")


def reduce(draft):
    rng, text = draft.rng, operand(draft)
    x = draft.value(text)
    if x.dtype.kind not in "biufc":
        return
    axes = tuple(rng.sample(range(x.ndim), rng.randint(min(1, x.ndim), x.ndim)))
    options = f"axis={rng.choice([axes, axes[:1], axes[:1], None])}, keepdims={rng.random() < 0.5}"
    if rng.random() < 0.3:
        name = rng.choice(["mean", "var", "std"] + ["sum"] * (x.dtype.kind in "fc"))
        draft.say(f"seen = near({name!r}, {text}, {options})")
    elif (name := rng.choice(_FOLDS)) not in ("min", "max") or x.dtype.kind != "c":
        draft.define(f"fold({name!r}, {text}, {options})")


def own_function(draft):
    """A pixelwise product, a packed matrix or a blocked layout."""
    rng, text = draft.rng, operand(draft)
    x = draft.value(text)
    if x.dtype.kind in "iu" and x.itemsize < 3 and x.ndim:
        scale = rng.choice(["1, 255", "1, 256", "1, 1", "1, 2", "3, 7", "1, 32768"])
        rounding = rng.choice(["toward_zero", "half_up", "half_even"])
        rule = f"Fraction({scale}), {rounding!r}, {rng.choice(['saturate', 'wrap'])!r}"
        draft.define(f"pixel({text}, {partner(draft, text, scalars=0)}, {rule})")
    elif x.ndim >= 2 and rng.random() < 0.3 and x.size * 8 < draft.max_size:
        draft.define(f"pack({text}, {rng.choice([1, 2, 4, 8])}, {rng.choice([1, 2, 3, 4])})")
    elif 0 < x.ndim < 7:
        axis, block = rng.randrange(x.ndim), rng.choice([2, 3, 4, 8, 16])
        if x.size // max(1, x.shape[axis]) * (x.shape[axis] + block) <= draft.max_size:
            order = rng.sample(range(x.ndim), x.ndim)
            draft.define(f"layout({text}, {order}, {axis}, {block}, {rng.random() < 0.3})")


# Writing and reading


def write(draft):
    rng, target = draft.rng, draft.pick()
    while rng.random() < 0.5:
        target = viewed(draft, target, writable=True)
    x = draft.value(target)
    if not isinstance(x, np.ndarray) or not x.ndim or not x.flags.writeable:
        return
    value, same = partner(draft, target), twin(draft, target)
    name = rng.choice([*_ARITHMETIC, "bitwise_xor"])
    options = [
        *[f"put({target}, ..., {value})"] * 2,
        *[f"ufunc({name!r}, {target}, {value}, out={target})"] * 2,
        f"ufunc({name!r}, {same}, {value}, out={target})",
        f"{target}[...] {rng.choice('+-')}= new({value})",
        f"{rng.choice(['into', 'relayout'])}({same}, {target})",
    ]
    if x.dtype.kind in "biufc":
        by_numpy = [
            f"np.asarray({target}, copy=False)[...] = 1",
            f"put({target}, new({same}.real > 2), 1)",
            f"np.copyto({target}, new({same}), where={target}.real > 1)",
        ]
        options.append(rng.choice(by_numpy))
    if x.size:
        options.append(
            f"put({target}, {position(rng, x.shape)}, {target}[{position(rng, x.shape)}])"
        )
    draft.say(rng.choice(options))


def write_to_ndarray(draft):
    """Into a new one, or one that is wrapped."""
    rng, text = draft.rng, operand(draft)
    x = draft.value(text)
    arrays = {name: draft.value(name) for name in draft.wrapped}
    fitting = [name for name, a in arrays.items() if (a.size, a.dtype) == (x.size, x.dtype)]
    if fitting and rng.random() < 0.5:
        draft.say(f"relayout({text}, {rng.choice(fitting)})")
    else:
        draft.say(f"into({text}, {draft.fresh(dtype_text(x), x.shape)})")


def look(draft):
    text = operand(draft)
    x = draft.value(text)
    options = [f"seen = get({text})", f"seen = get({text}, 'F')", f"seen = np.array({text})"]
    options += [f"explain({text})", f"str({text})"]
    if x.size and x.ndim:
        options.append(f"seen = np.array({text}[{position(draft.rng, x.shape)}])")
    draft.say(draft.rng.choice(options))


WEIGHTS = {
    source: 2,
    alias: 2,
    view: 8,
    forget: 4,
    unary: 4,
    binary: 10,
    where: 1.5,
    bound_or_round: 2,
    two_outputs: 1.5,
    two_outputs_of_a_long_row: 1,
    cast: 4,
    chain_of_casts: 5,
    reused_array: 2,
    loop: 0.4,
    join: 4,
    pad: 2,
    reduce: 5,
    own_function: 3,
    write: 6,
    write_to_ndarray: 1.5,
    look: 4,
    updates.update_pending: 1,
    updates.update_any: 1,
    updates.shift: 2,
    updates.normalise: 3,
    updates.give: 2,
    **calls.WEIGHTS,
}
# Little is looked at in a fused function, so that values are still pending when they are written.
FUSED_WEIGHTS = WEIGHTS | {
    look: 0.5,
    two_outputs_of_a_long_row: 0,
    updates.update_pending: 14,
    updates.update_any: 5,
    updates.shift: 6,
    updates.normalise: 8,
    updates.give: 6,
}


def write_program(rng, size, longest, is_fused):
    draft = Draft(rng, size)
    source(draft)
    if draft.tensors:
        # Each program has a mix of its own, so that some are all joins and some all writes.
        usual = FUSED_WEIGHTS if is_fused else WEIGHTS
        weights = [weight * rng.choice([0, 1, 1, 3]) + 0.05 for weight in usual.values()]
        length = rng.randint(3, min(longest, 12) if size == "large" else longest)
        for statement in rng.choices(list(usual), weights, k=length):
            statement(draft)
        for name in draft.tensors:
            if rng.random() < (0.5 if is_fused else 0.1):
                draft.say(f"give({name})")
    return draft.lines
