import copy
import operator

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, outcome, random_array


@pytest.fixture
def array():
    return np.arange(12.0).reshape(3, 4)


@pytest.fixture
def huge():
    """Eight terabytes, if anything were to compute it."""
    return lt.asarray(np.arange(10.0**6))[:, None] + np.arange(10.0**6)


def test_a_view_in_the_right_order_is_the_wrapped_memory(array):
    tensor = lt.asarray(array)
    assert np.shares_memory(tensor[1:].materialize(), array)
    assert np.shares_memory(tensor.T.materialize(order="F"), array)
    assert np.shares_memory(np.ascontiguousarray(tensor), array)
    for private in [tensor.T.materialize(), np.array(tensor.T), np.array(tensor)]:
        assert private.flags.c_contiguous
        assert not np.shares_memory(private, array)


@pytest.mark.parametrize("computed_first", [False, True])
def test_sharing_does_not_depend_on_what_has_been_computed(array, computed_first):
    value = lt.asarray(array) + 1
    if computed_first:
        value.materialize()
    private = [value[1:].materialize(), value.T.materialize(order="F"), np.array(value)]
    own = value.reshape(-1).materialize()
    assert np.shares_memory(own, value.materialize())
    assert not any(np.shares_memory(x, own) for x in private)


def test_array_takes_a_dtype(array):
    for dtype in ["f4", "U4", object]:
        assert_same_bits(np.asarray(lt.asarray(array).T, dtype), array.T.astype(dtype))
    with pytest.raises(ValueError, match="copy"):
        np.asarray(lt.asarray(array), "f4", copy=False)


def test_materialize_refuses_other_orders(array):
    with pytest.raises(ValueError, match="order"):
        lt.asarray(array).materialize(order="K")


def test_dlpack_shares_what_a_consumer_can_take(array):
    tensor = lt.asarray(array)
    assert np.shares_memory(np.from_dlpack(tensor.T), array)
    assert not np.shares_memory(np.from_dlpack(tensor, copy=True), array)
    flipped = np.from_dlpack(tensor[::-1])
    assert min(flipped.strides) > 0
    assert_same_bits(flipped, array[::-1])
    with pytest.raises(BufferError, match="negative stride"):
        np.from_dlpack(tensor[::-1], copy=False)
    assert_same_bits(np.from_dlpack(tensor + 1), array + 1)
    packed = np.ones(3, "u1,f4")["f1"]
    assert_same_bits(np.from_dlpack(lt.asarray(packed)), packed)


def test_questions_about_shape_and_dtype_never_evaluate(huge):
    assert (huge.ndim, huge.size, huge.nbytes, len(huge)) == (2, 10**12, 8 * 10**12, 10**6)
    assert (np.shape(huge), np.ndim(huge), np.size(huge, 0)) == (huge.shape, 2, 10**6)
    assert np.result_type(huge, 1j) == np.complex128
    assert np.isrealobj(huge)
    assert repr(huge) == "LazyTensor(shape=(1000000, 1000000), dtype=float64, pending)"
    assert_same_bits(np.zeros_like(huge, shape=2), np.zeros(2))
    assert_same_bits(np.full_like(huge, 3, "i1", shape=2), np.full(2, 3, "i1"))
    assert np.empty_like(huge, shape=(2, 3)).shape == (2, 3)
    for convert, error in [(bool, ValueError), (float, TypeError), (operator.index, TypeError)]:
        with pytest.raises(error):
            convert(huge)


def test_a_copy_or_a_cast_computes_only_what_it_covers(huge):
    assert np.array(huge[3, :2]).tolist() == np.asarray(huge[3, :2], "f4").tolist() == [3, 4]


def test_printing_and_item_compute_only_what_they_show(huge):
    assert str(huge).endswith("1.999996e+06 1.999997e+06\n  1.999998e+06]]")
    assert (huge.item(-1), huge.item(2, 3), huge.T.item((4, 5))) == (1999998, 5, 9)


@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (2000,), (7, 6, 40), (2, 900), (5, 1, 7, 50)])
@pytest.mark.parametrize("options", [{}, {"edgeitems": 1, "precision": 2}, {"threshold": 3}])
@pytest.mark.parametrize("dtype", ["?", "i2", "f4", "c16", "U2"])
def test_printing_is_numpys(shape, options, dtype):
    values = random_array(shape, dtype)
    with np.printoptions(**options):
        assert str(lt.asarray(values).astype(dtype)) == str(values)
        assert f"{lt.asarray(values)}" == f"{values}"


@pytest.mark.parametrize(
    "convert",
    [
        *[bool, int, float, complex, operator.index, hash, round, len, str, iter],
        lambda x: f"{x:.2f}",
        lambda x: x.item(),
        lambda x: x.item(9),
        lambda x: x.tolist(),
        lambda x: x.tobytes(),
        lambda x: float(round(x, 1)),
    ],
)
@pytest.mark.parametrize("key", [(1, 2), (1, 2, ...), (1, slice(2, 3)), 1, slice(0)], ids=str)
@pytest.mark.parametrize("dtype", ["i2", "f4"])
def test_python_conversions_are_numpys(array, convert, key, dtype):
    expected = outcome(convert, (array * 1.25).astype(dtype)[key])
    actual = outcome(convert, (lt.asarray(array) * 1.25).astype(dtype)[key])
    if convert is iter and expected is not TypeError:
        expected, actual = ([x.tolist() for x in rows] for rows in (expected, actual))
    assert (type(actual), actual) == (type(expected), expected)


def test_scalars_serve_as_keys_indices_and_shapes():
    two = lt.asarray([1, 1]).sum()
    assert {2: "found"}[two] == "found"
    assert ["a", "b", "c"][two] == "c"
    assert ([0] * two, two * (1,)) == ([0, 0], (1, 1))
    assert lt.asarray(np.arange(4)).reshape(two, two)[:two, two - 1].tolist() == [1, 3]


def test_iteration_sees_writes_made_on_the_way():
    tensor, seen = lt.asarray(np.zeros(3)) + 1, []
    for x in tensor:
        seen.append(float(x))
        tensor += 1
    assert seen == [1, 2, 3]
    assert 4 in tensor
    assert 5 not in tensor


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_copies_run_at_once(array, duplicate):
    kept = duplicate(lt.asarray(array).T + 1)
    expected = array.T + 1
    array[:] = 0
    assert_same_bits(kept, expected)


def test_deepcopy_copies_objects_too():
    holder = np.empty(1, object)
    holder[0] = [1]
    kept = copy.deepcopy(lt.asarray(holder))
    holder[0].append(2)
    assert kept.tolist() == [[1]]


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("key", [..., 0, (0, 1), (0, 1, ...)])
def test_bytes_gives_what_it_gives_for_the_array(array, dtype, key):
    assert bytes(lt.asarray(array).T.astype(dtype)[key]) == bytes(array.T.astype(dtype)[key])


def test_repr_shows_a_single_number_only_if_it_is_known(array, huge):
    assert repr(lt.asarray(array)[1, 2]) == "LazyTensor(6.0, dtype=float64)"
    assert repr(huge.sum()) == "LazyTensor(shape=(), dtype=float64, pending)"


def test_a_view_without_a_dtype_aliases_the_tensor(array):
    lt.asarray(array).view()[0, 0] = 7
    assert array[0, 0] == 7
