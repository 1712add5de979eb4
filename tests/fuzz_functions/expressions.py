"""Elementwise expressions. Adding 0 clears the sign of a zero, where NumPy's own varies."""

from tests.fuzz_functions.draft import DTYPES, NUMERIC, REAL
from tests.fuzz_functions.operands import castable, fitted, mask, number, operand

_UNARY = [
    *["abs", "negative", "square", "sqrt", "floor", "rint", "ceil", "sign", "isnan"],
    *["logical_not", "isfinite", "trunc", "positive"],
]


def partner(draft, x, kinds=NUMERIC):
    """A number, or something that broadcasts to `x`."""
    roll = draft.rng.random()
    if roll < 0.3:
        return number(draft, x.dtype)
    text = fitted(draft, x.shape, kinds)
    return expression(draft, text) if roll > 0.7 else text


def maybe_computed(draft, share):
    """A real operand, and its value. This share of them are one step on, so may be unfilled."""
    text = operand(draft, REAL, least_rank=1)
    if draft.rng.random() < share:
        text = expression(draft, text)
    return text, draft.value(text)


def expression(draft, text, depth=0):
    """One step on `text`, and up to `depth` more."""
    text = _step(draft, text, takes_arrays=depth > 0)
    return expression(draft, text, depth - 1) if depth > 0 and draft.rng.random() < 0.45 else text


def _step(draft, text, *, takes_arrays):
    rng, x = draft.rng, draft.value(text)
    kind, roll = x.dtype.kind, rng.random()

    def other():
        return partner(draft, x, REAL) if takes_arrays else number(draft, x.dtype)

    if kind == "c":
        parts = f"({text}.real + {text}.imag)"
        return rng.choice([f"({text} + {other()})", f"(-{text})", f"np.conj({text})", parts])
    if roll < 0.42:
        operators = ["+", "-", "*", "+", "*", "/", ">", "<=", "=="]
        operators += ["&", "|", "^"] * (kind != "f")
        operators += ["//", "%"] * (rng.random() < 0.4)
        operators += [">>", "<<"] * (kind in "iu")
        left, right = text, other()
        if rng.random() < 0.3:
            left, right = right, left
        return f"({left} {rng.choice(operators)} {right})"
    if roll < 0.55:
        return f"np.{rng.choice(_UNARY)}({text})"
    if roll < 0.67:
        dtype = rng.choice(DTYPES + draft.dtypes * 5)
        copy = rng.choice(["", "", ", copy=False"])
        return f"{castable(draft, text, dtype)}.astype({dtype!r}{copy})"
    if roll < 0.76:
        return f"(np.{rng.choice(['maximum', 'minimum', 'fmax'])}({text}, {other()}) + 0)"
    if roll < 0.86:
        return f"np.where({mask(draft, x.shape)}, {text}, {other()})"
    if roll < 0.92:
        return f"(np.clip({text}, 1, {rng.choice([5, 50, other()])}) + 0)"
    options = [
        f"({text} ** 2)",
        f"rounded({text}, {rng.choice([0, 1, -1])})",
        f"{text}.copy()",
        f"np.nan_to_num({text})",
        f"divmod({text}, 3)[{rng.randrange(2)}]",
        f"np.hypot({text}, 2)",
        f"np.isclose({text}, {other()}, atol=1)",
    ]
    return rng.choice(options)
