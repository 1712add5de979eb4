"""A tensor hands out its own memory, by every way that an ndarray does."""

import hashlib
import io
import pickle
import warnings

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, outcome, random_array, snippets

VIEWS = snippets("x | x.T | x[1] | x[::-1, ::2] | x[:, 1] | x[1, 2, ...] | x[:0] | x[:1].T")
SHARING = """
    np.asarray(t) | np.asanyarray(t) | np.asarray(t, t.dtype) | np.asarray(t, copy=False)
    np.asarray(memoryview(t)) | np.asarray(t.data) | t.flat.base | np.asarray(Interface(t))
"""


class Interface:
    def __init__(self, owner):
        self.owner, self.__array_interface__ = owner, owner.__array_interface__


def pair(view, side=4, dtype="f8", is_pending=False):
    """The whole and the view: as tensors, and then as ndarrays."""
    array = np.arange(side * side).reshape(side, side).astype(dtype)
    tensor = lt.asarray(array.copy())
    for whole in tensor.astype(dtype) if is_pending else tensor, array:
        yield whole, eval(view, {"np": np, "x": whole})


@pytest.mark.parametrize("way", snippets(SHARING))
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("side", [4, 300])
@pytest.mark.parametrize("is_pending", [False, True])
def test_a_write_reaches_the_tensor_but_not_earlier_values(way, view, side, is_pending):
    results = []
    for whole, part in pair(view, side, is_pending=is_pending):
        earlier = whole + 1
        eval(way, {"np": np, "t": part, "Interface": Interface})[...] = -1
        results.append(np.stack([whole, earlier]))
    assert_same_bits(*results)


COPYING = """
    np.array(t) | np.array(t, order="F") | np.ascontiguousarray(t) | np.asfortranarray(t)
    np.asarray(t, "f4") | np.array([t, t]) | ((a := np.zeros(t.shape)).__setitem__(..., t), a)[1]
"""


@pytest.mark.parametrize("way", snippets(COPYING))
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("side", [4, 300])
@pytest.mark.parametrize("is_pending", [False, True])
def test_numpys_conversions_give_the_values(way, view, side, is_pending):
    parts = (part for _, part in pair(view, side, is_pending=is_pending))
    assert_same_bits(*(eval(way, {"np": np, "t": part}) for part in parts))


@pytest.mark.parametrize(
    "dtype",
    [
        *["q", ">q", "V4", "S3", "U2", "M8[s]", "O", "T"],
        np.dtype("u1,f8", align=True),
        np.dtype([(("title", "name"), "i2")]),
        np.dtype("f4", metadata={"unit": "m"}),
    ],
    ids=str,
)
def test_a_dtype_that_no_buffer_describes_is_kept(dtype):
    array = np.zeros(3, dtype)
    shared = np.asarray(lt.asarray(array))
    assert np.shares_memory(shared, array)
    assert (shared.dtype, shared.dtype.char) == (array.dtype, array.dtype.char)
    assert shared.dtype.metadata == array.dtype.metadata


def test_numpy_does_not_drop_an_interruption_of_a_conversion():
    def interrupt_once(*args):
        if not seen:
            seen.append(args)
            raise KeyboardInterrupt

    seen, inverse = [], 1 / lt.asarray(np.zeros(1 << 20))
    with warnings.catch_warnings(action="always"):
        warnings.showwarning = interrupt_once
        with pytest.raises(KeyboardInterrupt):
            np.asarray(inverse)


BYTES = """
    bytearray(t) | memoryview(t).tobytes() | memoryview(t).format | memoryview(t).shape
    hashlib.md5(t).digest() | io.BytesIO().write(t) | np.frombuffer(t, "u1").tolist() | t.strides
    (io.BytesIO(b"abcd").readinto(t), t.tobytes()) | list(t.flat) | t.ctypes.shape[:]
    [t.flags[key] for key in "C F W A X FNC FORC B CA C_CONTIGUOUS".split()]
"""


@pytest.mark.parametrize("code", snippets(BYTES))
@pytest.mark.parametrize("view", [*VIEWS, "np.broadcast_to(x[0], (2, 4))"])
@pytest.mark.parametrize("is_pending", [False, True])
def test_the_bytes_and_the_layout_are_numpys(code, view, is_pending):
    result, expected = (
        outcome(eval, code, {"np": np, "io": io, "hashlib": hashlib, "t": part})
        for _, part in pair(view, dtype="i4", is_pending=is_pending)
    )
    assert result == expected


