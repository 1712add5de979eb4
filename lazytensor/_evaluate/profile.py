"""Records what the engine reports, under the line of the user's code that caused it."""

import os
import threading
from contextvars import Token
from itertools import takewhile
from pathlib import Path
from types import FrameType
from typing import Any, Self

from lazytensor._evaluate import tables
from lazytensor._evaluate.summaries import steps_of
from lazytensor._evaluate.tables import Event
from lazytensor._native.run.profiling import callers_frame, listen, stop

_STANDARD_LIBRARY = (f"{Path(os.__file__).parent}{os.sep}", "<frozen ")


class Report:
    """What ran within `with profile()`. Print it for a table by line, the costliest first.

    Attributes
    ----------
    events : tuple
        Named tuples ``(kind, what, reason, file, line, seconds, bytes)``, in the order in which
        they ended. `kind` is "pass", "copy" (a pass that only moves data), "NumPy", or "call" (of
        other compiled code, from a fused function). `what` names the steps or the call, and
        `reason` says why it ran then; both are prose, and may change.
    rest : float
        The seconds that fused calls took besides their events: on Python, small arrays, recording
        and planning.
    """

    __module__ = "lazytensor"

    def __init__(self) -> None:
        self._log: list[tuple[int, float, Event]] = []  # With its thread, and when it began.
        self._token: Token[Any] | None = None
        self._package = ""
        self.rest = 0.0

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(event for *_, event in self._log)

    def __enter__(self) -> Self:
        if self._token is not None:
            raise RuntimeError("profile: this report is already open; call lt.profile() again")
        self._package = _package_of(callers_frame()[0])
        self._token = listen(self._record)
        return self

    def __exit__(self, *error: object) -> None:
        token, self._token = self._token, None
        if token is not None:
            stop(token)

    def __str__(self) -> str:
        return tables.as_text(self.events, self.rest)

    def __repr__(self) -> str:
        return f"<lazytensor.Report: {tables.headline(self.events, self.rest)}>"

    def _repr_html_(self) -> str:
        return tables.as_html(self.events, self.rest)

    def _record(
        self, kind: str, what: Any, reason: str, started: float, seconds: float, size: int
    ) -> None:
        if self._token is None:
            return  # From a task that was started within the block, and has outlived it.
        thread, log = threading.get_ident(), self._log
        if kind == "fused" or kind == "call":
            seconds -= self._seconds_since(started, thread)  # It may have run passes of its own.
        if kind == "fused":
            self.rest += seconds
            return
        if kind == "pass":
            # Adding up a reduction's partial results is reported too, but is part of its pass.
            while log and log[-1][0] == thread and log[-1][1] > started:
                log.pop()
            what = steps_of(what)  # Words only: the description holds the arrays.
            kind, what = ("pass", what) if what else ("copy", "copy")
        frame = self._users_frame()
        place = frame.f_code.co_filename, frame.f_lineno
        log.append((thread, started, Event(kind, what, reason, *place, seconds, size)))

    def _seconds_since(self, started: float, thread: int) -> float:
        later = takewhile(lambda entry: entry[1] + entry[2].seconds > started, reversed(self._log))
        return sum(event.seconds for owner, _, event in later if owner == thread)

    def _users_frame(self) -> FrameType:
        """The innermost outside libraries, other than a library that opened the report."""
        innermost = callers_frame()[0]
        frame: FrameType | None = innermost
        while frame and _is_library(frame) and _package_of(frame) != self._package:
            frame = frame.f_back
        return frame or innermost


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_library(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    is_installed = "site-packages" in file or "dist-packages" in file
    return is_installed or file.startswith(_STANDARD_LIBRARY) or _package_of(frame) == "lazytensor"
