"""NumPy's shuffles do not dispatch, and must not lose a tensor's rows."""

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits

pytestmark = pytest.mark.filterwarnings("ignore:you are shuffling")


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
@pytest.mark.parametrize("shape", [(20, 2), (20, 3, 2), (20,)])
@pytest.mark.parametrize("is_pending", [False, True])
@pytest.mark.parametrize("through", [lambda f: f, lt.fuse], ids=["plain", "fused"])
def test_shuffling_views_is_refused_before_any_is_written(generator, shape, is_pending, through):
    array = np.arange(np.prod(shape)).reshape(shape)
    array = array.astype("i4,f4") if len(shape) == 1 else array  # A record is a view too.
    tensor = lt.asarray(array.copy())
    tensor = tensor.astype(array.dtype) if is_pending else tensor
    with pytest.raises(TypeError, match=r"np\.asarray\(t\)"):
        through(lambda x: generator(0).shuffle(x))(tensor)
    assert_same_bits(tensor, array)


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
@pytest.mark.parametrize("dtype", ["i8", "U2", object])
def test_single_elements_are_shuffled_as_numpy_does(generator, dtype):
    expected, array = (np.arange(40).astype(dtype) for _ in range(2))
    generator(0).shuffle(expected)
    generator(0).shuffle(lt.asarray(array))
    assert_same_bits(array, expected)
    assert list(map(type, array)) == list(map(type, expected))


def test_a_swap_of_rows_in_python_does_what_it_does_to_an_ndarray():
    expected, array = (np.arange(6).reshape(3, 2) for _ in range(2))
    for x in expected, lt.asarray(array):
        x[2], x[0] = x[0], x[2]
    assert_same_bits(array, expected)


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
@pytest.mark.parametrize("shape", [(40,), (20, 2)])
@pytest.mark.parametrize("is_pending", [False, True])
def test_a_permutation_is_numpys_and_leaves_the_tensor_alone(generator, shape, is_pending):
    array = np.arange(40).reshape(shape)
    tensor = lt.asarray(array.copy())
    tensor = tensor + 0 if is_pending else tensor
    assert_same_bits(generator(0).permutation(tensor), generator(0).permutation(array))
    assert_same_bits(tensor, array)