def test_a_buffer_outlives_its_tensor():
    buffer = memoryview(lt.arange(100_000) * 2)
    lt.empty_cache()
    assert buffer[-1] == 199_998


def test_a_scalar_shares_nothing():
    peak = lt.asarray([1.0, 2.0]).max()
    np.asarray(peak)[...] = peak.flat[0] = 5
    assert (peak, peak.base, peak.flags.writeable) == (2, None, False)
    with pytest.raises(BufferError, match="materialize"):
        memoryview(peak)


def test_strides_and_flags_compute_nothing():
    value = (lt.asarray(np.ones((3, 4))) + 1).T
    assert (value.strides, value.flags.f_contiguous, value.flags.aligned) == ((8, 32), True, True)
    assert "pending" in repr(value)
    assert value.flags == np.asarray(value).flags
    assert repr(value.flags) == repr(np.asarray(value).flags)
    assert not lt.asarray(np.ones(3, "u1,f4")["f1"]).flags.aligned


def test_a_tensor_can_be_made_read_only():
    tensor = lt.asarray(np.zeros(3))
    tensor.flags.writeable = False
    for target in tensor, tensor[1:], np.asarray(tensor):
        with pytest.raises(ValueError, match="read-only"):
            target[0] = 1
    tensor.setflags(write=True)
    tensor[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        lt.asarray(np.frombuffer(bytes(8))).setflags(write=True)


METHODS = """
    t.byteswap() | t.T.byteswap() | t[1, 2].byteswap() | t[1].byteswap(inplace=True)
    t.compress([0, 1, 1], 0) | t.compress(t[0] > 1) | t.compress([1], 0, t[3:])
    (t % 2).choose([t, -t]) | (t % 2).choose(7, t) | t.choose([1, 2], mode="clip") | t.choose([1])
    (t % 2).choose([5, 6], out=t) | t.getfield("u1", 1) | t.getfield("i2").fill(3)
    t.getfield("f8") | t.T.setfield(9, "u1", 1) | setattr(t.T, "flat", [1, 2, 3])
    t.T.flat.__setitem__(1, 50) | t[1:].base | (u := t[1:], u.resize(2, 6))[0]
    t[1:].resize(2, 7) | t.T[1:].resize(12) | pickle.loads(t.T.dumps())
    (u := t * 2, u.resize((3, 7), refcheck=False))[0] | (u := t.copy(), u.resize(3, refcheck=0))[0]
"""


@pytest.mark.parametrize("code", snippets(METHODS))
@pytest.mark.parametrize("is_pending", [False, True])
def test_a_method_does_what_ndarrays_does(code, is_pending):
    def run(whole, _):
        earlier = whole + 1
        return outcome(eval, code, {"t": whole, "pickle": pickle}), whole, earlier

    results, expected = (run(*x) for x in pair("x", dtype="i4", is_pending=is_pending))
    for result, wanted in zip(results, expected, strict=True):
        if wanted is None or isinstance(wanted, type):
            assert result is wanted
        else:
            assert_same_bits(result, wanted)


@pytest.mark.parametrize("options", [{}, {"sep": ",", "format": "%.1f"}])
def test_a_file_holds_what_numpy_would_write(tmp_path, options):
    for number, (_, part) in enumerate(pair("x.T", is_pending=True)):
        part.tofile(tmp_path / str(number), **options)
        part.dump(tmp_path / f"{number}.pickle")
    assert (tmp_path / "0").read_bytes() == (tmp_path / "1").read_bytes()
    assert_same_bits(*(pickle.loads((tmp_path / f"{n}.pickle").read_bytes()) for n in "01"))


@pytest.mark.parametrize("view", ["x", "x[::-1, :, ::-1] // 2", "x[..., 0].T"])
def test_pillow_takes_a_tensor(view):
    image, array = pytest.importorskip("PIL.Image"), random_array((5, 7, 3), "u1")
    made = image.fromarray(eval(view, {"x": lt.asarray(array)}))
    assert_same_bits(made, eval(view, {"x": array}))
