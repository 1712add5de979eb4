"""`einsum`, and products of stacks of small matrices, as products and sums."""

import itertools
import math
import string
from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np

from lazytensor._hints import DType, Ints
from lazytensor._native.graph import View, constant
from lazytensor._numpy import joins, views
from lazytensor._numpy.casts import astype
from lazytensor._numpy.folds import drop_axes, fold
from lazytensor._numpy.operands import Unfused, as_view
from lazytensor._numpy.products import LONGEST_SIDE, common_dtype
from lazytensor._numpy.ufuncs import apply_within

_MOST_TERMS, _MOST_OUTPUTS, _MOST_PRODUCTS = 9, 16, 64  # That are spelt out.
_MOST_REUSE = 8  # If each element is in more products than this, BLAS is the faster.


class Contraction(NamedTuple):
    """Its axes are numbered: first those of the result, and then those that are summed."""

    operands: tuple[Ints, ...]  # The numbers of each one's axes.
    extents: Ints
    rank: int  # Of the result.

    @property
    def suits_blas(self) -> bool:
        sizes = [math.prod(self.extents[axis] for axis in set(axes)) for axes in self.operands]
        largest = max(*sizes, math.prod(self.extents[: self.rank]))
        return math.prod(self.extents) > _MOST_REUSE * largest


@lru_cache(maxsize=256)
def parse(subscripts: str, *shapes: Ints) -> Contraction:
    """For subscripts that NumPy has accepted for these ranks."""
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    terms = inputs.split(",")
    spread = [
        len(shape) - len(t.replace("...", "")) for t, shape in zip(terms, shapes, strict=True)
    ]
    unnamed = "".join(map(chr, range(256, 256 + max(spread))))
    if not arrow:
        output = "..." + "".join(sorted(c for c in string.ascii_letters if inputs.count(c) == 1))
    terms = [
        t.replace("...", unnamed[len(unnamed) - n :]) for t, n in zip(terms, spread, strict=True)
    ]
    output = output.replace("...", unnamed)
    labels = list(dict.fromkeys(output + "".join(terms)))
    extents = dict.fromkeys(labels, 1)
    for term, shape in zip(terms, shapes, strict=True):
        for label, extent in zip(term, shape, strict=True):
            if extent != shape[term.index(label)] or len({1, extent, extents[label]}) > 2:
                raise Unfused
            extents[label] = extents[label] if extent == 1 else extent
    numbered = tuple([tuple(map(labels.index, term)) for term in terms])
    return Contraction(numbered, tuple(extents.values()), len(output))


def _in_common_space(view: View, axes: Ints, rank: int) -> View:
    """An axis that comes twice is a diagonal."""
    shape, strides = [1] * rank, [0] * rank
    for axis, extent, stride in zip(axes, view.shape, view.strides, strict=True):
        shape[axis], strides[axis] = extent, strides[axis] + stride
    return view.strided(tuple(shape), tuple(strides), view.offset, False)


def _at(view: View, axes: Sequence[int], indices: Sequence[int]) -> View:
    shape, offset = list(view.shape), view.offset
    for axis, index in zip(axes, indices, strict=True):
        offset += index * view.strides[axis] * (shape[axis] > 1)
        shape[axis] = 1
    return view.strided(tuple(shape), view.strides, offset, False)


def contract(name: str, form: Contraction, operands: Sequence[View], dtype: DType) -> View:
    """Short axes are spelt out term by term, so that the vectors run along the long ones."""
    extents, rank = form.extents, len(form.extents)
    factors = [
        _in_common_space(astype(view, dtype), axes, rank)
        for view, axes in zip(operands, form.operands, strict=True)
    ]
    summed = tuple(range(form.rank, rank))
    multiply: Callable[..., View] = partial(apply_within, name, np.multiply)
    add: Callable[..., View] = partial(apply_within, name, np.add)
    terms = math.prod(extents[form.rank :])
    if terms > _MOST_TERMS:
        return drop_axes(fold(np.add, reduce(multiply, factors), summed, dtype), summed, False)

    first = form.rank  # Of the result's last axes, which are spelt out too if they are all short.
    while first > 1 and extents[first - 1] <= LONGEST_SIDE:
        first -= 1
    outputs = math.prod(extents[first : form.rank])
    if outputs > _MOST_OUTPUTS or outputs * terms > _MOST_PRODUCTS:
        first, outputs = form.rank, 1
    products = [
        reduce(multiply, [_at(factor, range(first, rank), indices) for factor in factors])
        for indices in itertools.product(*map(range, extents[first:]))
    ]
    zero = constant(np.zeros((), dtype))  # NumPy's sums start from it, and so never give -0.
    totals = [reduce(add, products[k * terms : (k + 1) * terms], zero) for k in range(outputs)]
    totals = [views.reshape(total, extents[:first]) for total in totals]
    return views.reshape(
        joins.stack(totals, -1) if outputs > 1 else totals[0], extents[: form.rank]
    )


def matmul_of_stacks(a: Any, b: Any, out: object = None) -> View:
    operands = as_view(a), as_view(b)
    left, right = (view.shape for view in operands)
    if min(len(left), len(right)) < 2 or max(*left[-2:], *right[-2:]) > LONGEST_SIDE:
        raise Unfused
    if left[-1] != right[-2]:
        raise Unfused
    form = parse("...ij,...jk->...ik", left, right)
    return contract("matmul", form, operands, common_dtype(*operands))
