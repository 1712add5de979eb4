"""Calls with rarer arguments, and scalars at the edges of their types."""

from tests.fuzz_functions.draft import COMMON_DTYPES, REAL
from tests.fuzz_functions.expressions import maybe_computed, partner
from tests.fuzz_functions.operands import (
    fitted,
    indices,
    mask,
    one_axis,
    operand,
    some_axes,
    summable,
)

_EDGES = [
    *["0", "-1", "1", "127", "128", "255", "256", "-129", "2**31", "-2**31", "2**63", "-2**63"],
    *["2**24 + 1", "64", "33", "-7", "np.nan", "np.inf", "-np.inf", "1e300", "1e-320", "0.5"],
    *["True", "np.int8(-128)", "np.uint64(2**63)", "np.int64(-1)", "np.float16(2)"],
]
_OPERATORS = ["+", "-", "*", "/", "//", "%", "<", ">=", "==", "!=", "<<", ">>", "&", "|"]
_RARE_UFUNCS = [
    *["logical_and", "logical_or", "logical_xor", "heaviside", "fmod", "gcd", "ldexp"],
    "floor_divide",
]
_REDUCING_UFUNCS = [
    *["maximum", "minimum", "logical_or", "logical_and", "logical_xor", "bitwise_or"],
    *["bitwise_xor", "fmin"],
]
_FORMS = []


def rare_call(draft):
    call = _Call(draft)
    return draft.rng.choice(_FORMS)(call)


def _form(method):
    _FORMS.append(method)
    return method


