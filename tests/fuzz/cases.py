"""A case is a program with the settings that it runs under. Its name is the seed of both."""

import contextlib
import random
import re
import warnings
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tests.fuzz.draft import SIZES
from tests.fuzz.engines import Engine, draw_engine
from tests.fuzz.running import FusedRun, Run, shrink
from tests.fuzz.statements import write_program


class Verdict(NamedTuple):
    failure: str | None  # The shrunk program and what is wrong with it.
    slowness: str | None


@dataclass(frozen=True)
class Case:
    name: str
    size: str
    engine: Engine
    errors: str  # For np.errstate.
    variants: tuple[int, ...]
    run: type[Run]
    lines: list[str]

    def __str__(self):
        return (
            f"{self.name} ({self.run.__name__}, {self.size}, errors={self.errors!r}, {self.engine})"
        )

    def check(self):
        slowness = None
        with self.engine.in_force(), _handling(self.errors):
            for variant in self.variants:
                run = self.run(self.lines, variant)
                problem = run.problem()
                ours, numpys = run.lazy.seconds, run.oracle.seconds
                if variant == 0 and ours > 1 + 20 * numpys:
                    slowness = f"# {self} is slow: {ours:.2f} s against {numpys:.2f} s"
                if problem:
                    return Verdict(self._describe(variant, problem), slowness)
        return Verdict(None, slowness)

    def _describe(self, variant, problem):
        lines, (kind, detail) = shrink(self.lines, variant, problem, self.run)
        program = [line[:400] for line in lines]
        return "\n".join([f"# {self}, variant {variant}", *program, f"# {kind}: {detail[:600]}\n"])


@contextlib.contextmanager
def _handling(errors):
    """Each side collects its own warnings. The rest come from the fuzzer's own arithmetic."""
    with np.errstate(all=errors), warnings.catch_warnings(action="ignore"):
        yield


def draw_case(name, *, size="mixed", threads=(1, 2, 7), longest=30, without=None, fused=0.5):
    """`fused` is the chance of going through `lt.fuse`. Statements that match `without` go."""
    rng = random.Random(name)
    (drawn,) = rng.choices(list(SIZES), [85, 14, 1])
    size = drawn if size == "mixed" else size
    engine = draw_engine(rng, threads, may_shrink_caches=size != "large")
    errors = rng.choice(["ignore", "warn"])
    variants = rng.choice([(0,), (0, 1), (0, 1), (0, 2, 1)])
    is_fused = rng.random() < fused
    with _handling(errors):
        lines = write_program(rng, size, longest, is_fused)
    lines = [line for line in lines if not (without and re.search(without, line))]
    return Case(name, size, engine, errors, variants, FusedRun if is_fused else Run, lines)
