"""What programs can call. Each public method is a function of the same name in a program."""

import operator
from fractions import Fraction

import numpy as np
from ml_dtypes import bfloat16
from numpy.lib.stride_tricks import sliding_window_view

import lazytensor as lt
from tests.fuzz import references
from tests.fuzz.references import Exempt
from tests.fuzz.sources import make_source, values

# The last bit of the other complex loops varies with the strides.
_EXACT_ON_COMPLEX = {
    *["negative", "positive", "conjugate", "rint", "isnan", "isinf", "isfinite"],
    *["add", "subtract", "equal", "not_equal", "logical_not", "logical_or", "logical_and"],
}


def namespace_of(vocabulary):
    words = {name: getattr(vocabulary, name) for name in dir(vocabulary) if name[0] != "_"}
    others = {"np": np, "Fraction": Fraction, "bfloat16": bfloat16, "windows": sliding_window_view}
    return others | words


class _Vocabulary:
    def __init__(self, variant):
        self._variant = variant
        self.sources, self.results = [], []

    def source(self, seed, dtype, shape, **options):
        self.sources.append(make_source(seed, dtype, shape, self._variant, **options))
        return self.sources[-1].array

    def indices(self, seed, low, high, shape, dtype):
        """Whole numbers from `low` up to `high`, as far as the dtype holds them."""
        if np.dtype(dtype).kind in "iu":
            low, high = max(low, np.iinfo(dtype).min), min(high, np.iinfo(dtype).max + 1)
        rng = np.random.default_rng(seed + self._variant)
        return rng.integers(low, high, shape).astype(dtype)

    def overwrite(self, array, seed):
        """A write straight to an ndarray, which lazytensor cannot see."""
        array[...] = values(seed, array.dtype, array.size).reshape(array.shape)

    def give(self, x):
        """Adds to the results, which are evaluated together when the program ends."""
        self.results.append(x)

    def in_place(self, name, target, value):
        getattr(operator, f"i{name}")(target, self.new(value))

    def scalar(self, *choices):
        return choices[self._variant % len(choices)]

    def new(self, x):
        """Marks a new array."""
        return x

    def definite(self, x):
        """Gives a zero from `minimum` or `maximum` a definite sign."""
        return self.new(x + x.dtype.type(0) if x.dtype.kind in "fc" else x)

    def ufunc(self, name, *operands, **options):
        return self.new(getattr(np, name)(*operands, **options))

    def cast(self, x, *dtypes):
        for dtype in dtypes:
            x = x.astype(dtype)
        return self.new(x)

    def put(self, target, key, value):
        target[key] = self.new(value)

    def fold(self, name, x, **options):
        result = getattr(np, name)(x, **options)
        return self.definite(result) if name.endswith(("min", "max", "ptp")) else self.new(result)

    def product(self, name, *operands, **options):
        return self.new(getattr(np.linalg if "norm" in name else np, name)(*operands, **options))


def _as_tensor(x):
    """`ndarray == tensor` is an ndarray if the dtypes cannot be compared."""
    return lt.asarray(x) if isinstance(x, np.ndarray) else x


class OnTensors(_Vocabulary):
    def wrap(self, array):
        return lt.asarray(array)

    def get(self, x, order="C"):
        return np.array(_as_tensor(x).materialize(order=order))

    def explain(self, x):
        return str(lt.explain(x))

    def into(self, x, out):
        _as_tensor(x).materialize(out=out)

    def relayout(self, x, out):
        lt.relayout(x, out=out)

    def near(self, name, x, **options):
        return np.array(getattr(np, name)(x, **options))

    def layout(self, x, order, axis, block, and_back):
        plain = "NCHWDEF"[: x.ndim]
        blocked = "".join(plain[at] for at in order) + f"{block}{plain[axis].lower()}"
        y = lt.convert_layout(x, plain, blocked)
        if and_back:
            y = lt.convert_layout(y, blocked, plain, sizes={plain[axis]: x.shape[axis]})
        return y.astype(y.dtype)  # Never a view, so that both sides alias alike.

    def pack(self, x, height, width):
        return lt.interleave_blocked(x, height, width).astype(x.dtype)

    def pixel(self, a, b, scale, rounding, overflow):
        return lt.pixelwise_multiply(a, b, scale=scale, rounding=rounding, overflow=overflow)


class OnArrays(_Vocabulary):
    """The oracle."""

    def new(self, x):
        """A pending value is C-ordered, whatever its sources are."""
        return x.copy() if isinstance(x, np.ndarray) else x

    def wrap(self, array):
        return array

    def get(self, x, order="C"):
        return np.array(x)

    def explain(self, x):
        return None

    def ufunc(self, name, *operands, **options):
        if name not in _EXACT_ON_COMPLEX and any(map(np.iscomplexobj, operands)):
            raise Exempt
        # Copies overlap nothing, and take the same loop whatever the strides were.
        return super().ufunc(name, *map(self.new, operands), **options)

    def in_place(self, name, target, value):
        if name not in ("add", "sub") and any(map(np.iscomplexobj, (target, value))):
            raise Exempt
        super().in_place(name, target, value)

    def cast(self, x, *dtypes):
        for dtype in dtypes:
            references.require_definite_cast(x, dtype)
            x = super().cast(x, dtype)
        return x

    def put(self, target, key, value):
        references.require_definite_cast(value, target.dtype)
        super().put(target, key, value)

    def into(self, x, out):
        if x.shape != out.shape:
            raise Exempt
        self.relayout(x, out)

    def relayout(self, x, out):
        if (x.size, x.dtype) != (out.size, out.dtype):
            raise Exempt
        out[...] = np.array(x, order="C").reshape(out.shape)

    def fold(self, name, x, **options):
        if x.dtype.kind in "fc" and name.endswith("prod"):
            raise Exempt
        if x.dtype.kind in "fc" and name.endswith("sum"):
            terms = np.where(np.isnan(x), 0, x) if name == "nansum" else x
            references.require_exact_sum(terms, options.get("axis"), options.get("initial", 0))
        return super().fold(name, x, **options)

    def product(self, name, *operands, **options):
        result = super().product(name, *operands, **options)
        if result.dtype.kind in "fc":
            for x in operands:  # No sum of products exceeds the largest sum of squares.
                references.require_exact_sum(np.asarray(x, result.dtype), None)
                references.require_exact_sum(np.abs(np.asarray(x, result.dtype)) ** 2 * 4, None)
        return result

    def near(self, name, x, **options):
        return references.bounded_reduction(name, x, **options)

    def layout(self, x, order, axis, block, and_back):
        if and_back:
            return self.new(x)
        return self.new(references.blocked(x, axis, block).transpose(*order, x.ndim))

    def pack(self, x, height, width):
        return self.new(references.interleaved(x, height, width))

    def pixel(self, a, b, scale, rounding, overflow):
        return self.new(references.exact_product(a, b, scale, rounding, overflow))
