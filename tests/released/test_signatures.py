"""The names and signatures of release 0.1.0. They may grow, but no call may stop working."""

import copy
import inspect
import operator
import pickle
import weakref
from inspect import Parameter
from pathlib import Path

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, snippets

ROWS = (Path(__file__).parent / "signatures.txt").read_text().splitlines()
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def section(kind):
    return dict(row.split(" ", 2)[1:] for row in ROWS if row.startswith(f"{kind} "))


FUNCTIONS, METHODS, VALUES, FIELDS = map(section, ["function", "method", "value", "fields"])


def evaluate(code):
    return eval(code, {"np": np, "lt": lt, "t": lt.asarray(np.array([[2.0, 1.0], [1.0, 3.0]]))})


def parameters(function):
    return list(inspect.signature(function).parameters.values())


def parse(signature):
    return parameters(eval(f"lambda {signature[1:-1]}: None"))


def breakages(old, new):
    """The names of the parameters through which a call that fits `old` could go wrong."""

    def by_slot(listed):
        # What a caller can see: the names of `x, /`, `*args` and `**kwargs` are free to change.
        named = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
        return {
            (p.kind, i if p.kind in POSITIONAL else None, p.name if p.kind in named else None): p
            for i, p in enumerate(listed)
        }

    old, new = by_slot(old), by_slot(new)
    had_args = any(p.kind is p.VAR_POSITIONAL for p in old.values())
    changed = [p for slot, p in old.items() if slot not in new or not same_default(p, new[slot])]
    added = [p for slot, p in new.items() if slot not in old and p.kind not in VARIADIC]
    in_the_way = [p for p in added if p.default is p.empty or (had_args and p.kind in POSITIONAL)]
    return [p.name for p in changed + in_the_way]


def same_default(old, new):
    if repr(old.default) == "<no value>":  # NumPy's mark for "optional" is no value to keep.
        return new.default is not new.empty
    return old.default is old.empty or repr(old.default) == repr(new.default)


@pytest.mark.parametrize(
    ("new", "is_compatible"),
    [
        ("(x, /, a, b=1, *, c=None)", True),
        ("(y, /, a, b=1, *, c=None)", True),
        ("(x, /, a=0, b=1, d=2, *, e=3, c=None, **more)", True),
        ("(x, /, a, renamed=1, *, c=None)", False),
        ("(x, /, a, b=1, *, renamed=None)", False),
        ("(x, /, b=1, a=0, *, c=None)", False),
        ("(x, /, a, inserted=0, b=1, *, c=None)", False),
        ("(x, /, a, b=1)", False),
        ("(x, a, /, b=1, *, c=None)", False),
        ("(x, /, a, *, b=1, c=None)", False),
        ("(x, /, a, b=2, *, c=None)", False),
        ("(x, /, a, b=1.0, *, c=None)", False),
        ("(x, /, a, b, *, c=None)", False),
        ("(x, /, a, b=1, *, c=None, required)", False),
        ("(*args, **kwargs)", False),
    ],
)
def test_the_check_tells_growth_from_breakage(new, is_compatible):
    assert (breakages(parse("(x, /, a, b=1, *, c=None)"), parse(new)) == []) is is_compatible


@pytest.mark.parametrize("new", ["(*args)", "(**kwargs)", "(first=0, *args, **kwargs)"])
def test_the_check_guards_variadic_parameters(new):
    assert breakages(parse("(*args, **kwargs)"), parse(new))


@pytest.mark.parametrize("name", [*FUNCTIONS, *METHODS])
def test_a_function_takes_every_call_that_it_took(name):
    function, frozen = evaluate(name), (FUNCTIONS | METHODS)[name]
    # Some methods take the arguments of a NumPy function, and those vary with its version.
    old = parameters(evaluate(frozen))[1:] if frozen.startswith("np.") else parse(frozen)
    assert breakages(old, parameters(function)) == []
    assert function.__doc__ or name.startswith("t.__")


def test_every_name_is_still_exported():
    names = [name.rpartition(".") for name in [*FUNCTIONS, *VALUES] if name.startswith("lt.")]
    assert [name for module, _, name in names if name not in evaluate(module).__all__] == []
    assert {"LazyTensor", "Plan", "StaleSourceError", "__version__"} <= set(lt.__all__)
    assert {"fft", "lib", "linalg"} <= set(lt.__all__)
    assert "stride_tricks" in lt.lib.__all__


