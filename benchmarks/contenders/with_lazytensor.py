"""lazytensor: the case's own NumPy code, unless there is a function for the job."""

from functools import partial
from typing import Any

import lazytensor as lt
from benchmarks.cases import Array, Case, Expression
from benchmarks.contenders import Job

VERSION = lt.__version__

_EXPRESSIONS: dict[str, Expression] = {
    "multiply-u8": lambda a, b: lt.pixelwise_multiply(a, b, scale=1 / 255),
    "multiply-mask": lambda a, b: lt.pixelwise_multiply(a, b, scale=1 / 255),
    "multiply-planar": lambda a, b: lt.pixelwise_multiply(a.transpose(2, 0, 1), b, scale=1 / 255),
    "multiply-i16": lambda a, b: lt.pixelwise_multiply(a, b, scale=2**-7, rounding="toward_zero"),
    "interleave-u8": lambda x: lt.interleave_blocked(x, 4, 16),
    "interleave-f32": lambda x: lt.interleave_blocked(x, 4, 1),
    "nchw8c": lambda x: lt.convert_layout(x, "NCHW", "NCHW8c"),
}


def jobs(case: Case, inputs: list[Array], out: Array | None = None) -> list[Job]:
    """Return the whole job: wrap, record, plan and run."""
    expression = _EXPRESSIONS.get(case.name, case.expression)
    return [partial(_run, expression, inputs, out)]


def _run(expression: Expression, inputs: list[Array], out: Array | None) -> Any:
    return expression(*map(lt.asarray, inputs)).materialize(out=out)
