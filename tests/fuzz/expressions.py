"""The operands of statements, as text: views, overlapping twins and scalars."""

import math

from tests.fuzz.draft import NUMERIC, dtype_text

# A replay swaps a scalar for another of its type.
_SCALARS = [
    ["0", "1", "2", "3", "-1", "7", "100", "255"],
    ["0.5", "-0.0", "2.5", "1e30", "np.inf", "np.nan"],
    ["True"],
    ["np.float32(1.5)"],
    ["np.int8(-7)"],
    ["np.uint16(9)"],
    ["np.float64(0.1)"],
]


def key(rng, shape, integers=0.12):
    """A basic index. The ellipsis keeps the result an array."""
    parts = []
    for extent in shape:
        if extent and rng.random() < integers:
            parts.append(str(rng.randrange(-extent, extent)))
        elif rng.random() < 0.45 or extent < 2:
            parts.append(rng.choice([":", ":", "::-1"]))
        else:
            low = rng.choice([0, 1, rng.randint(0, extent // 2)])
            high = extent - rng.randint(0, extent // 3)
            step = rng.choice([1, 1, 1, 2, 3, 5, -1, -2])
            parts.append(f"{low}:{high}:{step}" if step > 0 else f"{high}:{low}:{step}")
    if rng.random() < 0.1:
        parts.insert(rng.randint(0, len(parts)), "None")
    return ", ".join([*parts, "..."])


def position(rng, shape):
    return tuple(rng.randrange(extent) for extent in shape)


def _factors(rng, size):
    found = []
    while size > 1 and len(found) < rng.randint(0, 3):
        divisors = [d for d in range(2, math.isqrt(size) + 1) if size % d == 0]
        found.append(rng.choice(divisors or [1]))
        size //= found[-1]
    return rng.sample([*found, size], len(found) + 1)


def _reshaped(rng, text, shape):
    """Refactors a run of neighbouring axes."""
    first = rng.choice([0, rng.randrange(len(shape))])
    last = rng.choice([len(shape), rng.randint(first + 1, len(shape))])
    shape = (*shape[:first], *_factors(rng, math.prod(shape[first:last])), *shape[last:])
    return f"{text}.reshape({shape}, order={rng.choice('CCCCCF')!r})"


def viewed(draft, text, *, writable=False):
    rng, x = draft.rng, draft.value(text)
    if not x.ndim:
        return f"{text}[None]"
    kinds = ["transpose", "index", "reshape"] * 3
    if not writable:
        kinds += ["broadcast", "windows", "diagonal", "part", "flat", "flip"]
    axis, kind = rng.randrange(x.ndim), rng.choice(kinds)
    if kind == "transpose":
        return f"{text}.transpose({rng.sample(range(x.ndim), x.ndim)})"
    if kind == "index" or not x.size:
        return f"{text}[{key(rng, x.shape)}]"
    if kind == "reshape":
        return _reshaped(rng, text, x.shape)
    if kind == "broadcast":
        shape = tuple(rng.choice([1, 3, 17]) if n == 1 else n for n in (1, *x.shape))
        return f"np.broadcast_to({text}, {shape})" if math.prod(shape) < draft.max_size else text
    if kind == "windows":
        return f"windows({text}, {min(x.shape[axis], rng.randint(1, 3))}, {axis})"
    if kind == "diagonal" and x.ndim > 1:
        first, second = rng.sample(range(x.ndim), 2)
        return f"np.diagonal({text}, {rng.randint(-2, 2)}, {first}, {second})"
    if kind == "part" and x.dtype.kind == "c":
        return f"{text}.{rng.choice(['real', 'imag'])}"
    if kind == "flat":
        return f"{text}.reshape(-1)[{key(rng, (x.size,), integers=0)}]"
    return f"np.flip({text}, {axis})"


def rearranged(draft, text):
    """All of its elements: transposed, reversed, reshaped or as they are."""
    rng, x = draft.rng, draft.value(text)
    if not x.ndim or not x.size:
        return text
    steps = ", ".join(rng.choice([":", "::-1"]) for _ in x.shape)
    options = [text, f"{text}[{steps}]", f"{text}.transpose({rng.sample(range(x.ndim), x.ndim)})"]
    return rng.choice([*options, _reshaped(rng, text, x.shape)])


def operand(draft):
    name = draft.pick()
    return viewed(draft, name) if draft.rng.random() < 0.3 else name


def twin(draft, text):
    """A tensor of the same shape, which often overlaps it."""
    rng, x, options = draft.rng, draft.value(text), [text]
    for name in draft.tensors:
        other = draft.value(name)
        if other.shape == x.shape:
            options += [name, name]
        elif other.size >= x.size > 0 and x.ndim:
            options += _cut_to_shape(rng, name, other, x)
    if x.ndim:
        options.append(f"np.flip({text}, {rng.randrange(x.ndim)})")
        options += [f"{text}.T.reshape({x.shape})", f"{text}.reshape({x.shape[::-1]}).T"]
    return rng.choice(options)


def _cut_to_shape(rng, name, larger, x):
    start = rng.choice([0, larger.size - x.size])
    flat = f"{name}{rng.choice(['', '.T'])}.reshape(-1)"
    options = [f"{flat}[{start}:{start + x.size}].reshape({x.shape})"]
    spare = [have - need for have, need in zip(larger.shape, x.shape, strict=False)]
    if larger.ndim == x.ndim and min(spare) >= 0:
        starts = [rng.choice([0, n, n // 2]) for n in spare]
        crop = ", ".join(f"{at}:{at + n}" for at, n in zip(starts, x.shape, strict=True))
        options += [f"{name}[{crop}]"] * 2
    return options


def scalar(rng):
    (kin,) = rng.choices(_SCALARS, map(len, _SCALARS))
    return f"scalar({rng.choice(kin)}, {rng.choice(kin)})"


def bare_array(draft, x, **options):
    """A new ndarray that broadcasts to the shape of `x`."""
    rng = draft.rng
    shape = [n if rng.random() < 0.6 else 1 for n in x.shape][rng.randint(0, 1) :]
    return draft.fresh(rng.choice([dtype_text(x), rng.choice(NUMERIC)]), shape, **options)


def partner(draft, text, scalars=0.25):
    """A scalar, ndarray or tensor that broadcasts to the same shape."""
    rng, x = draft.rng, draft.value(text)
    if rng.random() < scalars:
        return scalar(rng)
    if rng.random() < 0.15:
        return bare_array(draft, x)
    other = twin(draft, text)
    if x.size and x.ndim and rng.random() < 0.3:
        other += f"[{', '.join(rng.choice([':', ':1', '-1:']) for _ in x.shape)}]"
    return other
