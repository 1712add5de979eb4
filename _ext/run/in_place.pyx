"""Keeps writes away from the sources of a pass that updates its target in place.

Any other pass is simply run again if a source was written meanwhile. This one cannot be, since it
has overwritten one of its own inputs, so the writer waits for it instead.
"""

from libc.stdint cimport uintptr_t

from ..graph.layout cimport overlap, shifted
from ..graph.nodes cimport Storage
from ..plan.structure cimport Part, places_of, sources_in

import sys
import threading

from ..system.probes import after_fork

cdef dict running = {}
after_fork(running.clear)


cdef class Announcement:
    cdef list sources
    cdef object thread, busy

    def __enter__(self):
        self.thread, self.busy = threading.get_ident(), threading.Lock()
        self.busy.acquire()
        running[self] = None

    def __exit__(self, *exception):
        running.pop(self, None)
        self.busy.release()


cdef object announce(Plan plan, Pass* one):
    """Within this context, check that the plan is still current, and then run the pass."""
    cdef Announcement made = Announcement()
    cdef Part* part
    made.sources = []
    for index in range(one.parts.first, one.parts.end):
        part = &plan.parts[index]
        for k in range(sources_in(part)):
            storage = <Storage>places_of(plan, part)[k].storage
            made.sources.append(shifted(storage.span, <uintptr_t>storage.data))
    return made


cdef int wait_for_readers(Span written) except -1:
    """Call after redirecting the readers of `written`, so that no new pass can start on it."""
    cdef Announcement one
    # At exit, a daemon thread never ends its pass.
    if not running or sys.is_finalizing():
        return 0
    announced = list(running)
    if any([one.thread == threading.get_ident() for one in announced]):
        return 0  # A finalizer can write from within a pass.
    for one in announced:
        if any([overlap(source, written) for source in one.sources]):
            with one.busy:
                pass
    return 0
