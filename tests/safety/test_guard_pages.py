"""Arrays that begin or end at an unreadable page: a stray load or store kills the process."""

import ctypes
import mmap
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.array_utils import byte_bounds

import lazytensor as lt
from tests.safety.processes import run_python
from tests.support import (
    assert_same_bits,
    assert_same_values,
    destinations,
    random_array,
    strided_arrays,
    view_chains,
)

PAGE = mmap.PAGESIZE


def forbid(memory, start):
    address = ctypes.c_void_p(memory.ctypes.data + start)
    if sys.platform == "win32":
        no_access, before = 1, ctypes.byref(ctypes.c_ulong())
        assert ctypes.windll.kernel32.VirtualProtect(
            address, ctypes.c_size_t(PAGE), no_access, before
        )
    else:
        assert ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(PAGE), 0) == 0


def fenced(array, at_end):
    """A copy with the same strides, whose lowest or highest byte is next to a forbidden page."""
    low, high = byte_bounds(array)
    room = -(-(high - low) // PAGE) * PAGE
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * PAGE), np.uint8)
    forbid(memory, 0)
    forbid(memory, PAGE + room)
    start = PAGE + (room - (high - low) if at_end else 0)
    ctypes.memmove(memory.ctypes.data + start, low, high - low)
    offset = start + array.ctypes.data - low
    return np.ndarray(array.shape, array.dtype, memory, offset, array.strides)


def fenced_destination(data, like, at_end):
    return fenced(data.draw(destinations(like.shape, like.dtype)), at_end)


def nonempty(*dtypes):
    return strided_arrays(*dtypes).filter(lambda array: array.size)


def test_the_fence_is_real():
    process = run_python("""
        from tests.safety.test_guard_pages import fenced
        if os.name == "posix":
            import resource
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        else:
            import ctypes
            ctypes.windll.kernel32.SetErrorMode(2)  # Or Windows would show a dialog.
        array = fenced(np.zeros(8, np.uint8), at_end=True)
        print(array[7], flush=True)
        print(np.lib.stride_tricks.as_strided(array, (9,))[8])
    """)
    assert process.stdout == "0\n"
    assert process.returncode != 0


@settings(max_examples=settings().max_examples // 2)
@given(nonempty(), view_chains(2), st.booleans(), st.data())
def test_a_relayout_stays_inside_its_arrays(each_engine, array, chain, at_end, data):
    expected = chain(array)
    if expected.size:
        source = fenced(np.asarray(expected), at_end)
        out = fenced_destination(data, source, at_end)
        assert_same_bits(lt.asarray(source).materialize(out=out), expected)


EXPRESSIONS = [
    lambda x: x + 1,
    lambda x: x.astype(np.float32) * 2 - np.flip(x),
    lambda x: x.astype(np.float64) > 3,
    lambda x: np.where(x != 0, x, x[..., :1] if x.ndim else 1),
    lambda x: np.floor_divide(x, 3) + x,
    lambda x: np.stack([x, -x], axis=-1),
    lambda x: (x > 1).sum(axis=0 if x.ndim else None, keepdims=True),
    lambda x: np.max(x, axis=-1 if x.ndim else None, keepdims=True) + 0,
]


@settings(max_examples=settings().max_examples // 2)
@given(nonempty([*"BhiqefdB", ">f4"]), st.sampled_from(EXPRESSIONS), st.booleans(), st.data())
def test_a_computation_stays_inside_its_arrays(each_engine, array, expression, at_end, data):
    with np.errstate(all="ignore"):
        expected = np.asarray(expression(array))
        result = expression(lt.asarray(fenced(array, at_end)))
    out = fenced_destination(data, expected, at_end)
    assert_same_values(result.materialize(out=out), expected)


@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "i8"])
@pytest.mark.parametrize("columns", [3, 17, 64])
def test_the_gaps_between_rows_may_be_unreadable(each_engine, dtype, columns):
    rows, itemsize = 40, np.dtype(dtype).itemsize
    memory = np.frombuffer(mmap.mmap(-1, (2 * rows + 1) * PAGE), np.uint8)
    for page in range(0, 2 * rows + 1, 2):
        forbid(memory, page * PAGE)
    values = random_array((rows, columns), dtype)
    for start in (PAGE, 2 * PAGE - columns * itemsize):
        array = np.ndarray(values.shape, dtype, memory, start, (2 * PAGE, itemsize))
        lt.asarray(values.T.copy()).T.materialize(out=array)
        x = lt.asarray(array)
        assert_same_bits(x.T, values.T)
        assert_same_bits(x[:, ::-2] + 1, values[:, ::-2] + 1)
        assert_same_bits(x.sum(axis=0), values.sum(axis=0))
        # So many readers that one copy of all the memory between them would be the smaller.
        readers = [x + 1 for _ in range(min(100, 2 * PAGE // (columns * itemsize) + 1))]
        x += 2
        assert_same_bits(readers[-1], values + 1)
