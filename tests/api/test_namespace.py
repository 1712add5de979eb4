"""The namespace against array_api_compat.numpy. docs/interop.md runs the standard's own suite."""

import array_api_compat
import array_api_compat.numpy as reference
import numpy as np
import pytest

import lazytensor as lt
from lazytensor._api import elementwise

# Each is a call on `xp`, with a float matrix `a`, a positive-definite `p` and integers `i`.
LAZY = """
    astype(a, xp.float32); broadcast_arrays(a, a[0]); broadcast_to(a, [2, 3, 4]);
    clip(a, -0.5, a[0] + 2); clip(a, max=0); concat([a, a]); concat((a, i), axis=None);
    expand_dims(a, (0, -1)); flip(a, axis=1); matrix_transpose(a); moveaxis(a, 0, -1);
    permute_dims(a, [1, 0]); reshape(a.T, [2, -1]); squeeze(a[:1], 0); stack([a, a], axis=-1);
    unstack(a, axis=1); where(a > 0, a, 0); all(i, axis=0); any(i); count_nonzero(i, axis=1);
    max(a, axis=0, keepdims=True); min(a); sum(i, axis=1, dtype=xp.int16); prod(a, axis=0);
    mean(a, axis=(0, 1)); std(a, axis=0, correction=1); var(a); transpose(a); pad(a, 1);
    lib.stride_tricks.sliding_window_view(a, 2, axis=1); linalg.diagonal(a, offset=1);
    real(a + 1j); imag(a + 1j); add(2, xp.astype(a, xp.float32))
"""
OTHERS = """
    arange(5); arange(1, 2, 0.25, dtype=xp.float32); linspace(0, 1, 4, endpoint=False);
    eye(2, 3, k=1); zeros((2, 3)); ones(2, dtype=xp.int8); full([2], 7); full((2,), a[0, 0]);
    empty((0, 2)); empty_like(a[:0]); zeros_like(i); ones_like(a, dtype=xp.bool); full_like(i, 3);
    from_dlpack(a); meshgrid(a[0], p[0], indexing="ij"); tril(a, k=1); triu(a);
    repeat(a, 2, axis=0); roll(a, 1, axis=1); tile(a, (2, 1)); cumulative_sum(a[0]);
    cumulative_prod(a, axis=1, include_initial=True); diff(a, n=2, prepend=a[:, :1]);
    argmax(a, axis=1); argmin(a, keepdims=True); nonzero(i); sort(i, axis=0, descending=True);
    argsort(i, descending=True); searchsorted(xp.sort(a[0]), a, side="right");
    take(a, i[0], axis=1); take_along_axis(a, i); isin(i, 2, invert=True); unique_all(i);
    unique_counts(i); unique_inverse(i); unique_values(i); matmul(p, a); tensordot(p, a, axes=1);
    vecdot(a, a, axis=0); einsum("ij,jk", p, a); cross(p, p.T + 1); gradient(a, 2.0);
    cumsum(a); cumprod(a, 1); median(a, 0); quantile(a, [0.1, 0.5], 1, method="lower");
    linalg.cholesky(p, upper=True); linalg.cross(p, a[:, :3], axis=0); linalg.det(p);
    linalg.eig(a[:, :3]); linalg.eigh(p); linalg.eigvals(p); linalg.eigvalsh(p); linalg.inv(p);
    linalg.matrix_norm(a, ord=1, keepdims=True); linalg.matrix_power(p, -2);
    linalg.matrix_rank(a, rtol=0.9); linalg.outer(a[0], p[0]); linalg.pinv(a, rtol=0.5);
    linalg.qr(a.T, mode="complete"); linalg.slogdet(p); linalg.solve(p, a); linalg.svdvals(a);
    linalg.svd(a, full_matrices=False); linalg.trace(i, offset=1, dtype=xp.int8);
    linalg.vector_norm(a, axis=1, ord=1); fft.fft(a, n=5, axis=0); fft.ifft(a, norm="ortho");
    fft.rfft(a); fft.irfft(a); fft.hfft(a); fft.ihfft(a); fft.fftn(a, s=(2, 2), axes=(1, 0));
    fft.ifftn(a); fft.rfftn(a); fft.irfftn(a); fft.fftfreq(5, d=2, dtype=xp.float32);
    fft.rfftfreq(4); fft.fftshift(a, axes=0); fft.ifftshift(a)
"""


def calls(text):
    return [call.strip() for call in text.split(";")]


