"""`einsum` and stacks of matrices, on whole numbers, whose sums are exact in any order."""

import numpy as np
import pytest

import lazytensor as lt
from tests.support import snippets
from tests.support.calls import check_fused

FORMS = {
    "ij,ij->i": [(2051, 3), (2051, 3)],
    "ij,ij->j": [(515, 67), (515, 67)],
    "ij,ij": [(131, 67), (131, 67)],
    "nij,nj->ni": [(1031, 3, 3), (1031, 3)],
    "nij,njk->nik": [(1031, 4, 4), (1031, 4, 2)],
    "...c,dc->...d": [(37, 61, 3), (3, 3)],
    "ni,ij,nj->n": [(2051, 3), (3, 3), (2051, 3)],
    "nii->n": [(1031, 4, 4)],
    "i,j->ji": [(131,), (67,)],
    "bhw,b->hw": [(12, 37, 61), (12,)],
    "ij,ij->ji": [(131, 1), (131, 67)],
}


def whole(shape, dtype, seed=0):
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(dtype)


def check_einsum(subscripts, operands, options="", **how):
    arrays = dict(zip("abc", operands, strict=False))
    check_fused(f"np.einsum({subscripts!r}, {', '.join(arrays)}{options})", **how, **arrays)


@pytest.mark.parametrize("subscripts", FORMS)
def test_einsum(each_engine, subscripts):
    for dtype, order in [("f4", "C"), ("f8", "F"), ("i4", "C"), ("u1", "F")]:
        shapes = enumerate(FORMS[subscripts])
        check_einsum(subscripts, [whole(s, dtype, k).copy(order) for k, s in shapes])


@pytest.mark.parametrize("subscripts", FORMS)
@pytest.mark.parametrize("dtype", ["?", "f2", ">f4", "f8", "c8"])
def test_nans_odd_dtypes_options_and_empty_operands(subscripts, dtype):
    operands = [whole(shape, dtype, k) for k, shape in enumerate(FORMS[subscripts])]
    operands[0].flat[[5, 99]] = np.nan, np.inf
    for options in ["", ", optimize=True", ", order='F'"]:
        check_einsum(subscripts, operands, options, on_engine=False, signed_zeros=False)
    check_einsum(subscripts, [each[:0] for each in operands], on_engine=False)


@pytest.mark.parametrize("subscripts", ["ij,jk->ik", "ij,kj", "ij,jk->ki"])
@pytest.mark.parametrize("order", "CF")
def test_a_large_product(subscripts, order):
    operands = [whole((90, 90), "f8", k).copy(order) for k in range(2)]
    check_einsum(subscripts, operands, on_engine=False, signed_zeros=False)


@pytest.mark.parametrize("subscripts", snippets("ij,jk | ij,ij->k | ii,ij | i,ij | ij,ij->ii | 1"))
def test_bad_subscripts(subscripts):
    check_einsum(subscripts, [whole((70, 90), "f4")] * 2, on_engine=False)


@pytest.mark.parametrize("sides", [(2, 2, 2), (3, 3, 3), (4, 4, 4), (3, 4, 1), (1, 2, 3)], ids=str)
def test_stacks_of_small_matrices(each_engine, sides):
    rows, terms, columns = sides
    for dtype in ["f4", "f8", "i8"]:
        a, b = whole((7, 301, rows, terms), dtype), whole((301, terms, columns), dtype, 1)
        check_fused("(a + 1) @ b - 2", a=a, b=b)


def test_rounding_is_that_of_a_sum_in_another_order():
    a, b = np.random.default_rng(0).uniform(size=(2, 50_000, 3, 3))
    exact = np.einsum("nij,njk->nik", a.astype(np.longdouble), b.astype(np.longdouble))
    fused = lt.fuse(lambda a, b: np.einsum("nij,njk->nik", a, b))(a, b)
    np.testing.assert_allclose(fused, exact.astype(float), rtol=3 * np.finfo(float).eps)
