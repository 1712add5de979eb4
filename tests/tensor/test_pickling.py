import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import assert_same_bits, strided_arrays, view_chains

# Written by version 0.1.0. Never regenerate it: every later version must open it.
GOLDEN = (
    b"\x80\x04\x95\xcb\x00\x00\x00\x00\x00\x00\x00\x8c\x1blazytensor._tensor.pickling\x94\x8c"
    b"\x07restore\x94\x93\x94(K\x01\x8c\x16numpy._core.multiarray\x94\x8c\x0c_reconstruct\x94"
    b"\x93\x94\x8c\x05numpy\x94\x8c\x07ndarray\x94\x93\x94K\x00\x85\x94C\x01b\x94\x87\x94R\x94("
    b"K\x01K\x03K\x02\x86\x94h\x06\x8c\x05dtype\x94\x93\x94\x8c\x02i2\x94\x89\x88\x87\x94R\x94("
    b"K\x03\x8c\x01<\x94NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00t\x94b\x89C\x0c\x00\x00\x06"
    b"\x00\x02\x00\x08\x00\x04\x00\n\x00\x94t\x94bh\x12\x89t\x94R\x94."
)


@given(strided_arrays(), view_chains(2), st.integers(2, pickle.HIGHEST_PROTOCOL))
def test_a_round_trip_gives_a_writeable_tensor_of_the_same_bits(array, chain, protocol):
    restored = pickle.loads(pickle.dumps(chain(lt.asarray(array)), protocol))
    assert_same_bits(restored, chain(array))
    assert restored.materialize().flags.writeable


def test_only_the_tensors_own_elements_are_stored():
    corner = (lt.asarray(np.ones((1000, 1000))) * 2)[:3, :3]
    assert len(pickle.dumps(corner)) < 500


def test_protocol_5_passes_the_elements_out_of_band():
    array, buffers = np.arange(10_000.0), []
    data = pickle.dumps(lt.asarray(array), 5, buffer_callback=buffers.append)
    assert len(data) < 500
    assert np.shares_memory(np.asarray(buffers[0]), array)
    assert_same_bits(pickle.loads(data, buffers=buffers), array)


def test_a_scalar_stays_a_scalar():
    assert hash(pickle.loads(pickle.dumps(lt.asarray([1, 2]).sum()))) == 3


def test_a_pickle_of_format_1_opens():
    assert_same_bits(pickle.loads(GOLDEN), np.array([[0, 6], [2, 8], [4, 10]], "<i2"))


def test_a_later_format_is_refused():
    restore, (version, *fields) = lt.asarray([1]).__reduce_ex__(4)
    with pytest.raises(pickle.UnpicklingError, match="upgrade"):
        restore(version + 1, *fields)