@pytest.mark.parametrize("name", VALUES)
def test_a_constant_or_property_keeps_its_value(name):
    actual, expected = evaluate(name), evaluate(VALUES[name])
    assert type(actual) is type(expected)
    if isinstance(expected, lt.LazyTensor):
        assert_same_bits(actual, expected)
    else:
        assert actual is expected or actual == expected
    assert not name.startswith("t.") or getattr(lt.LazyTensor, name[2:]).__doc__


@pytest.mark.parametrize("call", FIELDS)
def test_a_result_keeps_its_fields(call):
    result = evaluate(call)
    assert isinstance(result, tuple)
    assert result._fields == tuple(FIELDS[call].split())


def test_a_plan_keeps_its_attributes():
    plan, again = (lt.explain(lt.asarray(np.ones((4, 3))).T) for _ in range(2))
    assert isinstance(plan, lt.Plan)
    assert (plan.passes, plan.transpose) == (1, (1, 4, 3, 1, 0))
    assert plan.isa in str(plan)
    assert len({plan, again}) == 1


def test_the_classes_and_the_namespace_keep_their_roles():
    tensor, info = lt.asarray([1]), lt.__array_namespace_info__()
    assert isinstance(tensor, lt.LazyTensor)
    assert weakref.ref(tensor)() is tensor
    assert tensor.__array_namespace__(api_version="2021.12") is lt
    assert issubclass(lt.StaleSourceError, RuntimeError)
    assert isinstance(lt.__version__, str)
    assert (info.default_device(), list(info.devices())) == ("cpu", ["cpu"])
    assert info.default_dtypes()["real floating"] == info.dtypes()["float64"] == lt.float64
    assert info.capabilities()["boolean indexing"]


# These may be C slots, whose parameters have no names of their own: only their effect is pinned.
BINARY = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift"
OPERATORS = [f"{form}{name}" for name in BINARY.split() for form in ("", "r", "i")]
COMPARISONS = "eq ne lt le gt ge"
PROTOCOLS = """
    divmod(x, 2) | divmod(7, x) | -x | +x | abs(-x) | ~x | len(x) | list(x) | list(reversed(x))
    3 in x | 9 in x | x[1] | x[::-1, None] | (operator.setitem(x, 0, 7), x)[1] | bytes(x) | str(x)
    bool(x[0, 0]) | bool(x[0, 0] - 1) | int(x[1, 0]) | float(x[1, 0]) | complex(x[1, 0])
    operator.index(x[1, 0]) | hash(x[1, 0]) | round(x[1, 0] / 4) | round(x[1, 0] / 7, 2)
    format(x[1, 0], "03d") | copy.copy(x) | copy.deepcopy(x) | pickle.loads(pickle.dumps(x))
    x.__array__(np.float32) | np.from_dlpack(x) | x.__dlpack_device__()
    x.__array_ufunc__(np.add, "__call__", x, 1)
    x.__array_function__(np.flip, (type(x),), (x,), {})
    (setattr(z := x * 1j, "real", 5), z)[1] | (setattr(z := x + 0j, "imag", 5), z)[1]
"""


@pytest.mark.parametrize("name", [*OPERATORS, *COMPARISONS.split()])
def test_an_operator_does_what_ndarrays_does(name):
    array = np.array([[1, 2], [3, 4]], float if "truediv" in name else int)
    other, source = np.array([[2, 2], [1, 5]]), array.copy()
    tensor = lt.asarray(source)
    actual, expected = (getattr(x, f"__{name}__")(other) for x in (tensor, array))
    assert isinstance(actual, lt.LazyTensor)
    assert (actual is tensor) == (expected is array)
    assert_same_bits(actual, expected)
    assert_same_bits(source, array)


@pytest.mark.parametrize("code", snippets(PROTOCOLS))
def test_a_protocol_does_what_ndarrays_does(code):
    names = {"np": np, "copy": copy, "operator": operator, "pickle": pickle}
    actual, expected = (
        eval(code, names | {"x": wrap(np.array([[1, 2], [3, 4]]))})
        for wrap in (lt.asarray, np.asarray)
    )
    assert_same_bits(actual, expected)
