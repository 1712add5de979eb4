"""NumPy's shuffles do not dispatch, and must not lose a tensor's rows."""

import subprocess
import sys

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits

# In a process of its own, because pytest replaces the warning filters.
SHUFFLES = """
import numpy as np, lazytensor as lt
for shuffle in np.random.shuffle, np.random.default_rng(0).shuffle:
    array = np.arange(40).reshape(20, 2)
    try:
        shuffle(lt.asarray(array))
    except UserWarning:
        print("refused", array.ravel().tolist() == list(range(40)))
"""


def test_shuffling_in_place_is_refused_before_anything_is_written():
    run = subprocess.run(
        [sys.executable, "-c", SHUFFLES], capture_output=True, text=True, check=True
    )
    assert run.stdout.splitlines() == ["refused True"] * 2


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
@pytest.mark.parametrize("shape", [(40,), (20, 2)])
@pytest.mark.parametrize("is_pending", [False, True])
def test_a_permutation_is_numpys_and_leaves_the_tensor_alone(generator, shape, is_pending):
    array = np.arange(40).reshape(shape)
    tensor = lt.asarray(array.copy())
    tensor = tensor + 0 if is_pending else tensor
    assert_same_bits(generator(0).permutation(tensor), generator(0).permutation(array))
    assert_same_bits(tensor, array)
