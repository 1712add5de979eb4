"""Python's number protocols, and DLPack's rules on copies."""

import ctypes
import math

import numpy as np
import pytest

import lazytensor as lt
from tests.support import outcome


@pytest.mark.parametrize("function", [math.trunc, math.floor, math.ceil, round, int])
@pytest.mark.parametrize(
    "number", [-2.5, 2.75, np.float32(-1.5), 2**62 + 1, np.uint8(7), math.nan, math.inf]
)
def test_a_scalar_rounds_as_pythons_number_does(function, number):
    result = outcome(function, lt.asarray([number]).max())
    expected = outcome(function, np.asarray(number).item())
    assert (type(result), result) == (type(expected), expected)


def test_several_elements_do_not_round_to_one_number():
    with pytest.raises(TypeError):
        math.trunc(lt.arange(3))


def is_flagged_as_copied(capsule):
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = pointer_in(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    return bool(ctypes.c_uint64.from_address(address + 24).value & 2)


@pytest.mark.parametrize("copy", [None, True, False])
def test_dlpack_flags_a_copy_as_numpy_does(copy):
    array, options = np.arange(6.0), {"max_version": (1, 0), "copy": copy}
    flags = [is_flagged_as_copied(x.__dlpack__(**options)) for x in (lt.asarray(array), array)]
    assert flags == [bool(copy)] * 2


@pytest.mark.parametrize("part", [np.flip, np.max, lambda x: x[1]])
def test_what_dlpack_cannot_share_is_flagged_or_refused(part):
    tensor = part(lt.asarray(np.arange(6.0)))
    assert is_flagged_as_copied(tensor.__dlpack__(max_version=(1, 0)))
    with pytest.raises(BufferError, match="copy=None"):
        np.from_dlpack(tensor, copy=False)