def run(call, xp, wrap):
    a = np.random.default_rng(0).normal(size=(3, 4))
    arrays = {"a": a, "p": a @ a.T, "i": np.array([[2, 0, 2, 1], [3, 3, 0, 1], [1, 2, 2, 0]])}
    return eval(f"xp.{call}", {"xp": xp} | {name: wrap(value) for name, value in arrays.items()})


def assert_same(result, expected):
    if isinstance(expected, tuple | list):
        assert getattr(result, "_fields", None) == getattr(expected, "_fields", None)
        for pair in zip(result, expected, strict=True):
            assert_same(*pair)
    else:
        assert isinstance(result, lt.LazyTensor)
        np.testing.assert_allclose(result.materialize(), expected, rtol=1e-13, strict=True)


@pytest.mark.parametrize("wrap", [lt.asarray, np.asarray], ids=["tensors", "ndarrays"])
@pytest.mark.parametrize("call", calls(LAZY) + calls(OTHERS))
def test_a_function_gives_numpys_values_as_tensors(call, wrap):
    assert_same(run(call, lt, wrap), run(call, reference, np.asarray))


@pytest.mark.parametrize("call", calls(LAZY))
def test_views_arithmetic_and_reductions_evaluate_nothing(call):
    operands = []

    def pending(array):
        operands.append(lt.asarray(array) * 1)
        return operands[-1]

    run(call, lt, pending)
    assert [lt.explain(operand).passes for operand in operands] == [1, 1, 1]


@pytest.mark.parametrize("name", sorted(set(elementwise.__all__) - {"clip"}))
def test_an_elementwise_function_is_numpys(name):
    expected = getattr(reference, name)
    x = np.array([0, 1, 3, 7]) if "bitwise" in name else np.array([-2.5, -0.4, 0, 0.7, 1.5, np.inf])
    operands = (x, x[::-1])[: getattr(expected, "nin", 1)]
    with np.errstate(all="ignore"):
        assert_same(getattr(lt, name)(*map(lt.asarray, operands)), expected(*operands))


@pytest.mark.parametrize(
    ("x", "low", "high", "expected"),
    [
        (np.float32([0, 5]), np.float64([1, 1]), 2, np.float32([1, 2])),
        (np.uint8([0, 200]), np.int64([-5, -5]), np.int64([300, 100]), np.uint8([0, 100])),
        (np.uint8([0, 200]), np.int64([300, 0]), None, np.uint8([255, 200])),
        (np.uint8([0, 200]), -5, 300, np.uint8([0, 200])),
        (np.int64([0, 5]), 0.5, 2.5, np.float64([0.5, 2.5])),
    ],
)
def test_clip_keeps_the_dtype_unless_the_bounds_are_of_another_kind(x, low, high, expected):
    assert_same(lt.clip(lt.asarray(x), low, high), expected)


def test_questions_about_dtypes_evaluate_nothing():
    x = lt.ones(3, dtype=lt.float32) * 2
    assert lt.result_type(x, 1.0, lt.int8) == np.float32
    assert lt.can_cast(x, lt.float64)
    assert not lt.can_cast(x, lt.int64)
    assert lt.finfo(x).bits == 32
    assert lt.iinfo(lt.astype(x, lt.int8)).max == 127
    assert lt.isdtype(x.dtype, ("bool", "real floating"))
    assert lt.explain(x).passes == 1


def test_array_api_compat_finds_the_namespace():
    x = lt.zeros(3)
    assert array_api_compat.array_namespace(x, 1.0, api_version="2025.12") is lt
    assert array_api_compat.device(x) == lt.__array_namespace_info__().default_device()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("zeros(3, device='cuda')", ValueError, "cuda"),
        ("astype(a, xp.int8, device='cuda')", ValueError, "astype: .*cuda"),
        ("std(a, correction=1, ddof=2)", ValueError, "std: .*only one"),
        ("reshape(a.T, (12,), copy=False)", ValueError, "copy"),
        ("linalg.inv(p * 0)", lt.linalg.LinAlgError, "Singular"),
    ],
)
def test_bad_arguments_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        run(call, lt, lt.asarray)


@pytest.mark.parametrize("function", [lt.exp, lt.sum, lt.sort, lt.flip, lt.median, lt.tril])
def test_a_mask_is_never_dropped(function):
    with pytest.raises(TypeError, match="mask"):
        function(np.ma.masked_less(np.eye(2), 1))
