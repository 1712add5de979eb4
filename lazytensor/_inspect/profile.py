"""Records what the engine reports, under the line of the user's code that caused it."""

from collections import deque
from contextvars import Token
from itertools import takewhile
from threading import get_ident
from typing import Any, Self

from lazytensor._inspect import pages, tables
from lazytensor._inspect.summaries import steps_in
from lazytensor._inspect.tables import Event
from lazytensor._native.run.profiling import callers_frame, listen, package_of, stop, users_place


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
        self._raw: deque[tuple[int, tuple[str, int], tuple[Any, ...]]] = deque()
        self._rest = 0.0

    @property
    def events(self) -> tuple[Event, ...]:
        self._digest()
        return tuple(event for *_, event in self._log)

    @property
    def rest(self) -> float:
        self._digest()
        return self._rest

    def __enter__(self) -> Self:
        if self._token is not None:
            raise RuntimeError("profile: this report is already open; call lt.profile() again")
        self._package = package_of(callers_frame()[0])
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
        return pages.as_html(self.events, self.rest)

    def __setstate__(self, state: dict[str, Any]) -> None:
        Report.__init__(self)  # An earlier release stored fewer fields.
        vars(self).update(state)

    def _record(self, *entry: Any) -> None:
        """Only what cannot wait: a small step takes less time than wording its event."""
        # A task that was started within the block may outlive it.
        if self._token is not None:
            self._raw.append((get_ident(), users_place(self._package), entry))

    def _digest(self) -> None:
        while self._raw:
            thread, place, entry = self._raw.popleft()
            self._add(thread, place, *entry)

    def _add(
        self,
        thread: int,
        place: tuple[str, int],
        kind: str,
        what: Any,
        reason: str,
        started: float,
        seconds: float,
        size: int,
    ) -> None:
        log = self._log
        if kind != "pass":
            seconds -= self._seconds_since(started, thread)  # It may have run passes of its own.
        if kind == "fused":
            self._rest += seconds
            return
        if kind == "pass":
            # Adding up a reduction's partial results is reported too, but is part of its pass.
            while log and log[-1][0] == thread and log[-1][1] > started:
                log.pop()
            what = steps_in(what)
            kind, what = ("pass", what) if what else ("copy", "copy")
        log.append((thread, started, Event(kind, what, reason, *place, seconds, size)))

    def _seconds_since(self, started: float, thread: int) -> float:
        later = takewhile(lambda entry: entry[1] + entry[2].seconds > started, reversed(self._log))
        return sum(event.seconds for owner, _, event in later if owner == thread)
