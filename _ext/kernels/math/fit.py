"""Prints `coefficients.h`: the polynomials and the split constants of the inexact functions.

    python _ext/kernels/math/fit.py > _ext/kernels/math/coefficients.h

Each polynomial is the shortest whose error, relative to the function that it is part of, is small
enough. It is a weighted least-squares fit at Chebyshev's nodes, which is close to the minimax one.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from mpmath import mp, mpf

mp.prec = 240
NODES = 60
DIGITS = {"float": 24, "double": 53}

Function = Callable[[mpf], mpf]


class Fit(NamedTuple):
    """`whole(x) = lead(x) + factor(x) * P(argument(x))`, for x from `low` to `high`."""

    formula: str
    low: float
    high: float
    whole: Function
    lead: Function
    factor: Function
    argument: Function = lambda x: x * x


def odd(name: str, function: Function, high: float) -> Fit:
    return Fit(f"{name}(x) = x + x^3 P(x^2)", 0, high, function, lambda x: x, lambda x: x**3)


def same(x: mpf) -> mpf:
    return x


LOG = Fit(
    "log((1 + x) / (1 - x)) = 2 x + x^3 P(x^2)",
    *(0, 0.1716, lambda x: 2 * mp.atanh(x), lambda x: 2 * x, lambda x: x**3),
)
FITS = {
    "kExp": Fit("expm1(x) = x + x^2 P(x)", -0.3467, 0.3467, mp.expm1, same, lambda x: x * x, same),
    "kLog": LOG,
    "kSine": odd("sin", mp.sin, 0.8),
    "kCosine": Fit("cos(x) = 1 + x^2 P(x^2)", 0, 0.8, mp.cos, lambda x: 1, lambda x: x * x),
    "kArctan": odd("arctan", mp.atan, 0.4143),
    "kArcsin": odd("arcsin", mp.asin, 0.5),
}
CUBE_ROOT = Fit(
    "cbrt(1 + x) = P(x), for one step of Halley's to finish",
    *(-0.293, 0.4143, lambda x: mp.cbrt(1 + x), lambda x: 0, lambda x: 1, same),
)


def polynomial(fit: Fit, bits: float) -> list[mpf]:
    middle, radius = mpf(fit.high + fit.low) / 2, mpf(fit.high - fit.low) / 2
    nodes = [middle + radius * mp.cos(mp.pi * (k + 0.5) / NODES) for k in range(NODES)]
    weights = [fit.factor(x) / fit.whole(x) for x in nodes]
    wanted = mp.matrix([1 - fit.lead(x) / fit.whole(x) for x in nodes])
    for terms in range(1, 30):
        rows = mp.matrix(
            [
                [weight * fit.argument(x) ** k for k in range(terms)]
                for x, weight in zip(nodes, weights, strict=True)
            ]
        )
        found = mp.lu_solve(rows.T * rows, rows.T * wanted)
        if mp.norm(rows * found - wanted, mp.inf) < mpf(2) ** -bits:
            return list(found)
    raise ArithmeticError(f"no polynomial is close enough for {fit.formula}")


def parts(value: mpf, *widths: int) -> list[mpf]:
    """Terms that add up to the value. All but the last have few bits, for exact multiples."""
    found = []
    for width in widths:
        with mp.workprec(width):
            found.append(+value)
        value -= found[-1]
    return [*found, value]


def table(kind: str, name: str, values: list[mpf], comment: str) -> Iterator[str]:
    yield f"  // {comment}"
    yield f"  static constexpr {kind} {name}[] = {{"
    for value in values:
        number = float(np.float32(float(value))) if kind == "float" else float(value)
        digits, exponent = number.hex().split("p")
        yield f"      {digits.rstrip('0')}p{exponent},"
    yield "  };"


def tables(kind: str) -> Iterator[str]:
    digits = DIGITS[kind]
    for name, fit in FITS.items():
        yield from table(kind, name, polynomial(fit, digits + 1), fit.formula)
    yield from table(kind, "kCubeRoot", polynomial(CUBE_ROOT, digits / 3 + 1.5), CUBE_ROOT.formula)
    yield from table(kind, "kLn2", parts(+mp.ln2, 16 if kind == "float" else 32), "log(2)")
    yield from table(kind, "kQuarterPi", parts(mp.pi / 4, digits - 2), "pi / 4")
    if kind == "float":
        formula = "For a power, which is worked out in doubles."
        yield from table("double", "kPowerLog", polynomial(LOG, 33), formula)
        yield from table("double", "kPowerExp", polynomial(FITS["kExp"], 25), formula)
        yield from table("double", "kHalfPi", parts(mp.pi / 2, 33), "pi / 2")
    else:
        formula = "For a power, which multiplies its error."
        yield from table(kind, "kPowerLog", polynomial(LOG, 60), formula)
        yield from table(kind, "kHalfPi", parts(mp.pi / 2, 30, 30, 30), "pi / 2")


def header() -> str:
    lines = ["// Written by fit.py. The lowest power comes first.", "#pragma once", ""]
    lines += ["namespace lt::LT_ISA {", "", "template <class T>", "struct Coefficients;", ""]
    lines += ["// clang-format off"]
    for kind in DIGITS:
        lines += ["template <>", f"struct Coefficients<{kind}> {{", *tables(kind), "};", ""]
    return "\n".join([*lines[:-1], "// clang-format on", "", "}  // namespace lt::LT_ISA"])


if __name__ == "__main__":
    print(header())
