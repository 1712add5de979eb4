"""A program being written. It runs on ndarrays as it grows, so statements can fit its values."""

import math

from tests.fuzz.references import Exempt
from tests.fuzz.running import Side
from tests.fuzz.vocabulary import OnArrays

SIZES = {"small": (0, 3000), "medium": (3000, 200_000), "large": (300_000, 4_000_000)}

# Repeats are weights.
NUMERIC = ["?", "i1", "u1", "u1", "i2", "u2", "i4", "i4", "u4", "i8", "u8"]
NUMERIC += ["f2", "f4", "f4", "f4", "f8", "f8", "c8", "c16"]
SWAPPED = [">i2", ">u2", ">i4", ">u8", ">f2", ">f4", ">f8", ">c8", ">c16"]
_RECORD = "u1,<f4"
_OPAQUE = ["S3", "S7", "U2", "V5", "V24", "M8[s]", "m8[ms]", _RECORD, "S130"]
_MAX_RANK = 7


def dtype_text(x):
    return _RECORD if x.dtype.names else x.dtype.str


class Draft:
    def __init__(self, rng, size):
        self.rng, self.lines = rng, []
        self.tensors = []  # The names that later statements may use.
        self.wrapped = []  # The names of the ndarrays behind them.
        least, most = SIZES[size]
        self.max_size = min(4 * most, 6_000_000)
        self.shape = _shape(rng, int(math.exp(rng.uniform(math.log(least + 1), math.log(most)))))
        self.dtype = rng.choice(NUMERIC * 3 + SWAPPED + _OPAQUE)
        self._oracle, self._count = Side(OnArrays(0)), 0

    def value(self, text):
        return eval(text, self._oracle.names)

    def new_name(self, letter):
        self._count += 1
        return f"{letter}{self._count}"

    def say(self, line):
        """Whether the statement works. A few that raise are kept, to compare the errors."""
        error = self._oracle.execute(line)
        if error is None or (self.rng.random() < 0.1 and not isinstance(error, Exempt)):
            self.lines.append(line)
        return error is None

    def define(self, text):
        """Names a tensor. Returns the name, or None if it fails or is too large."""
        name = self.new_name("v")
        if not self.say(f"{name} = {text}"):
            return None
        value = self.value(name)
        # A single string is indexed as Python's are.
        if isinstance(value, str | bytes) or value.size > self.max_size or value.ndim > _MAX_RANK:
            self.lines.pop()
            return None
        self.tensors.append(name)
        return name

    def pick(self):
        """A tensor's name. Mostly a recent one, so that graphs grow deep."""
        return self.rng.choice(self.tensors[-3:] if self.rng.random() < 0.65 else self.tensors)

    def fresh(self, dtype, shape, **options):
        """An expression for a new ndarray."""
        keywords = "".join(f", {name}={value}" for name, value in options.items())
        return f"source({self.rng.randrange(10**6)}, {dtype!r}, {tuple(shape)}{keywords})"


def _shape(rng, size):
    """About `size` elements, with short axes and axes near a power of two."""
    shape = []
    for axes_left in range(rng.choice([1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6]), 1, -1):
        even = max(1, round(size ** (1 / axes_left)))
        near_power = max(1, 2 ** (even.bit_length() - 1) + rng.choice([-1, 0, 0, 1]))
        shape.append(rng.choice([1, 2, 3, 3, 4, 8, even, even, near_power, near_power]))
        size = max(1, size // shape[-1])
    shape.append(0 if size < 3000 and rng.random() < 0.02 else size)
    rng.shuffle(shape)
    return tuple(shape)
