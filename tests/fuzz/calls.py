"""The statements whose calls read their sources at once, unless a fused function is running."""

import math

import numpy as np

from tests.fuzz.draft import dtype_text
from tests.fuzz.expressions import operand, partner, scalar, twin, viewed

# Repeats are weights.
_INDEX_DTYPES = ["i8", "i8", "i8", "i4", "u1", "i1", "u2", "u4", "u8", ">i4"]
_BORDERS = ["edge", "reflect", "symmetric", "wrap"]


def _array(draft, kinds="biufcSUVMm"):
    """An operand that has axes and elements, and its value; else None twice."""
    text = operand(draft)
    if draft.rng.random() < 0.3 and draft.value(text).dtype.kind in "iuf":
        text = draft.define(f"ufunc('add', {text}, {partner(draft, text)})") or text  # Pending.
    x = draft.value(text)
    return (text, x) if x.ndim and x.size and x.dtype.kind in kinds else (None, None)


def _define(draft, text, *, then_view=0.3):
    name = draft.define(text)
    if name and draft.rng.random() < then_view:
        draft.define(viewed(draft, name))


def _indices(draft, extent, shape):
    """As a list, an ndarray, a tensor or a pending value. A few are out of range."""
    rng = draft.rng
    low, high = rng.choice([0, 0, -extent]), extent + (rng.random() < 0.03)
    text = f"indices({rng.randrange(10**6)}, {low}, {high}, {shape}, {rng.choice(_INDEX_DTYPES)!r})"
    if not shape:
        return rng.choice([text, f"wrap({text})"])  # A scalar would give a view.
    options = [text, f"wrap({text})", f"new(wrap({text}) // 2)"]
    return rng.choice(options + [f"{text}.tolist()"] * (math.prod(shape) < 40))


def _block(draft, room):
    """A shape of at most `room` elements."""
    rng = draft.rng
    shape = [rng.choice([1, 2, 3, 5, 17, 70, 300]) for _ in range(rng.choice([0, 1, 1, 1, 2, 2]))]
    return tuple(shape) if math.prod(shape) <= room else (max(1, min(room, 3)),)


