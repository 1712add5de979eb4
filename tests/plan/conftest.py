"""Counts the planner's work, so that no test has to time it."""

import collections
import importlib

import pytest

from lazytensor._plan import cache, fuse, planner

evaluate = importlib.import_module("lazytensor._run.evaluate")


@pytest.fixture
def work(monkeypatch):
    """How many plans, walks of a region, programs, schedules and passes were made, from cold."""
    counts = collections.Counter()

    def count(label, owner, name):
        original = getattr(owner, name)

        def counted(*args):
            counts[label] += 1
            assert counts["plans"] < 2000, "evaluation is going round in circles"
            return original(*args)

        monkeypatch.setattr(owner, name, counted)

    count("plans", evaluate, "plan")
    count("passes", evaluate, "run")
    count("walks", fuse.Fuser, "_walk")
    count("programs", fuse.Fuser, "_lower")
    count("schedules", planner, "schedule")
    cache.clear()
    yield counts
    cache.clear()
