"""A fused function is a function like any other: it binds, nests, raises and pickles."""

import functools
import inspect
import pickle
import subprocess
import sys
import traceback
import typing
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, random_array, snippets

MEAN, STD = np.float32([120, 110, 100]), np.float32([60, 55, 50])


def prepare(image: np.ndarray, /, gain: float = 1, *, flip: bool = True) -> tuple:
    """Normalises a frame."""
    x = (image[..., ::-1] if flip else image).astype(np.float32)
    x -= MEAN
    return (x / STD * gain).transpose(2, 0, 1), x.max()


def test_arrays_go_in_and_come_out_at_any_shape(each_engine):
    fused = lt.fuse(prepare)
    for shape, flip in [((60, 70, 3), True), ((1, 9, 3), False), ((60, 70, 3), False)]:
        frame = random_array(shape, "u1")
        (planes, peak), expected = fused(frame, 2, flip=flip), prepare(frame, 2, flip=flip)
        assert (type(planes), type(peak)) == (np.ndarray, np.float32)
        assert planes.flags.c_contiguous
        assert_same_bits(planes, expected[0])
        assert peak == expected[1]


def test_the_function_runs_on_every_call_and_may_branch_on_values():
    calls = []

    @lt.fuse
    def halved(x):
        calls.append(None)
        while x.max() > 1:
            x = x / 2
        return x

    assert [halved(np.array([n, 1.0]))[1] for n in (8, 2, 8)] == [1 / 8, 1 / 2, 1 / 8]
    assert len(calls) == 3


@pytest.mark.parametrize("fused", [lt.fuse(prepare), lt.fuse(lt.fuse(prepare))])
def test_it_keeps_the_name_docstring_signature_and_types(fused):
    for name in ("__name__", "__qualname__", "__module__", "__doc__"):
        assert getattr(fused, name) == getattr(prepare, name)
    assert inspect.signature(fused) == inspect.signature(prepare)
    assert typing.get_type_hints(fused) == typing.get_type_hints(prepare)


def test_any_keyword_reaches_the_function():
    def names(**options):
        return sorted(options)

    assert lt.fuse(names)(self=1, function=2, args=3) == ["args", "function", "self"]


@pytest.mark.parametrize("value", [None, 3, "prepare", np.ones(2)])
def test_what_is_not_callable_is_refused(value):
    with pytest.raises(TypeError, match=f"fuse: function must be .*{type(value).__name__}"):
        lt.fuse(value)


def scale(self, x):
    return type(x), x * self.gain


class Model:
    gain = 3
    borrowed = lt.fuse(scale)

    @lt.fuse
    def method(self, x):
        return type(x), x * self.gain

    @classmethod
    @lt.fuse
    def class_inside(cls, x):
        return type(x), x * cls.gain

    @lt.fuse
    @classmethod
    def class_outside(cls, x):
        return type(x), x * cls.gain

    @lt.fuse
    @staticmethod
    def static(x):
        return type(x), x * 3

    def __call__(self, x):
        return type(x), x * self.gain


CALLABLES = """
    Model().method | Model().borrowed | Model.class_inside | Model().class_outside | Model().static
    lt.fuse(Model()) | lt.fuse(Model().__call__) | lt.fuse(functools.partial(scale, Model))
"""


@pytest.mark.parametrize("text", snippets(CALLABLES))
def test_methods_and_other_callables(text):
    kind, result = eval(text, {"lt": lt, "Model": Model, "scale": scale, "functools": functools})(
        np.arange(3)
    )
    assert (kind, type(result), result.tolist()) == (np.ndarray, np.ndarray, [0, 3, 6])


@pytest.mark.parametrize("pack", [lambda x: x, lambda x: [{"k": x}]], ids=["bare", "nested"])
def test_a_tensor_argument_gives_pending_tensors(pack):
    tensor = lt.asarray(np.arange(3))
    function = lt.fuse(lambda x, packed: {"sum": tensor + x, "peak": tensor.max()})
    with lt.profile() as report:
        result = function(np.ones(3, int), pack(tensor))
    assert not report.events
    assert {type(value) for value in result.values()} == {lt.LazyTensor}
    assert (result["sum"].tolist(), result["peak"].item()) == ([1, 2, 3], 2)


def test_nested_functions_share_one_pass():
    @lt.fuse
    def inner(x):
        y = x * 2
        y += 1
        return y

    @lt.fuse
    def outer(x):
        y = inner(inner(x))
        y[y > 99] = 0
        return y

    x = np.arange(100_000)
    with lt.profile() as report:
        result = outer(x)
    assert len(report.events) == 1
    assert_same_bits(result, np.where(4 * x + 3 > 99, 0, 4 * x + 3))


def test_many_threads_call_one_function():
    fused, frames = lt.fuse(prepare), [random_array((90 + n, 200, 3), "u1") for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(fused, frames * 8))
    for frame, (planes, _) in zip(frames * 8, results, strict=True):
        assert_same_bits(planes, prepare(frame)[0])


def writes_wait():
    y = lt.ones(10_000) * 2
    y += 1
    return lt.explain(y).passes == 1


def test_writes_wait_only_on_the_thread_that_is_in_the_function():
    with ThreadPoolExecutor(1) as pool:
        assert lt.fuse(lambda: (writes_wait(), pool.submit(writes_wait).result()))() == (
            True,
            False,
        )


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
def test_an_exception_keeps_earlier_effects_and_leaves_later_calls_alone(error):
    @lt.fuse
    def function(x, log, fails):
        x += 1
        log.append(x * 2)
        if fails:
            raise error
        return x * 3

    x, log = np.zeros(10_000), []
    with pytest.raises(error):
        function(x, log, True)
    assert not writes_wait()
    assert_same_bits(function(x, log, False), np.full(10_000, 6.0))
    assert [(type(item), item[0]) for item in log] == [(np.ndarray, 2), (np.ndarray, 4)]