def index(draft):
    rng, (text, x) = draft.rng, _array(draft)
    if text is None:
        return
    axes = rng.sample(range(x.ndim), rng.randint(1, min(3, x.ndim)))
    block = _block(draft, draft.max_size * math.prod(x.shape[k] for k in axes) // x.size)
    parts = []
    for axis, extent in enumerate(x.shape):
        if axis in axes:
            parts.append(_indices(draft, extent, tuple(rng.choice([n, n, 1]) for n in block)))
        else:
            parts.append(rng.choice([":", ":", ":", "::-1", "::2", str(rng.randrange(extent))]))
    if rng.random() < 0.2:
        parts.insert(rng.randint(0, len(parts)), rng.choice(["None", "..."]))
    _define(draft, f"new({text}[{', '.join(parts)}])")


def take(draft):
    rng, (text, x) = draft.rng, _array(draft)
    if text is None:
        return
    axis, kind = rng.randrange(x.ndim), rng.choice(["axis", "flat", "along", "table"])
    extent = x.shape[axis]
    if kind == "along":
        shape = [rng.choice([n, n, n, 1]) for n in x.shape]
        shape[axis] = rng.choice([1, 2, extent])
        picks = _indices(draft, extent, tuple(shape)).removesuffix(".tolist()")
        _define(draft, f"new(np.take_along_axis({text}, {picks}, {axis}))")
    elif kind == "table" and x.dtype.kind in "iu":
        length = rng.choice([2, 100, 127])
        table = f"wrap({draft.fresh(rng.choice(['u1', 'f4', 'c16']), (length,))})"
        _define(draft, f"new({table}[{text} % {length}])")
    else:
        axis, extent = (None, x.size) if kind == "flat" else (axis, extent)
        mode = rng.choice(["raise", "raise", "clip", "wrap"])
        block = _block(draft, draft.max_size * extent // x.size)
        picks = _indices(draft, extent * (1 if mode == "raise" else 3), block)
        _define(draft, f"new(np.take({text}, {picks}, {axis}, mode={mode!r}))")


def search(draft):
    rng, (text, x) = draft.rng, _array(draft, "biuf")
    if text is not None:
        axis, name = rng.choice([None, *range(x.ndim)]), rng.choice(["argmax", "argmin"])
        _define(draft, f"new(np.{name}({text}, {axis}, keepdims={rng.random() < 0.4}))")


def reduce_some(draft):
    """Skips NaNs, or takes `where=`, `initial=` or `out=`."""
    rng, (text, x) = draft.rng, _array(draft, "biuf")
    if text is None:
        return
    if x.dtype.kind == "f" and rng.random() < 0.6:
        text = draft.define(f"new(np.where({twin(draft, text)}.real > 5, np.nan, {text}))") or text
    axes = tuple(rng.sample(range(x.ndim), rng.randint(1, x.ndim)))
    options = f"axis={rng.choice([axes, axes[0], None])}, keepdims={rng.random() < 0.5}"
    if has_mask := rng.random() < 0.4:
        options += f", where=new({partner(draft, text, scalars=0)} != 2)"
    prefix = rng.choice(["", "nan"])
    if rng.random() < 0.3:
        name = prefix + rng.choice(["mean", "var", "std"])
        draft.say(f"seen = near({name!r}, {text}, {options})")
        return
    name = rng.choice([prefix + stem for stem in ("sum", "prod", "min", "max")] + ["any", "all"])
    if name not in ("any", "all") and (has_mask or rng.random() < 0.3):
        options += f", initial={rng.choice(['0', '3', 'scalar(1, 7)'])}"
    if (result := draft.define(f"fold({name!r}, {text}, {options})")) and rng.random() < 0.3:
        y = draft.value(result)
        if isinstance(y, np.ndarray) and y.dtype.kind != "f":
            out = rng.choice([result, f"wrap({draft.fresh(dtype_text(y), y.shape)})"])
            draft.say(f"fold({name!r}, {text}, {options}, out={out})")


def weigh(draft):
    """Thin products, and the statistics that are built like them."""
    rng, (text, x) = draft.rng, _array(draft, "biuf")
    if text is None:
        return
    axis, dtype = rng.randrange(x.ndim), rng.choice([dtype_text(x), "i2", "f4", "f8"])
    thin = f"np.moveaxis({text}, {axis}, -1)[..., :4]"
    sides = (min(x.shape[axis], 4), *rng.choice([(), (1,), (3,), (4,)]))
    weights = f"indices({rng.randrange(10**6)}, -3, 4, {sides}, {dtype!r})"
    line = f"indices({rng.randrange(10**6)}, 0, 4, {x.shape[axis : axis + 1]}, {dtype!r})"
    norm = f"ord={rng.choice(['0', '1', '2', 'np.inf', '-np.inf'])}, axis={axis}"
    options = [
        f"product({rng.choice(['dot', 'matmul'])!r}, {thin}, {weights})",
        f"product('matmul', {weights}.T, np.atleast_2d({thin}).mT)",
        f"product('vecdot', {text}, {twin(draft, text)}, axis={axis})",
        f"product('average', {text}, weights={line}, axis={axis})",
        f"product({rng.choice(['norm', 'vector_norm'])!r}, {text}, {norm})",
        f"fold('ptp', {text}, axis={rng.choice([None, axis])})",
    ]
    _define(draft, rng.choice(options))


def repeat(draft):
    rng, (text, x) = draft.rng, _array(draft)
    if text is None or 4 * x.size > draft.max_size:
        return
    axis, other = rng.randrange(x.ndim), rng.randrange(x.ndim)
    reps = rng.sample([1, 1, 2, 2], rng.randint(1, 4))
    widths = [(0, 0)] * x.ndim
    widths[axis], widths[other] = [(rng.randint(0, 3), rng.randint(0, 2)) for _ in range(2)]
    ends = rng.choice(["", "", ", prepend=1", f", append={twin(draft, text)}"])
    options = [
        f"np.repeat({text}, {rng.randint(1, 4)}, {rng.choice([None, axis, axis])})",
        f"np.tile({text}, {reps})",
        f"np.roll({text}, {rng.randint(-9, 9)}, {rng.choice([None, axis, (axis, other)])})",
        f"np.pad({text}, {widths}, {rng.choice(_BORDERS)!r})",
    ]
    if x.dtype.kind in "biufc":
        options.append(f"np.diff({text}, {rng.choice([1, 1, 2, 3])}, {axis}{ends})")
    _define(draft, f"new({rng.choice(options)})", then_view=0.5)


def choose(draft):
    rng, (text, _) = draft.rng, _array(draft, "biuf")
    if text is None:
        return
    masks = ", ".join(f"{twin(draft, text)}.real > {limit}" for limit in (4, 0))
    values = f"[{text}, {partner(draft, text)}], {partner(draft, text, scalars=0.6)}"
    left, right = rng.sample([text, partner(draft, text)], 2)
    options = [
        f"np.nan_to_num({text})",
        f"np.nan_to_num({text}, {rng.choice(['nan', 'posinf', 'neginf'])}={scalar(rng)})",
        f"np.select([{masks}], {values})",
        f"np.isclose({left}, {right}, 0.25, {rng.choice([0, 1.5])}, {rng.random() < 0.5})",
    ]
    _define(draft, f"new({rng.choice(options)})")


def reinterpret(draft):
    """By way of bfloat16, or as another dtype of the same size."""
    rng, (text, x) = draft.rng, _array(draft, "iuf")
    if text is None:
        return
    if x.dtype.kind == "f":
        text = f"new(np.where(np.isnan({text}), 1, {text}))"  # A NaN's bits are the CPU's choice.
    if name := draft.define(f"cast({text}, {x.dtype.str!r})"):
        options = [
            f"{name}.view('{rng.choice('<>')}{rng.choice('iu')}{x.itemsize}')",
            f"new({name}.astype(bfloat16).astype({rng.choice(['f4', 'f8'])!r}))",
        ]
        draft.tensors.remove(name)  # A NaN written to it later would show its payload.
        _define(draft, rng.choice(options))


WEIGHTS = {
    index: 4,
    take: 3,
    search: 2,
    reduce_some: 4,
    weigh: 2.5,
    repeat: 4,
    choose: 2,
    reinterpret: 1,
}
