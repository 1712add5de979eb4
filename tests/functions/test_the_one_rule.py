"""Nothing without gates runs while it could see an unfilled array, or change what one reads.

Each piece of code runs just after `y = x * 2`, plain and fused. Unfilled memory is poisoned.
"""

import collections
import contextlib
import copy
import ctypes
import dataclasses
import functools
import gc
import heapq
import io
import itertools
import operator
import pickle
import signal
import struct
import sys
import textwrap
import threading
import types
import weakref

import numpy as np
import pytest

import lazytensor as lt

pytestmark = pytest.mark.usefixtures("stress")
MODULES = [collections, contextlib, copy, ctypes, dataclasses, functools, gc, heapq, io, itertools]
MODULES += [operator, pickle, signal, struct, sys, threading, types, weakref]


def hook(name, action, result=None, *, is_compiled=False, base=object):
    """An object whose special method runs `action`, with or without a Python frame."""
    if not is_compiled:
        return type("Hook", (base,), {name: lambda *_: (action(), result)[1]})()
    # Each call of `next` runs the action and gives the result. Any argument is its default.
    results = map(operator.itemgetter(1), zip(iter(action, hook), itertools.repeat(result)))
    return type("Hook", (base,), {name: staticmethod(functools.partial(next, results))})()


def outcome(code, wrap):
    source = "def f(x, clear, other):\n    y = x * 2\n    seen = None\n"
    source += textwrap.indent(textwrap.dedent(code), "    ") + "\n    return seen, y\n"
    names = {"np": np, "hook": hook} | {module.__name__: module for module in MODULES}
    exec(source, names)
    x = np.arange(1, 13).reshape(3, 4)
    # Compiled code that reaches the source though it is given no array.
    clear = functools.partial(np.ndarray.fill, x, 0)
    other = types.SimpleNamespace(memory=memoryview(x).cast("B"), flat=x.flat, held=[])
    seen, y = wrap(names["f"])(x, clear, other)
    return repr(seen), y.tolist(), x.tolist()


def check(code):
    assert outcome(code, lt.fuse) == outcome(code, lambda f: f)


def lines(table):
    return table.strip().splitlines()


def test_the_array_is_unfilled_when_the_code_begins():
    with lt.profile() as report:
        outcome("seen = y.tolist()", lt.fuse)
    assert [event.reason for event in report.events[:1]] == ["`ndarray.tolist` reads it"]


