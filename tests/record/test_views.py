import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

import lazytensor as lt
from tests.support import (
    MOVABLE_DTYPES,
    assert_same_bits,
    destinations,
    outcome,
    random_array,
    snippets,
    strided_arrays,
    view_chains,
)

# These run once for each engine configuration.
half_the_examples = settings(max_examples=settings().max_examples // 2)


@half_the_examples
@given(strided_arrays(), view_chains(), st.sampled_from("CF"))
def test_any_chain_of_views_matches_numpy(each_engine, array, chain, order):
    result = chain(lt.asarray(array)).materialize(order=order)
    assert_same_bits(result, chain(array))
    assert result.flags[order]


@half_the_examples
@given(strided_arrays(), view_chains(), st.data())
def test_any_chain_fills_any_destination_and_nothing_else(each_engine, array, chain, data):
    expected = chain(array)
    out = data.draw(destinations(expected.shape, expected.dtype))
    assert chain(lt.asarray(array)).materialize(out=out) is out
    assert_same_bits(out, expected)
    out[...] = np.zeros((), out.dtype)
    assert not out.base.any()


@given(strided_arrays(), view_chains())
def test_a_chain_aliases_its_source_exactly_when_numpys_does(array, chain):
    expected, actual = chain(array), np.asarray(chain(lt.asarray(array)), copy=False)
    assert np.may_share_memory(actual, array) == np.may_share_memory(expected, array)
    assert actual.flags.writeable == expected.flags.writeable


@given(strided_arrays(["i2", "f4", "f8"], edges=False), view_chains(), view_chains(2))
def test_views_pass_through_pending_values(array, first, second):
    expected = second(np.array(first(array) * 3, order="C"))
    assert_same_bits(second(first(lt.asarray(array)) * 3).materialize(), expected)


@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((131, 259), (1, 0)),
        ((2, 45, 67, 3), (0, 3, 1, 2)),
        ((2, 3, 45, 67), (0, 2, 3, 1)),
        ((1031, 2), (1, 0)),
        ((4, 1031), (1, 0)),
        ((67, 45, 3), (1, 0, 2)),
        ((19, 23, 37), (2, 1, 0)),
        ((2,) * 11, (7, 2, 9, 0, 4, 10, 1, 8, 3, 6, 5)),
    ],
    ids=str,
)
def test_each_kind_of_permutation_at_each_cell_width(each_engine, shape, axes):
    for dtype in MOVABLE_DTYPES:
        array = random_array(shape, dtype)
        view = lt.asarray(array).transpose(axes)
        assert_same_bits(view.materialize(), array.transpose(axes))
        assert_same_bits(view[..., ::-1].materialize(), array.transpose(axes)[..., ::-1])


def test_a_transpose_that_outgrows_real_caches(each_engine):
    array = np.arange(1201 * 1303, dtype=np.int32).reshape(1201, 1303)
    assert np.array_equal(lt.asarray(array).T.materialize(), array.T)


