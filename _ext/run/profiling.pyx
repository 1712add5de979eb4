"""Tells the open profiles what has run. Callers look at `recorders` first, so it costs nothing."""

from ..kernels.api cimport seconds_now

import os
import sys
from contextvars import ContextVar

import numpy as np

cdef str PACKAGE = os.path.dirname(sys.modules["lazytensor"].__file__) + os.sep
cdef tuple LIBRARIES = (*[os.path.dirname(each.__file__) + os.sep for each in (os, np)], "<frozen ")
cdef dict is_library = {}  # By the name of a file.
cdef object listeners = ContextVar("listeners", default=())

recorders = 0


def listen(listener):
    """Calls it with each event of this thread or task, until `stop` is given the token."""
    global recorders
    recorders += 1
    return listeners.set((*listeners.get(), listener))


def stop(token):
    global recorders
    recorders -= 1
    listeners.reset(token)


def callers_frame():
    """The first frame outside lazytensor, and how many lie within."""
    depth, frame = 0, sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(PACKAGE):
        depth, frame = depth + 1, frame.f_back
    return frame, depth


def package_of(frame):
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def users_place(str package):
    """The innermost file and line outside libraries, other than this package."""
    frame = sys._getframe()
    while frame is not None:
        file = frame.f_code.co_filename
        if file not in is_library:
            is_library[file] = "site-packages" in file or "dist-packages" in file or (
                file.startswith((PACKAGE, *LIBRARIES))
            )
        if not is_library[file] or not file.startswith(PACKAGE) and package_of(frame) == package:
            return file, frame.f_lineno
        frame = frame.f_back
    frame = callers_frame()[0]
    return frame.f_code.co_filename, frame.f_lineno


cpdef double clock() noexcept:
    return seconds_now() if recorders else 0


cpdef int note(str kind, what, str reason, double started, size) except -1:
    """Something that began at the `clock` reading `started` has ended, and moved `size` bytes."""
    if not started:
        return 0
    seconds = seconds_now() - started
    for listener in listeners.get():
        listener(kind, what, reason, started, seconds, size)
    return 0