LOOKS = """
seen = 1 if y[:1, :1] - 2 else 0
seen = not y[0, :1] - 2
seen = (y[0, :1] - 2) and "and"
seen = (y[0, :1] - 2) or "or"
seen = "chain" if 1 < y[0, :1] < 3 else "no"
seen = 4 in y
seen = y[0, :1] in [2]
seen = 2 in (y[0, :1],)
seen = [y[0, :1]] == [2]
seen = {1: y[0, :1]} == {1: 2}
seen = [y[0, :1]].index(2), [y[0, :1]].count(2)
a, b, c, d = y[0]; seen = a, d
a, *seen = y[0]
seen = [*y[0]], (*y[1],), {*y[2]}
seen = [each for each in y[0]]
seen = [each for row in y for each in row]
seen = list(zip(y[0], y[1])), list(enumerate(y[2]))
seen = list(reversed(y[0]))
seen = next(iter(y[0]))
seen = list(itertools.chain.from_iterable(y))
seen = dict(y[:, :2]), dict(zip(y[0], y[1]))
seen = {}; seen.update([y[0, :2]])
seen = []; seen.extend(y[0])
seen = []; seen += [y[0]]; seen = str(seen)
seen = [0]; seen[:] = y[0]
seen = max(*y[0]), min(y[0]), sum(y[0]), sorted(y[0])
seen = any(y[0] - y[0]), all(each for each in y[0] - 2)
seen = all(each for each in [y[0, :1] - 2])
seen = sum(each for each in y[0]), sum(row for row in y).tolist()
seen = f"{y}", f"{y!r}", f"{[y]}", f"{y[0, 0, ...]:>4}", f"{1:{y[0, 0, ...]}}"
seen = "%s" % (y,), "{}".format(y), str({1: y}), repr((y,))
seen = list(range(9))[y[0, 0, ...]], "abcdef"[y[0, 0, ...] :], [1] * y[0, 0, ...].item()
seen = x.ravel()[: y[0, 0, ...]].tolist(), list(range(y[0, 0, ...]))
seen = x.reshape(y[0, 0, ...], -1).shape, np.zeros(y[0, :2]).shape, x.reshape(-1)[y[0]].tolist()
seen = int(y[0, 0, ...]), float(y[0, 1, ...]), bool(y[0, :1] - 2), complex(y[0, 0, ...])
seen = y.flat[1]
seen = y.data.tolist()
seen = ctypes.c_int64.from_address(y.ctypes.data).value
seen = ctypes.c_int64.from_address(y.__array_interface__["data"][0]).value
seen = getattr(y, "flat")[1]
seen = operator.attrgetter("flat")(y)[1]
seen = bytes(y), struct.unpack_from("q", y)
seen = y.view("u1")[0].tolist(), y.view("i8,i8")[0, 0].item()
seen = y.view(np.recarray)[0, 0], np.ma.array(y).sum(), y.view(np.matrix)[1].tolist()
seen = np.lib.stride_tricks.sliding_window_view(y, 2, 1)[0, 0, 1]
seen = np.broadcast_to(y, (2, 3, 4)).T[1, 0, 0], y[1:].base[0, 0]
seen = np.array([y, None], object)[0].tolist()
a = np.empty(1, object); a[0] = y; seen = str(a)
seen = np.asarray([[y[0]], [y[1]]]).tolist(), np.transpose([y, y]).tolist()
seen = y.__add__(1).tolist(), y.__getitem__((0, 1)), np.ndarray.item(y, 1)
method = y.tolist; seen = list(itertools.starmap(method, [()]))
seen = list(map(np.ndarray.tolist, [y])), list(filter(None, y[0] - 2))
seen = sorted(range(4), key=(-y)[0].item)
seen = sorted(range(4), key=lambda k: -y[0, k])
seen = functools.reduce(operator.add, [y, y]).tolist()
seen = functools.partial(np.ndarray.tolist, y)()
seen = list(map(np.ndarray.tolist, (row + 1 for row in y)))
seen = list(itertools.starmap(np.dot, zip((row + 1 for row in y), itertools.cycle(x))))
seen = collections.deque((str(row + 1) for row in y), 1)
seen = eval("y.tolist()")
seen = locals()["y"].tolist(), vars()["y"].tolist()
seen = sys._getframe().f_locals["y"].tolist()
seen = pickle.loads(pickle.dumps(y)).tolist(), copy.deepcopy([y])[0].tolist()
seen = collections.namedtuple("Pair", "a b")(y, 1).a.tolist()
seen = str(ValueError(y))
seen = isinstance(y, type("M", (type,), {"__instancecheck__": lambda _, a: a.all()})("A", (), {}))
seen = functools.cache(lambda f: f())(lambda: y.item(1))
seen = np.apply_along_axis(lambda row: y[0, 0] + row, 1, x).tolist()
seen = np.frompyfunc(lambda _: y.item(1), 1, 1)(x).tolist()
seen = np.random.default_rng(0).permutation(y).tolist()
"""


@pytest.mark.parametrize("code", lines(LOOKS))
def test_a_look_at_the_array(code):
    check(code)


CHANGES = """
x[0, 0] = 0
x[1:] = 0
x[x > 5] = 0
x[[0, 1]] = 0
x.T[...] += 1
x *= x
x.fill(0)
x.sort(axis=0); x[::-1].sort(axis=0)
x.flat[1] = 0
x.real = 0
x.__setitem__(0, 0)
x.__imul__(0)
x.byteswap(True)
x.clip(0, 1, x)
x.cumsum(0, None, x)
x.round(0, x[::-1])
x.take([0, 0, 0], 0, x)
np.copyto(x, 0)
np.put(x, 0, 0)
np.putmask(x, x > 5, 0)
np.place(x, x > 5, 0)
np.add(x, 1, x)
np.add(x, 1, out=(x,), where=x > 5)
np.divmod(x, 5, None, x)
np.add.at(x, 0, 1)
np.add.accumulate(x, 0, None, x)
np.add.reduce(x, 0, out=x[0])
np.add.outer(x[:, 0], x[0], out=x)
np.sum(x, 0, None, x[0])
np.dot(x.copy(), np.ones((4, 4), int), x)
np.concatenate([x[::-1]], 0, x)
np.fill_diagonal(x, 0)
np.nan_to_num(x, copy=False)[0] = 0
np.random.default_rng(0).shuffle(x)
operator.iadd(x, 1)
operator.setitem(x, 0, 0)
x.view("i8,i8")[0, 0]["f0"] = 0
x.view(np.recarray)[0] = 0
clear()
other.memory[0] = 0
other.memory.__setitem__(0, 0)
other.flat[0] = 0
io.BytesIO(bytes(96)).readinto(other.memory)
struct.pack_into("q", other.memory, 0, 0)
ctypes.memset(x.ctypes.data, 0, 8)
max([x[::-1]], key=np.ndarray.sort); max([x[:, ::-1]], key=np.ndarray.sort)
for _ in iter(clear, None): pass
next(iter(clear, None), 0)
[*iter(clear, None)]
list(zip(iter(clear, None), x))
collections.defaultdict(clear)[0]
exec("x[0] = 0")
"""


