"""The settings that a program runs under. Every private import of the fuzzer is here."""

import contextlib
from dataclasses import dataclass

import lazytensor as lt
from lazytensor._native import engine
from lazytensor._system import machine


@dataclass(frozen=True)
class Engine:
    isa: str
    threads: int
    caches: dict[str, int]  # Empty for the real ones.

    @contextlib.contextmanager
    def in_force(self):
        with contextlib.ExitStack() as stack:
            stack.callback(engine.use_isa, engine.isa())
            stack.callback(lt.set_num_threads, lt.get_num_threads())
            engine.use_isa(self.isa)
            lt.set_num_threads(self.threads)
            if self.caches:
                stack.enter_context(machine.override(**self.caches))
            yield


def draw_engine(rng, thread_counts, *, may_shrink_caches):
    isas = engine.available_isas()
    # One draw however many sets there are, so that a seed means the same program on every CPU.
    isa = isas[int(rng.random() * len(isas))]
    # With these, small arrays cross tiles, threads and streaming stores, and are gathered natively.
    tiny = {
        "l1": rng.choice([1 << 10, 4 << 10]),
        "l2": rng.choice([4 << 10, 32 << 10]),
        "l3": rng.choice([8 << 10, 1 << 20]),
        "parallel_bytes": rng.choice([64, 1 << 10]),
        "memory": rng.choice([0, 1 << 16]),
        "least_fused": rng.choice([8, 8, 64, 512]),
    }
    options = [tiny, tiny, {"least_fused": tiny["least_fused"]}, {}, {}]
    caches = rng.choice(options) if may_shrink_caches else {}
    return Engine(isa, rng.choice(thread_counts), caches)
