import array as stdlib_array

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided

import lazytensor as lt
from tests.support import assert_same_bits, destinations, strided_arrays


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class Metres(np.ndarray):
    pass


def memory_of(tensor):
    return np.asarray(tensor, copy=False)


@given(strided_arrays())
def test_wrapping_copies_nothing(array):
    wrapped = memory_of(lt.asarray(array))
    assert (wrapped.shape, wrapped.dtype) == (array.shape, array.dtype)
    assert array.size == 0 or wrapped.ctypes.data == array.ctypes.data
    assert_same_bits(wrapped, array)


def test_buffers_dlpack_objects_and_memmaps_are_wrapped(tmp_path):
    numbers, plain = stdlib_array.array("i", [1, 2]), np.array([1, 2])
    mapped = np.memmap(tmp_path / "m", np.int16, "w+", shape=2)
    for source, owner in [(numbers, numbers), (OnlyDLPack(plain), plain), (mapped, mapped)]:
        lt.asarray(source, copy=False)[1] = 7
        lt.asarray(source, copy=True)[1] = 8
        assert owner[1] == 7


def test_sequences_and_scalars_are_converted():
    assert_same_bits(lt.asarray([[1, 2]], dtype="f4"), np.array([[1, 2]], "f4"))
    assert_same_bits(lt.asarray(2.5), np.array(2.5))
    row = lt.asarray([1, 2])
    assert lt.asarray([row, row * 2]).tolist() == [[1, 2], [2, 4]]
    assert_same_bits(lt.asarray([row[0], row.sum()]), np.array([1, 3]))


def test_copy_false_refuses_to_copy():
    for source, dtype in [([1, 2], None), (np.ones(2), "f4"), (lt.asarray(np.ones(2)), "f4")]:
        with pytest.raises(ValueError, match="copy"):
            lt.asarray(source, dtype=dtype, copy=False)


def test_the_only_device_is_the_cpu():
    tensor = lt.asarray(np.ones(2), device="cpu")
    assert tensor.to_device(tensor.device) is tensor
    with pytest.raises(ValueError, match="cuda"):
        lt.asarray(np.ones(2), device="cuda")
    with pytest.raises(ValueError, match="cuda"):
        tensor.to_device("cuda")


@pytest.mark.parametrize(
    "use",
    [
        "lt.asarray(m)",
        "lt.asarray([[m], [m]])",
        "t * [m]",
        "np.add(m, t, out=t)",
        "np.add(t, 1, out=m)",
        "np.where(t, m, 0)",
        "np.concatenate([t, m])",
        "np.dot(t, m)",
        "t[:] = m",
        "t[[0, 1]] = m",
        "t += m",
        "t.materialize(out=m)",
    ],
)
def test_a_mask_or_a_unit_is_never_dropped(use):
    masked, metres = np.ma.array([1.0, 2], mask=[0, 1]), np.ones(2).view(Metres)
    for m, way_out in [(masked, "filled"), (metres, "np.asarray")]:
        with pytest.raises(TypeError, match=way_out):
            exec(use, {"np": np, "lt": lt, "m": m, "t": lt.asarray(np.ones(2))})


@pytest.mark.parametrize("dtype", ["O", "T", "M8[D]", "V0", "bfloat16"])
def test_any_dtype_can_be_relaid_out(dtype):
    if dtype == "bfloat16":
        dtype = pytest.importorskip("ml_dtypes").bfloat16
    array = np.zeros((3, 4), dtype) if dtype == "V0" else np.arange(12).reshape(3, 4).astype(dtype)
    tensor = lt.asarray(array)
    assert_same_bits(tensor.T.reshape(-1)[::-1], array.T.reshape(-1)[::-1])
    assert_same_bits(tensor.T.materialize(out=np.empty((4, 3), dtype)), array.T)


@given(strided_arrays(), st.data())
def test_relayout_takes_the_elements_in_c_order(source, data):
    shape = data.draw(st.sampled_from([source.shape, source.shape[::-1], (source.size,)]))
    out = data.draw(destinations(shape, source.dtype))
    assert lt.relayout(source, out=out) is out
    assert_same_bits(out, source.reshape(shape))


def test_relayout_in_place():
    array = np.arange(600).reshape(20, 30)
    expected = array.T.reshape(20, 30)
    assert_same_bits(lt.relayout(array.T, out=array), expected)


@pytest.mark.parametrize("fill", [lt.relayout, lambda src, out: src.materialize(out=out)])
def test_a_bad_destination_is_refused_before_anything_is_written(fill):
    memory = np.zeros(8)
    read_only = memory[:4].reshape(2, 2)
    read_only.flags.writeable = False
    for out, error in [
        (read_only, ValueError),
        (as_strided(memory, (2, 2), (0, 8)), ValueError),
        (as_strided(memory[1:], (2, 2), (8, -8)), ValueError),
        (memory[:6].reshape(2, 3), ValueError),
        (memory[:4].reshape(2, 2).view(np.int64), TypeError),
        ([[0, 0], [0, 0]], TypeError),
    ]:
        with pytest.raises(error):
            fill(lt.asarray(np.ones((2, 2))), out=out)
    assert not memory.any()


@pytest.mark.parametrize(
    ("shape", "strides", "expected"),
    [
        ((3, 4), (1, 3), (1, 4, 3, 1, 0)),
        ((3, 4), (1, 8), (1, 4, 3, 1, 8)),
        ((2, 4, 5, 3), (60, 5, 1, 20), (2, 3, 20, 1, 0)),
        ((5, 4, 3), (3, 15, 1), (1, 4, 5, 3, 0)),
        ((2, 4, 3, 5), (60, 5, 20, 1), (2, 3, 4, 5, 0)),
        ((2, 3, 4), (32, 1, 8), (2, 4, 3, 1, 8)),
        ((4, 3, 2), (1, 4, 12), None),
        ((3, 4), (8, 1), None),
    ],
)
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_explain_names_the_transpose(shape, strides, expected, dtype):
    memory = np.zeros(200, dtype)
    source = as_strided(memory, shape, [step * memory.itemsize for step in strides])
    match = lt.explain(lt.asarray(source)).transpose
    assert match == expected
    assert expected is None or match._fields == ("batch", "m", "n", "c", "stride_m")


def test_explain_counts_passes_and_runs_nothing():
    x = lt.asarray(np.zeros((8, 16, 16, 3), np.uint8))
    y = (np.transpose(x, (0, 3, 1, 2)).astype(np.float32) / 255 - np.ones((3, 1, 1), "f4")) / 2
    assert (lt.explain(x).passes, lt.explain(y).passes) == (0, 1)
    assert lt.explain(x, out=np.empty(x.shape, x.dtype)).passes == 1
    assert "pending" in repr(y)


def test_explain_says_where_numpy_was_used():
    x = lt.asarray(np.arange(12.0).reshape(3, 4))
    assert "np.sort" in str(lt.explain(np.sort(x.T) * 2))
    assert "np.matmul" in str(lt.explain((x @ x.T).T))
