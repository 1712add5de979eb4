"""Looks at plans, and counts the planner's work, so that no test has to time it."""

import math

import numpy as np

from lazytensor._native.graph import operations
from lazytensor._native.graph.capture import pending
from lazytensor._native.plan import cache, tuning
from lazytensor._native.plan.describe import passes_of
from lazytensor._native.run.evaluate import plan_for
from lazytensor._native.run.small_jobs import inspect_passes


def plan_of(tensor):
    """For a new array, which is not allocated."""
    target = pending(operations.cast(np.dtype(tensor.dtype)), (), tensor.shape)
    return plan_for(tensor._view, target)


def passes_for(tensor):
    return passes_of(plan_of(tensor))


def work_since():
    """A function that gives the plans, walks, programs, schedules and passes made, from cold."""
    cache.clear()
    before = tuning.work_done()
    return lambda: {name: count - before[name] for name, count in tuning.work_done().items()}


def passes_run(function):
    """What `function` returns, and the passes that it ran. Even small jobs get a plan meanwhile."""
    passes = []
    inspect_passes(passes)
    try:
        return function(), passes
    finally:
        inspect_passes(None)


def elements_through(passes, operation):
    """For how many elements in all these passes compute an operation."""
    regions = [region for one in passes for region in one.regions]
    return sum(region.operations.count(operation) * math.prod(region.shape) for region in regions)
