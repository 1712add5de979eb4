"""Steps wait across the code that real programs are made of, and small work is left to NumPy."""

import contextlib
import functools
import numbers
import operator

import numpy as np
import pytest

import lazytensor as lt
from tests.functions.inputs import grid
from tests.safety.processes import on_linux, output_of, unsanitized
from tests.support import assert_same_bits

pytestmark = pytest.mark.usefixtures("no_stress")
WEIGHTS, TABLE = grid(), np.arange(8.0)


class Vector:
    def __init__(self, scale):
        self.scale = scale

    def __mul__(self, x):
        return x * self.scale

    def __getitem__(self, x):
        return x - self.scale

    def __call__(self, x):
        return self.doubled + x

    def __iter__(self):
        yield WEIGHTS + 1

    @property
    def doubled(self):
        return WEIGHTS * 2


class Longer(Vector):
    def __call__(self, x):
        return super().__call__(x) + 1


@functools.cache
def factor(name):
    return len(name)


@np.errstate(all="ignore")
def quietly(x):
    return x / 3


def checked(x, *others, **options):
    if not isinstance(x, np.ndarray | numbers.Number) or np.ndim(x) != len(x.shape):
        raise TypeError
    from numpy.lib import array_utils

    assert x.dtype.name == "float64" and np.issubdtype(x.dtype, np.floating) and array_utils
    assert all(each.shape == x.shape for each in others) and hasattr(x, "__array__")
    return np.asarray(x, **options)


def collected(x):
    rows, named = [], {}
    for k in range(3):
        rows.append(x[k::3] + k)
    named["all"] = np.concatenate(rows)
    return named["all"]


def within_errstate(x):
    with np.errstate(divide="ignore"):
        return 1 / x


def closure(x):
    y = x + 1
    return (lambda: y * 2)()


VECTOR = Longer(3)
ONE_PASS = """
np.asarray(y) + np.array(y) + np.ascontiguousarray(y.T) + np.asfortranarray(y).T
np.require(y.T, requirements="C") + np.copy(y) + y.copy() + np.float32(y)
np.array([y, y + 1]).T
y.T.reshape(-1) + y.flatten()
VECTOR * y + VECTOR[y] + VECTOR(y)
[each + y for each in VECTOR][0]
y * factor("cached") + quietly(y) + within_errstate(y) + closure(y)
checked(y, y, x, dtype=float) + checked(*[y], **{})
collected(y)
sum(y + k for k in range(4)) + sum([y, x]) + abs(y) + operator.neg(y)
np.stack([a * b for a, b in zip((y + k for k in range(2)), [x, y])])
functools.partial(np.multiply, 2)(y) + getattr(y, "T")
np.polyval([1.0, 2.0, 3.0], y)
np.hstack([y, np.flipud(y)]) + np.tile(y, 2)
np.clip(y, 0, 1, out=y)
np.copyto(np.multiply(y, y, out=y), 0, where=y > 1) or y
np.moveaxis(np.expand_dims(y, 0), 0, -1).squeeze().swapaxes(0, 1)
"""


@pytest.mark.parametrize("code", ONE_PASS.strip().splitlines())
def test_it_takes_one_pass(code):
    function = eval(f"lambda x: (lambda y: {code})(x * 2)", globals() | {"operator": operator})
    expected = function(grid())
    with lt.profile() as report:
        result = lt.fuse(function)(grid())
    assert [event.reason for event in report.events if event.bytes > 1000] == [
        "a fused function returns it"
    ]
    assert_same_bits(result, expected)


@pytest.mark.parametrize("code", ["TABLE[picks] * 2", "np.take(TABLE, picks) * 2"])
def test_a_look_up_in_a_table_is_a_step(code):
    function, picks = eval(f"lambda picks: {code}"), np.tile(grid() * 8, 2).astype(int)
    with lt.profile() as report:
        result = lt.fuse(function)(picks)
    assert "multiply" in report.events[-1].what and "gather" in report.events[-1].what
    assert_same_bits(result, function(picks))


def test_a_scalar_keeps_the_costly_steps_that_are_needed_again():
    def decibels(x):
        power = np.log10(x)
        return np.maximum(power, power.max() - 1)

    x = grid()
    with lt.profile() as report:
        result = lt.fuse(decibels)(x)
    assert sum("log10" in event.what for event in report.events) == 1
    assert_same_bits(result, decibels(x))


def test_a_barrier_fills_in_shared_passes_and_says_why():
    def function(x):
        a = np.exp(x)
        b, c = a + 1, a * 2
        np.random.default_rng(0).shuffle(b)
        return b, c

    x = grid()
    with lt.profile() as report:
        lt.fuse(function)(x)
    (fill,) = (event for event in report.events if event.kind == "pass")
    assert (fill.line, fill.file) == (function.__code__.co_firstlineno + 3, __file__)
    assert "default_rng` is compiled code" in fill.reason
    assert "shuffle" in report.events[-1].what
    assert report.rest > 0
    assert "the rest of the fused calls" in str(report)


def passes_in(function, *args):
    with lt.profile() as report:
        function(*args)
    return sum(event.kind == "pass" for event in report.events)


class Holder:
    def __init__(self, size):
        self.x = np.ones(size)


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("a * 2 + 1", np.ones),
        ("a.x * 2 + 1", Holder),
        ("a['k'][0] * 2 + 1", lambda size: {"k": [np.ones(size)]}),
        ("np.arange(a) * 2 + 1", int),
    ],
)
def test_gates_come_back_when_the_arguments_grow(code, make):
    fused = lt.fuse(eval(f"lambda a: {code}"))
    assert [passes_in(fused, make(10)) for _ in range(9)] == [0] * 9
    assert passes_in(fused, make(100_000)) == 1


def test_gates_come_back_now_and_then_for_a_global_that_has_grown():
    names = {"x": np.ones(10)}
    fused = lt.fuse(eval("lambda: x * 2 + 1", names))
    assert sum(passes_in(fused) for _ in range(9)) == 0
    names["x"] = np.ones(100_000)
    assert [passes_in(fused) for _ in range(100)][-20:] == [1] * 20


def test_gates_come_back_after_a_loop_over_small_values():
    def function(x):
        for turn in range(3):
            for k in range(5000):
                turn += k
            with contextlib.nullcontext():
                x = x * 2 + turn
        return x

    assert passes_in(lt.fuse(function), grid()) == 3


@on_linux
@unsanitized
@pytest.mark.parametrize(
    "code",
    [
        "[(x * i).max() for i in range(100_000)]",
        "[(large * i).sum(0) for i in range(3000)]",
        "functools.reduce(lambda y, i: y * 0.5 + i, range(20_000), large)",
        "sum(large * i for i in range(20_000))",
        "(large * 2 + 1).T.astype('f4')[:, None].repeat(3000, 1).sum(1)",
    ],
)
def test_what_waits_is_bounded(code):
    program = f"""
        import functools
        x, large = np.ones(1500), np.ones((200, 100))
        before = status("VmHWM")
        lt.fuse(lambda x, large: {code})(x, large)
        print(status("VmHWM") - before >> 20)
    """
    assert int(output_of(program)) < 60
