"""A mistake planted in any stage of the planner is an exception, and nothing runs."""

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._plan import cache, code, planner, routes, scratch

generate, take, schedule = code.generate, scratch.Scratch.take, planner.schedule
placements, move = planner.placements, routes._move

MISTAKES = {
    "no chunks": (code, "generate", lambda *a: generate(*a)._replace(chunk=1 << 62)),
    "wrong rows": (code, "generate", lambda *a: generate(*a)._replace(scales=[1, 0, 8])),
    "short buffers": (scratch.Scratch, "take", lambda self, size: take(self, size // 4)),
    "short scratch": (planner, "schedule", lambda t: schedule(t)._replace(scratch_bytes=64)),
    "extra tile": (planner, "schedule", lambda t: (s := schedule(t))._replace(units=s.units + 1)),
    "long steps": (
        planner,
        "schedule",
        lambda t: (s := schedule(t))._replace(steps=[2 * step for step in s.steps]),
    ),
    "shifted": (planner, "placements", lambda a, o: placements(a, [x + 8 for x in o])),
    "wide moves": (routes, "_move", lambda e, *a, **k: move([n + 1 for n in e], *a, **k)),
}


@pytest.mark.parametrize("mistake", MISTAKES.values(), ids=MISTAKES)
def test_a_faulty_plan_does_not_run(monkeypatch, mistake):
    a, out = np.arange(2000.0 * 1500).reshape(2000, 1500), np.zeros((1500, 2000))
    source = lt.asarray(a).reshape(out.shape) if mistake[0] is code else lt.asarray(a).T
    monkeypatch.setattr(*mistake)
    cache.clear()
    try:
        with pytest.raises(SystemError, match="faulty plan"):
            divmod(source, 60)[0].materialize(out=out)
    finally:
        cache.clear()
    assert not out.any()
