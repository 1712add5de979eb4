"""lazytensor: the case's own NumPy code, unless there is a function for the job."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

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
    """Return the whole job through `lt.fuse`: record, plan and run."""
    gives_tensor = case.name in _EXPRESSIONS
    expression = _EXPRESSIONS.get(case.name, case.expression)
    if out is None:
        return [partial(lt.fuse(expression if gives_tensor else _contiguous(expression)), *inputs)]
    write = _materializing(expression) if gives_tensor else _assigning(expression)
    return [partial(_run_into, lt.fuse(write), out, inputs)]


def asarray_jobs(case: Case, inputs: list[Array], **options: Any) -> list[Job]:
    """Return the whole job on tensors: wrap, record, plan and run."""
    wrap = partial(lt.asarray, **options) if options else lt.asarray
    return [partial(_run_on_tensors, _EXPRESSIONS.get(case.name, case.expression), wrap, inputs)]


def _contiguous(expression: Expression) -> Expression:
    # A fused function returns a view of an argument as it is, which would be no work at all.
    return lambda *inputs: np.ascontiguousarray(expression(*inputs))


def _assigning(expression: Expression) -> Expression:
    def write(out: Array, *inputs: Array) -> None:
        out[...] = expression(*inputs)

    return write


def _materializing(expression: Expression) -> Expression:
    def write(out: Array, *inputs: Array) -> None:
        expression(*inputs).materialize(out=out)

    return write


def _run_into(write: Expression, out: Array, inputs: list[Array]) -> Array:
    write(out, *inputs)
    return out


def _run_on_tensors(expression: Expression, wrap: Callable[..., Any], inputs: list[Array]) -> Any:
    return expression(*map(wrap, inputs)).materialize()