class _Call:
    """A first operand, and each form of call that can be written around it."""

    def __init__(self, draft):
        self.draft, self.rng = draft, draft.rng
        self.text, self.x = maybe_computed(draft, 0.3)
        self.axis = one_axis(draft, self.x)
        self.dtype = self.rng.choice(COMMON_DTYPES)

    def edge(self):
        return self.rng.choice(_EDGES)

    def same_shape(self):
        return fitted(self.draft, self.x.shape, REAL, exact=True)

    def anything(self):
        options = [self.edge, self.same_shape, lambda: partner(self.draft, self.x, REAL)]
        return self.rng.choice(options)()

    def axes(self):
        return some_axes(self.draft, self.x)

    @_form
    def edge_on_the_right(self):
        return f"({self.text} {self.rng.choice([*_OPERATORS, '^'])} {self.edge()})"

    @_form
    def edge_on_the_left(self):
        return f"(({self.edge()}) {self.rng.choice(_OPERATORS)} {self.text})"

    @_form
    def ufunc_with_dtype(self):
        name = self.rng.choice(["add", "multiply", "subtract", "divide", "less"])
        return f"np.{name}({self.text}, {self.anything()}, dtype={self.dtype!r})"

    @_form
    def rare_ufunc(self):
        return f"np.{self.rng.choice(_RARE_UFUNCS)}({self.text}, {self.anything()})"

    @_form
    def clip(self):
        low, high = (self.rng.choice([self.anything(), None]) for _ in range(2))
        return f"(np.clip({self.text}, {low}, {high}) + 0)"

    @_form
    def where(self):
        return f"np.where({self.same_shape()}, {self.anything()}, {self.anything()})"

    @_form
    def round(self):
        return f"rounded({self.text}, {self.rng.randint(-4, 9)})"

    @_form
    def nan_to_num(self):
        nan = self.edge()
        high, low = (self.rng.choice([self.edge(), None]) for _ in range(2))
        return f"np.nan_to_num({self.text}, nan={nan}, posinf={high}, neginf={low})"

    @_form
    def isclose(self):
        other = self.anything()
        relative, absolute = self.rng.choice([0, 0.5, 1e-5]), self.rng.choice([0, 2])
        equal_nan = self.rng.random() < 0.5
        return f"np.isclose({self.text}, {other}, {relative}, {absolute}, {equal_nan})"

    @_form
    def select(self):
        masks = ", ".join(mask(self.draft, self.x.shape) for _ in range(2))
        return f"np.select([{masks}], [{self.anything()}, {self.anything()}], {self.edge()})"

    @_form
    def diff(self):
        times = self.rng.randint(1, 5)
        ends = self.rng.choice(["", ", prepend=0", f", append={self.same_shape()}"])
        return f"np.diff({self.text}, {times}, {self.axis}{ends})"

    @_form
    def pad_with_constants(self):
        widths = self.rng.choice([1, (0, 2), 5])
        by_axis = [(axis, axis + 5) for axis in range(self.x.ndim)]
        constants = self.rng.choice([self.edge(), (1, 2), by_axis])
        return f"np.pad({self.text}, {widths}, constant_values={constants})"

    @_form
    def pad_with_mode(self):
        widths = self.rng.choice([1, (0, 2), 4, (3, 1)])
        mode = self.rng.choice(["reflect", "symmetric", "wrap", "edge"])
        return f"np.pad({self.text}, {widths}, {mode!r})"

    @_form
    def take_out_of_range(self):
        integers = operand(self.draft, "iu")
        count = self.rng.choice([5, 100, 70000]) if self.x.ndim == 1 else 5
        places = f"{integers}.astype('int64').ravel()[:{count}] % 999 - 99"
        # NumPy would wrap round an empty axis for ever.
        mode = self.rng.choice(["clip", "wrap" if self.x.size else "clip"])
        return f"np.take({self.text}, {places}, {self.axis}, mode={mode!r})"

    @_form
    def concatenate(self):
        other, axis = self.same_shape(), self.rng.choice([None, self.axis])
        dtype = self.rng.choice(["", f", dtype={self.dtype!r}"])
        return f"np.concatenate([{self.text}, {other}], {axis}{dtype})"

    @_form
    def stack(self):
        name = self.rng.choice(["hstack", "vstack", "dstack", "column_stack"])
        return f"np.{name}([{self.text}, {self.same_shape()}, {self.same_shape()}])"

    @_form
    def roll(self):
        shift = self.rng.choice([self.x.size, -self.x.shape[self.axis], 10**6 + 1, (1, 2)])
        axes = self.rng.choice([None, self.axis, (self.axis, self.axis)])
        return f"np.roll({self.text}, {shift}, {axes})"

    @_form
    def sum_with_dtype(self):
        text = summable(self.draft, self.text)
        name = self.rng.choice(["sum"] if self.x.dtype.kind == "f" else ["sum", "sum", "prod"])
        axes, dtype = self.axes(), self.rng.choice(["int8", "int16", "int64", "bool"])
        return f"({text}.{name}({axes}, {dtype!r}) + 0)"

    @_form
    def extreme_with_initial(self):
        name = self.rng.choice(["max", "min", "nanmax", "nanmin"])
        return f"(np.{name}({self.text}, {self.axes()}, initial={self.edge()}) + 0)"

    @_form
    def ufunc_reduce(self):
        return f"(np.{self.rng.choice(_REDUCING_UFUNCS)}.reduce({self.text}, {self.axes()}) + 0)"

    @_form
    def norm(self):
        order, keepdims = self.rng.choice(["0", "np.inf", "-np.inf"]), self.rng.random() < 0.5
        return f"np.linalg.norm({self.text}, {order}, {self.axis}, {keepdims})"

    @_form
    def weighted_average(self):
        text = summable(self.draft, self.text)
        return f"(np.average({text} % 3, {self.axes()}, ({self.same_shape()} > 0) + 1) + 0)"

    @_form
    def outer(self):
        other = operand(self.draft)
        return f"np.subtract.outer({self.text}.flatten()[:300], {other}.flatten()[:300])"

    @_form
    def power(self):
        exponents = [0, 1, 2, -1, 0.5, 2.0] if self.x.dtype.kind == "f" else [0, 1, 2, 3, True]
        return f"({self.text} ** {self.rng.choice(exponents)})"

    @_form
    def one_of_two_outputs(self):
        return f"np.{self.rng.choice(['modf', 'frexp'])}({self.text})[{self.rng.randrange(2)}]"

    @_form
    def tile(self):
        rank = self.rng.randint(1, self.x.ndim + 1)
        return f"np.tile({self.text}, {tuple(self.rng.choice([1, 1, 2]) for _ in range(rank))})"

    @_form
    def fortran_reshape(self):
        shape = self.rng.choice([-1, self.x.shape[::-1]])
        return f"{self.text}.reshape({shape}, order='F').copy()"

    @_form
    def mixed_index(self):
        first = indices(self.draft, (2, 1), self.x.shape[0])
        last = self.rng.choice([[0, -1, 0], 0, None])
        return f"{self.text}[{first}, {'..., ' * (self.x.ndim > 1)}{last}]"