@pytest.mark.parametrize("code", lines(CHANGES))
def test_a_change_to_the_source(code):
    check(code)


# A special method, what it is to give, and code that calls it without naming it.
IMPLICIT = [
    ("__bool__", "True", "if h: pass"),
    ("__bool__", "True", "not h"),
    ("__bool__", "True", "all(each for each in [h])"),
    ("__len__", "1", "h and 1"),
    ("__len__", "1", "len(h)"),
    ("__contains__", "True", "1 in h"),
    ("__eq__", "True", "h == 1"),
    ("__eq__", "True", "1 in [h]"),
    ("__eq__", "True", "[h] == [1]"),
    ("__eq__", "True", "match h:\n    case 1: pass"),
    ("__lt__", "True", "sorted([h, h])"),
    ("__hash__", "1", "{h}"),
    ("__hash__", "1", "{h: 1}"),
    ("__hash__", "1", "{each for each in [h]}"),
    ("__hash__", "1", "{each: 1 for each in [h]}"),
    ("__hash__", "1", "h in {}"),
    ("__hash__", "1", "{}.get((h,))"),
    ("__hash__", "1", "d = {}; d[h] = 1"),
    ("__index__", "0", "[1][h]"),
    ("__index__", "0", "x[h]"),
    ("__index__", "0", "x[h:]"),
    ("__index__", "1", "[1] * h"),
    ("__index__", "0", "range(h)"),
    ("__index__", "0", "x.sum(h)"),
    ("__float__", "1.0", "float(h)"),
    ("__iter__", "iter(())", "for _ in h: pass"),
    ("__iter__", "iter([1])", "(a,) = h"),
    ("__iter__", "iter(())", "[*h]"),
    ("__iter__", "iter(())", "print(*h, end='')"),
    ("__next__", "1", "next(h)"),
    ("__format__", "''", "f'{h:3}'"),
    ("__repr__", "''", "f'{[h]}'"),
    ("__str__", "''", "'%s' % h"),
    ("__getattr__", "1", "h.anything"),
    ("__getattr__", "1", "hasattr(h, 'anything')"),
    ("__getattribute__", "1", "h.anything"),
    ("__getitem__", "1", "h[0]"),
    ("__delitem__", "None", "del h[0]"),
    ("__delattr__", "None", "del h.anything"),
    ("__call__", "1", "h()"),
    ("__neg__", "1", "-h"),
    ("__add__", "1", "h + 1"),
    ("__iadd__", "1", "h += 1"),
    ("__radd__", "1", "1 + h"),
    ("__radd__", "1", "sum([h])"),
    ("__array__", "np.ones(4, int)", "x + h"),
    ("__instancecheck__", "True", "isinstance(1, h)"),
]


@pytest.mark.parametrize("is_compiled", [False, True], ids=["python", "compiled"])
@pytest.mark.parametrize("action", ["clear", "functools.partial(other.memory.__setitem__, 0, 0)"])
@pytest.mark.parametrize(("name", "result", "code"), IMPLICIT, ids=[row[2] for row in IMPLICIT])
def test_an_implicit_call_changes_the_source(name, result, code, action, is_compiled):
    made = f"h = hook({name!r}, {action}, {result}, is_compiled={is_compiled})\n"
    program = f"{made}y = x * 2\n{code}"
    assert outcome(program, lambda f: f)[2][0][0] == 0
    check(program)


@pytest.mark.parametrize(("name", "result", "code"), IMPLICIT, ids=[row[2] for row in IMPLICIT])
def test_an_implicit_call_looks_at_the_array(name, result, code):
    look = "lambda: seen.append(frame.f_locals['y'].tolist())"
    made = f"seen, frame = [], sys._getframe()\nh = hook({name!r}, {look}, {result})\n"
    check(f"{made}y = x * 2\n{code}\nassert seen")


