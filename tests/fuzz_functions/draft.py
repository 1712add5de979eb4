"""A function being written. Each line runs on ndarrays at once, so the next can fit its values."""

import math
import random

from tests.fuzz_functions.vocabulary import namespace

# Here and in the other lists that are drawn from, repeats are weights.
COMMON_DTYPES = [
    *["float32"] * 6,
    *["float64"] * 4,
    *["uint8"] * 3,
    *["int32", "int64", "int16"] * 2,
    *["int8", "uint16", "uint32", "uint64", "bool", "float16"],
]
DTYPES = [*COMMON_DTYPES, "complex64", ">f4", ">i2"]
SIZES = {
    "tiny": [1, 2, 6, 24, 100, 500],
    "edge": [512, 1024, 1030, 2048, 2100, 4096, 4200, 8192, 8300, 16400, 33000],
    "large": [65000, 65536, 66000, 70000, 100000, 131100, 200000, 270000, 400000],
    "huge": [1100000, 2200000],
}
# Sets of `dtype.kind`.
REAL = "biuf"
NUMERIC = "biufc"


class Reject(Exception):
    """The statement being drawn does not fit the values at hand."""


class Draft:
    def __init__(self, seed, size=None):
        self.rng = rng = random.Random(seed)
        self.scope = namespace() | {"log": []}
        self.setup, self.parameters, self.body = [], [], []
        self.variables = []  # What later statements may use.
        self.loose = []  # What may only be returned.
        self.most_elements = 5_000_000 if size == "huge" else 1_300_000
        size = size or rng.choice(["tiny", "edge", "edge", "large", "large"])
        self.shape = _draw_shape(rng, rng.choice(SIZES[size]))
        self.dtypes = [rng.choice(DTYPES) for _ in range(rng.choice([1, 1, 2, 3]))]
        self._names_made = 0

    def value(self, text):
        return eval(text, self.scope)

    def execute(self, text):
        exec(text, self.scope)

    def set_up(self, line):
        self.setup.append(line)
        self.execute(line)

    def new_name(self, prefix):
        self._names_made += 1
        return f"{prefix}{self._names_made}"


def _draw_shape(rng, elements):
    rank = rng.choice([1, 2, 2, 2, 3, 3, 4])
    if rank == 2 and rng.random() < 0.35:
        return (math.isqrt(elements - 1) + 1,) * 2
    shape = []
    for axes_left in range(rank, 1, -1):
        balanced = max(1, round(elements ** (1 / axes_left) * rng.uniform(0.6, 1.5)))
        shape.append(rng.choice([1, 2, 3, 3, 4, 8, 17] + [balanced] * 6))
        elements = math.ceil(elements / shape[-1])
    shape.append(elements)
    rng.shuffle(shape)
    return tuple(shape)