CALLS = """
np.transpose(x, (1, 0, 2)) | np.transpose(a=x) | np.permute_dims(x, [2, 0, 1])
x.transpose(2, 0, 1) | np.transpose(x, (0, 0, 1)) | np.transpose(x, (0, 1)) | x.transpose(0, 1, 3)
x.mT | x[0, 0].mT | np.swapaxes(x, 0, -1) | np.swapaxes(x, 0, 3) | np.moveaxis(x, [0, 1], [2, 0])
np.moveaxis(x, 5, 0) | np.rollaxis(x, 2) | np.matrix_transpose(x) | np.linalg.matrix_transpose(x)
np.linalg.diagonal(x) | np.broadcast_to(x, (5, 2, 3, 4)) | np.broadcast_to(x, (3, 4))
np.broadcast_to(x, (-1, 3, 4)) | np.expand_dims(x, (0, 2)) | np.expand_dims(x, 9)
np.squeeze(x[:1], 0) | np.squeeze(x, 0) | np.flip(x) | np.flip(x, (0, 2)) | np.flipud(x)
np.fliplr(x) | np.flip(x[0, 0, 0, ...]) | np.rot90(x, 3, (1, 2)) | np.rot90(x, 1, (1, 1))
x.diagonal(1, 1, 2) | np.diagonal(x[0, 0]) | x.reshape(6, 4) | x.reshape([-1, 2]) | x.reshape(5, 5)
x.reshape(-1, -1) | x.reshape(2.0, 12) | x.T.reshape(24) | x.T.reshape(24, copy=False)
np.reshape(x, 24, copy=True) | x.T.reshape(7) | x.reshape(4, 6, order="F")
x.T.reshape(4, 6, order="A") | x.reshape(24, order="K") | x.reshape() | x.reshape(24, order="Z")
x.T.reshape(4, 6, order="f") | x[:0].reshape(0, 7) | x[:0].reshape(-1, 0) | x.ravel()
x[..., ::2].ravel() | x.T.ravel("K") | x.T.ravel("A") | np.ravel(x, "F") | x.flatten()
x[::-1].swapaxes(0, 1).ravel("K") | np.broadcast_to(x[:, :1], (2, 5, 4)).T.ravel("K")
x.flatten("F") | sliding_window_view(x, (2, 2), axis=(1, 2)) | sliding_window_view(x, 9, axis=0)
np.atleast_1d(x[0, 0, 0, ...]) | np.atleast_2d(x[0, 0]) | np.atleast_3d(x[0], x[0, 0])
np.split(x, 2) | np.split(x, [1, 3], axis=2) | np.split(x, 5) | np.array_split(x, 2, 1)
np.dsplit(x, 2) | np.hsplit(x, 3) | np.vsplit(x, 2) | np.unstack(x, axis=1) | np.unstack(x[0, 0])
np.unstack(x, axis=4) | np.broadcast_arrays(x, x.copy()) | np.broadcast_arrays(x, x.T) | x.real
x.imag | np.real(x.real) | x.real.imag | x[1] | x[-1, None, ..., ::-2] | x[np.int64(1), 1:] | x[2]
x[0, 0, 0, 0] | x[1.0] | x[..., 0, ...] | x[::0] | x[()] | x[5:] | x[2**70] | x[True] | x[1, 2, 3]
x[1, 2, 3, None]
"""


@pytest.mark.parametrize("pending", [False, True], ids=["wrapped", "pending"])
@pytest.mark.parametrize("call", snippets(CALLS))
def test_view_functions_answer_and_alias_as_numpys_do(call, pending):
    array = (np.arange(24) * (1 + 2j)).reshape(2, 3, 4)
    tensor = +lt.asarray(array) if pending else lt.asarray(array)
    names = {"np": np, "sliding_window_view": sliding_window_view}
    expected, actual = (outcome(eval, call, {**names, "x": x}) for x in (array, tensor))
    if isinstance(expected, type):
        assert actual is expected
        return
    if isinstance(expected, list | tuple):
        assert type(actual) is type(expected)
    else:
        expected, actual = [expected], [actual]
    for got, wanted in zip(actual, expected, strict=True):
        assert isinstance(got, lt.LazyTensor)
        assert_same_bits(np.array(got), wanted)
        shared = np.asarray(got, copy=False)
        memory = np.asarray(tensor, copy=False)
        assert np.may_share_memory(shared, memory) == np.may_share_memory(wanted, array)
        if isinstance(wanted, np.ndarray):
            assert shared.flags.writeable == wanted.flags.writeable


def test_views_of_a_pending_value_do_not_compute_it():
    huge = np.broadcast_to(lt.asarray(np.arange(4.0)), (10**6, 10**6, 4)) + 1
    view = np.split(np.rot90(np.moveaxis(huge, 0, 1)), 2)[1].T.reshape(4, -1)
    assert view.shape == (4, 5 * 10**11)
    assert view[:, 7].tolist() == [1, 2, 3, 4]


def test_a_small_ndarray_broadcast_beside_a_tensor_is_still_aliased():
    row = np.arange(3)
    _, stretched = np.broadcast_arrays(lt.asarray(np.zeros((2, 3))), row)
    row[0] = 9
    assert stretched.tolist() == [[9, 1, 2], [9, 1, 2]]
