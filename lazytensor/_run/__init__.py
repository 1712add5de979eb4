"""Evaluation: everything that the front end asks of the engine."""

from lazytensor._run.bounds import record
from lazytensor._run.evaluate import StaleSourceError, evaluate, read
from lazytensor._run.explain import Plan, explain
from lazytensor._run.writes import assign, materialize, protect, share

__all__ = [
    "Plan",
    "StaleSourceError",
    "assign",
    "evaluate",
    "explain",
    "materialize",
    "protect",
    "read",
    "record",
    "share",
]
