import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, outcome, snippets
from tests.support.datasets import Augmented, augment

torch = pytest.importorskip("torch")

DTYPES = ["bool", "uint8", "int16", "int64", "float16", "float32", "float64", "complex64"]
RECIPES = {
    "transposed": lambda x: x.T,
    "flipped": lambda x: x[::-1, ::2],
    "pending": lambda x: x.T * x.T,
    "part of a pending value": lambda x: (x * x)[1:, ::-1],
    "broadcast": lambda x: np.broadcast_to(x[0], (2, 4)),
    "empty": lambda x: x[:0],
    "element": lambda x: x[1, 2],
}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_pytorch_receives_numpys_values(recipe, dtype):
    array = np.arange(12).reshape(3, 4).astype(dtype)
    result = torch.from_dlpack(recipe(lt.asarray(array)))
    np.testing.assert_array_equal(result.numpy(), recipe(array), strict=True)


def test_pytorch_writes_to_the_wrapped_array_but_not_to_earlier_values():
    array = np.ones((3, 4))
    tensor = lt.asarray(array)
    doubled = tensor * 2
    torch.from_dlpack(tensor.T)[1, 0] = 5
    assert array[0, 1] == 5
    np.testing.assert_array_equal(doubled.materialize(), np.full((3, 4), 2))


@pytest.mark.parametrize("wrap", [lt.asarray, lt.from_dlpack])
def test_a_pytorch_tensor_is_wrapped_without_a_copy(wrap):
    source = torch.arange(24.0).reshape(2, 3, 4).permute(2, 0, 1)
    tensor = wrap(source)
    np.testing.assert_array_equal((tensor * 2).materialize(), (source * 2).numpy(), strict=True)
    tensor[0] = -1
    assert (source[0] == -1).all()


def test_from_dlpack_copies_on_request():
    source = torch.zeros(3)
    tensor = lt.from_dlpack(source, copy=True)
    source += 1
    assert tensor.tolist() == [0, 0, 0]


def test_a_model_gives_the_same_output_as_on_numpys_input():
    def prepare(batch):
        return np.transpose(batch, (0, 3, 1, 2)).astype(np.float32) / 255

    batch = np.random.default_rng(0).integers(0, 256, (2, 8, 8, 3), dtype=np.uint8)
    model = torch.nn.Conv2d(3, 4, 3)
    expected = model(torch.from_numpy(np.ascontiguousarray(prepare(batch))))
    assert torch.equal(model(torch.from_dlpack(prepare(lt.asarray(batch)))), expected)


@pytest.mark.parametrize("start", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")  # Of PyTorch's threads.
def test_a_fused_function_runs_in_a_data_loaders_workers(start):
    images = np.random.default_rng(0).integers(0, 256, (4, 300, 400, 3), dtype=np.uint8)
    expected, dataset = [augment(image) for image in images], Augmented(images, lt.fuse(augment))
    dataset[0]  # A forked worker then inherits a pool that has run.
    loader = torch.utils.data.DataLoader(dataset, 2, num_workers=1, multiprocessing_context=start)
    for batches, wanted in zip(zip(*loader, strict=True), zip(*expected, strict=True), strict=True):
        np.testing.assert_array_equal(torch.cat(batches).numpy(), np.stack(wanted), strict=True)


MIXED = """
    x * a.max() | a.max() * x | x + k.max() | a.max() - x | x ** k[0] | x == a[0, 1] | a.mean() > x
    x.mul_(a.max()) | x.clamp(max=a[0, 2]) | torch.full((2,), a.max()) | x * a | x - a.T
    x[a.argmax(1)] | x[k[:2]] | x[k[::-1] * 1] | x[k, k] | x[:, k] | x[a > 3] | x[a[0] > 0]
    x[k[0]] | x[: k[0]] | x[np.tile(k, 20)] | (x.__setitem__(k[:2], a.max()), x)[1]
    torch.tensor(a) | torch.as_tensor(k) | torch.Tensor(a) | torch.zeros((k[0], k[2]))
    np.add(a, x) | np.multiply(x, a.T * 2) | np.maximum(a.max(), x) | np.clip(a, x, 7)
"""


# PyTorch gives the first for an ndarray too, and the second for any short sequence but an ndarray.
@pytest.mark.filterwarnings("ignore:__array_wrap__ must accept:DeprecationWarning")
@pytest.mark.filterwarnings("ignore:Using a non-tuple sequence:UserWarning")
@pytest.mark.parametrize("code", snippets(MIXED))
def test_pytorch_treats_a_tensor_as_it_does_numpys_value(code):
    def run(wrap):
        a, k = wrap(np.arange(9.0).reshape(3, 3)), wrap(np.array([2, 0, 1]))
        x = torch.arange(9.0).reshape(3, 3).T
        return eval(code, {"np": np, "torch": torch, "x": x, "a": a, "k": k})

    result = run(lt.asarray)
    assert type(result) is torch.Tensor
    assert_same_bits(result.numpy(), run(np.asarray).numpy())


def test_a_scalar_keeps_the_gradient():
    x = torch.ones(2, requires_grad=True)
    (x * lt.asarray([1.0, 3.0]).max()).sum().backward()
    assert x.grad.tolist() == [3, 3]


@pytest.mark.parametrize("wrap", [lt.asarray, lt.from_dlpack])
@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_narrow_floats_are_wrapped_without_a_copy(name, wrap):
    source = torch.linspace(-2, 2, 12).reshape(3, 4).to(getattr(torch, name)).T
    tensor = wrap(source)
    assert tensor.dtype.name == name
    assert_same_bits(tensor.astype(np.float32), source.float().numpy())
    tensor[0] = 8
    assert source[0].tolist() == [8, 8, 8]


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e5m2fnuz"])
@pytest.mark.parametrize("export", [lambda t: t, lambda t: t.__dlpack__()], ids=["1.0", "older"])
def test_narrow_floats_go_back_without_a_copy(name, export):
    source = torch.linspace(-2, 2, 12).reshape(3, 4).to(getattr(torch, name))
    tensor = lt.from_dlpack(source)
    result = torch.from_dlpack(export(tensor.T))
    assert (result.dtype, result.data_ptr()) == (source.dtype, source.data_ptr())
    assert torch.equal(result.float(), source.T.float())
    assert torch.equal(torch.from_dlpack(export(tensor[::-1])).float(), source.float().flip(0))


@pytest.mark.parametrize("convert", [torch.asarray, torch.utils.data.default_convert])
@pytest.mark.parametrize("dtype", ["i8", "f4", "f8"])
def test_a_conversion_gives_numpys_result_or_raises(convert, dtype):
    array = np.arange(6, dtype=dtype).reshape(2, 3)
    result = outcome(convert, lt.asarray(array))
    if not isinstance(result, type):
        assert_same_bits(result.numpy(), array)
