"""Keeps writes away from the sources of a pass that updates its target in place.

Any other pass is simply run again if a source was written meanwhile. This one cannot be, since it
has overwritten one of its own inputs, so the writer waits for it instead.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from lazytensor._graph import View
from lazytensor._native.graph import Trace

_running: dict[Trace, tuple[int, threading.Lock]] = {}
os.register_at_fork(after_in_child=_running.clear)


@contextmanager
def announced(trace: Trace) -> Iterator[None]:
    """Within this, check that the trace is still current, and then run it."""
    with (busy := threading.Lock()):
        try:
            _running[trace] = threading.get_ident(), busy
            yield
        finally:
            _running.pop(trace, None)


def wait_for_readers(written: View) -> None:
    """Call after redirecting the readers of `written`, so that no new pass can start on it."""
    running = _running.copy()
    # A finalizer can write from within a pass, and at exit a daemon thread never ends its own.
    if sys.is_finalizing() or any(who == threading.get_ident() for who, _ in running.values()):
        return
    for trace, (_, busy) in running.items():
        if trace.reads_near(written):
            with busy:
                pass
