"""``torch.compile`` of the plain PyTorch expression, compiled beforehand for its exact shapes."""

from functools import cache, partial

import torch
from torch._dynamo import config

from benchmarks.cases import CASES, Array, Case, Expression
from benchmarks.contenders import Job, with_torch

VERSION = with_torch.VERSION

# All cases share one wrapper's code object, so each counts as a recompilation of it.
config.recompile_limit = len(CASES)


def _multiply_q7(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    product = a.int() * b
    return ((product + ((product >> 31) & 127)) >> 7).clamp(-32768, 32767).short()


# Forms that compile to faster code than eager PyTorch's best.
_EXPRESSIONS: dict[str, Expression] = {"multiply-i16": _multiply_q7}


def jobs(case: Case, inputs: list[Array]) -> list[Job]:
    """Return the compiled call."""
    return [partial(with_torch.run, _compile(case), inputs)]


@cache
def _compile(case: Case) -> Expression:
    expression = _EXPRESSIONS.get(case.name) or with_torch.plain_expression(case)
    compiled: Expression = torch.compile(
        lambda *tensors: expression(*tensors).contiguous(), dynamic=False, fullgraph=True
    )
    return compiled
