"""Dead tensors and nodes are reused, and must bring nothing of their last life with them."""

import mmap
import weakref

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits

MORE_THAN_ARE_KEPT = 100


def stale():
    array = np.ones((80, 80))
    pending = lt.asarray(array) + 1
    array[:] = 2
    return pending


def closed():
    memory = mmap.mmap(-1, 8192)
    pending = lt.asarray(np.ndarray(1024, "f8", memory)) * 2
    memory.close()
    return pending


def computed():
    value = lt.asarray(np.ones((80, 80))) + 1
    return value, value.materialize(), np.exp(value)


PAST_LIVES = {
    "stale": stale,
    "closed": closed,
    "computed": computed,
    "copied": lambda: lt.asarray(np.ones(50)) + np.ones(50),
    "many axes": lambda: lt.asarray(np.ones((2,) * 11)).T + 1,
    "read-only": lambda: lt.asarray(np.broadcast_to(1.0, (80, 80))),
    "record": lambda: lt.asarray(np.ones(9, "f4,u1"))[3],
    "big-endian": lambda: lt.asarray(np.ones((80, 80), ">f8"))[::-1] * 2,
    "scalar": lambda: lt.asarray(np.ones(9)).sum() + 1,
}


def program(x):
    y = x * 2 + x[3, 4]
    earlier = y.T - 1
    y[1] += x[2]
    return y + earlier + y.max(0) + x[..., None][:, 5]


@pytest.mark.parametrize("side", [8, 80, 400])
@pytest.mark.parametrize("past", PAST_LIVES)
def test_reused_nodes_give_numpys_values(past, side):
    dead = [PAST_LIVES[past]() for _ in range(MORE_THAN_ARE_KEPT)]
    array = np.arange(side * side, dtype="f4").reshape(side, side)
    del dead
    assert_same_bits(program(lt.asarray(array)), program(array))


def test_dead_nodes_keep_neither_an_array_nor_the_metadata_of_its_dtype():
    # The cache of loops keeps the first of equal dtypes as its key, so a plain one goes first.
    np.add(lt.asarray(np.ones(5000)), 1, casting="same_kind")
    note = np.ones(1)
    array = np.ones(5000, np.dtype("f8", metadata={"note": note}))
    references = weakref.ref(array), weakref.ref(note)
    tensors = [lt.asarray(array)[start:] for start in range(5)]
    tensors += [tensor + 1 for tensor in tensors]
    del tensors, array, note
    assert [reference() for reference in references] == [None, None]


def test_an_error_survives_the_freeing_of_the_operands_that_caused_it():
    with pytest.raises(ValueError, match="could not be broadcast"):
        (lt.asarray(np.ones(5000)) + 1) * (lt.asarray(np.ones(5001)) + 1)