@pytest.mark.filterwarnings("error")
def test_an_error_while_the_results_are_computed_leaves_later_calls_alone():
    inverse = lt.fuse(lambda x: (1 / x, x + 1))
    with pytest.raises(RuntimeWarning, match="divide by zero"):
        inverse(np.zeros(100_000))
    assert not writes_wait()
    assert_same_bits(inverse(np.ones(10_000))[0], np.ones(10_000))


MISTAKES = """
    y + np.ones(7) | y += np.ones(7) | y += 0.5 | y /= 2 | y.sum(5) | y[...] = np.ones((2, 4, 5))
    y[y > 0] = np.ones(3) | y[y > 0] = 1000 | y[y > 0] = np.nan | y[np.ones(3, bool)] = 0
    y[y > 0] = "text" | y **= -1 | y += 1000 | np.take(y, [99]) | y[9] = 0 | y[:0].argmax()
    np.broadcast_to(y, (4, 5))[...] = 0 | with np.errstate(all="raise"): y //= y - y
"""


@pytest.mark.parametrize("mistake", snippets(MISTAKES))
def test_an_error_comes_on_its_own_line(mistake):
    names = {"np": np}
    exec(f"def function(x):\n    y = x + 1\n    {mistake}\n    return x * 2", names)
    x = np.ones((4, 5), np.int8)
    with pytest.raises(Exception) as expected:
        names["function"](x)
    kind = TypeError if isinstance(expected.value, TypeError) else expected.type
    with pytest.raises(kind) as raised:
        lt.fuse(names["function"])(x)
    assert [f.lineno for f in traceback.extract_tb(raised.tb) if f.name == "function"] == [3]


def test_updates_of_a_pending_value_and_its_views_take_one_pass():
    def function(x):
        y = x * 2
        y.T[::-1] += x.T
        flat = y.reshape(-1)
        flat *= 3
        y[y < 0] = 0
        y[...] = y - 1
        return y

    x = random_array((300, 300), "i4")
    with lt.profile() as report:
        result = lt.fuse(function)(x)
    assert_same_bits(result, function(x))
    assert len(report.events) == 1


def test_sums_have_the_same_bits_at_any_thread_count():
    @lt.fuse
    def sums(x):
        centred = x - x.mean(-1, keepdims=True)
        return x.sum(), x.sum(0), (x * x).sum(1), centred / x.std(-1, keepdims=True), x.var(0)

    rng, threads = np.random.default_rng(0), lt.get_num_threads()
    for shape in [(700, 1001), (3, 300_000), (300_000, 3)]:
        x, results = rng.standard_normal(shape, np.float32), set()
        try:
            for count in (1, 2, 3, 7):
                lt.set_num_threads(count)
                results.add(tuple(result.tobytes() for result in sums(x)))
        finally:
            lt.set_num_threads(threads)
        assert len(results) == 1
        np.testing.assert_allclose(sums(x)[2], (x.astype(float) ** 2).sum(1), rtol=1e-5)


SCRIPT = """
import functools, pickle, sys
import cloudpickle, numpy as np, lazytensor as lt

def plain(x, gain=2):
    return x * gain

@lt.fuse
def decorated(x):
    return plain(x)

def rebound(x):
    return plain(x)

class Model:
    @lt.fuse
    def method(self, x):
        return plain(x)

@lt.fuse
def recursive(x, turns=2):
    return recursive(x, turns - 1) if turns else plain(x)

rebound = lt.fuse(rebound)
named = [decorated, rebound, lt.fuse(plain), Model().method, lt.fuse(functools.partial(plain))]
for function in pickle.loads(pickle.dumps(named)):
    with lt.profile() as report:
        assert function(np.ones(100_000))[0] == 2
    assert len(report.events) == 1, function
assert pickle.loads(pickle.dumps(decorated)) is decorated
sys.stdout.buffer.write(cloudpickle.dumps([*named, lt.fuse(lambda x: plain(x)), recursive]))
"""


def test_a_scripts_functions_pickle_by_name_and_cloudpickle_to_another_process():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, timeout=120)
    assert run.returncode == 0, run.stderr.decode()
    x = np.arange(100_000)
    with lt.profile() as report:
        results = [function(x) for function in pickle.loads(run.stdout)]
    assert len(report.events) == 7
    assert np.array_equal(results, [x * 2] * 7)


@pytest.mark.parametrize("pickler", [pickle, cloudpickle])
def test_a_fused_numpy_function_pickles(pickler):
    for function in (np.add, np.sum):
        assert pickle.loads(pickler.dumps(lt.fuse(function))).__wrapped__ is function


@pytest.mark.parametrize("shape", [(1100, 64), (2000, 512)])
def test_softmax_and_layer_norm_take_one_pass_each(shape):
    def softmax(x):
        powers = np.exp(x - x.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)

    def layer_norm(x):
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)

    x = np.random.default_rng(0).random(shape, np.float32)
    for function in (softmax, layer_norm):
        with lt.profile() as report:
            result = lt.fuse(function)(x)
        np.testing.assert_allclose(result, function(x), atol=1e-5)
        assert len(report.events) == 1, report


def test_a_pickle_keeps_the_order():
    loaded = pickle.loads(pickle.dumps(lt.fuse(np.negative, order="K")))
    assert loaded(np.ones((3, 4), order="F")).flags.f_contiguous
