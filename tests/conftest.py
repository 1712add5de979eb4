"""Hypothesis profiles, and the fixture that runs a test under every engine configuration.

The default profile is seeded and quick. `HYPOTHESIS_PROFILE=fuzz` draws fresh examples,
`FUZZ_EXAMPLES` of them for each test.
"""

import contextlib
import math
import os

import pytest
from hypothesis import HealthCheck, settings

import lazytensor as lt
from lazytensor._native import engine
from lazytensor._native.front import calls, lines
from lazytensor._system import machine

pytest.register_assert_rewrite("tests.support")

_COMMON = {
    "deadline": None,
    # `each_engine` holds settings, not state, so examples may share it.
    "suppress_health_check": [HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
}
settings.register_profile("quick", max_examples=50, derandomize=True, database=None, **_COMMON)
settings.register_profile(
    "fuzz",
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "2000")),
    derandomize=False,
    print_blob=True,
    **_COMMON,
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# With these, arrays of a few kilobytes cross the tile, streaming and threading thresholds.
_TINY_CACHES = {"l1": 1024, "l2": 4096, "l3": 8192, "parallel_bytes": 1024}

_ENGINES = [
    pytest.param((isa, threads, caches), id=f"{isa}-{threading}-{caches}")
    for isa in engine.available_isas()
    for threading, threads in [("serial", 1), ("threaded", 3)]
    for caches in ["real", "tiny"]
]


@pytest.fixture(autouse=True)
def no_step_rests():
    lines.forget_rests()


@pytest.fixture(autouse=True)
def no_call_is_long():
    """Otherwise the events of a profile would depend on how busy the machine is."""
    previous = calls.set_long_call(math.inf)
    yield
    calls.set_long_call(previous)


@pytest.fixture(params=_ENGINES)
def each_engine(request):
    """Runs the test on each instruction set, serial and threaded, with real and tiny caches."""
    isa, threads, caches = request.param
    with contextlib.ExitStack() as stack:
        stack.callback(engine.use_isa, engine.isa())
        stack.callback(lt.set_num_threads, lt.get_num_threads())
        engine.use_isa(isa)
        lt.set_num_threads(threads)
        if caches == "tiny":
            stack.enter_context(machine.override(**_TINY_CACHES))
        yield request.param