PROGRAMS = {
    "missing": """
        table = hook("__missing__", clear, 1, base=dict)
        y = x * 2
        table[0]
    """,
    "a mapping that is spread": """
        h = type("Mapping", (), {"keys": lambda _: clear() or [], "__getitem__": None})()
        y = x * 2
        {**h}
    """,
    "a sequence pattern": """
        match [y[0, :1]]:
            case [2]:
                seen = "two"
    """,
    "a class pattern": """
        match y:
            case np.ndarray(flat=cells):
                seen = cells[1]
    """,
    "a mapping pattern": """
        table = hook("get", clear, 1, base=dict)
        table[0] = 1
        y = x * 2
        match table:
            case {0: 1}:
                seen = "found"
    """,
    "a property": """
        h = type("Holder", (), {"p": property(lambda _: clear(), lambda *_: clear())})()
        y = x * 2
        h.p
        x += 1
        y = y + x
        h.p = 1
    """,
    "a compiled property": """
        h = type("Holder", (), {"p": property(functools.partial(next, iter(clear, None)))})()
        y = x * 2
        h.p
    """,
    "a setter": """
        h = hook("__setattr__", clear)
        y = x * 2
        h.anything = 1
    """,
    "a with": """
        methods = {"__enter__": staticmethod(clear), "__exit__": lambda *_: x.fill(7)}
        h = type("Manager", (), methods)()
        y = x * 2
        with h:
            y = y + x
    """,
    "a with that is left by an error": """
        h = type("Manager", (), {"__enter__": int, "__exit__": lambda *_: clear() or True})()
        with h:
            y = x * 2
            raise KeyError
    """,
    "an error's constructor": """
        Error = type("Error", (Exception,), {"__init__": lambda _: clear()})
        y = x * 2
        try:
            raise Error
        except Error:
            pass
    """,
    "a class body": """
        class Made:
            cell = y.item(1)
            clear()
        seen = Made.cell
    """,
    "a generator that raises": """
        def steps():
            z = y + 1
            raise KeyError(lambda: z)
            yield
        try:
            collections.deque(steps())
        except KeyError as error:
            seen = error.args[0]().tolist()
    """,
    "a generator that returns": """
        def steps():
            return y + 1
            yield
        def outer():
            yield (yield from steps()).tolist()
        seen = list(outer())
    """,
    "a generator that is thrown into": """
        def steps():
            try:
                yield
            except KeyError:
                yield y + 1
        running = steps()
        next(running)
        seen = list(map(np.ndarray.tolist, map(running.throw, [KeyError])))
    """,
    "a generator that is dropped": """
        def steps():
            try:
                yield
            finally:
                clear()
        running = steps()
        next(running)
        y = x * 2
        del running
    """,
    "a generator whose loop has dropped its gates": """
        def steps():
            for k in range(2000):
                yield k
                other.memory[0] = k % 100
        for k in steps():
            if k > 1990:
                y = y + x
    """,
    "a loop that drops its gates": """
        seen = 0
        for k in range(2000):
            if k == 1999:
                seen = y.item(1)
                clear()
    """,
    "a loop that takes arrays after it has dropped its gates": """
        def steps():
            for k in range(2000):
                yield x + k if k > 1990 else k
        seen = [str(each) for each in steps()][-1]
    """,
    "a finalizer that changes the source": """
        h = hook("__del__", clear)
        y = x * 2
        del h
    """,
    "a finalizer that looks": """
        seen, frame = [], sys._getframe()
        h = hook("__del__", lambda: seen.append(frame.f_locals["y"].tolist()))
        y = x * 2
        h = None
    """,
    "a callback of a weak reference": """
        h, seen = hook("__int__", int), []
        reference = weakref.ref(h, lambda _: seen.append(y.tolist()))
        y = x * 2
        del h
    """,
    "a signal handler": """
        seen, frame = [], sys._getframe()
        def look(*_):
            seen.append(frame.f_locals["y"].tolist())
        previous = signal.signal(signal.SIGTERM, look)
        y = x * 2
        signal.raise_signal(signal.SIGTERM)
        signal.signal(signal.SIGTERM, previous)
    """,
    "a trace function": """
        seen = []
        def trace(frame, event, _):
            if "z" in frame.f_locals:
                seen.append(frame.f_locals["z"].tolist())
        def inner(z):
            pass
        previous = sys.gettrace()
        sys.settrace(trace)
        inner(y + 1)
        sys.settrace(previous)
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_longer_way_round(name):
    check(PROGRAMS[name])


def test_two_mappings_of_one_file(tmp_path):
    def reverse(first, second):
        doubled = first * 2
        second[...] = first[::-1] + 1
        return doubled

    np.arange(1000).tofile(tmp_path / "a")
    first, second = (np.asarray(np.memmap(tmp_path / "a", int, "r+")) for _ in range(2))
    assert lt.fuse(reverse)(first, second).tolist() == list(range(0, 2000, 2))
    assert first.tolist() == list(range(1000, 0, -1))
