"""Evaluation: everything that the front end asks of the engine."""

from lazytensor._native.graph import StaleSourceError
from lazytensor._run.evaluate import evaluate, read
from lazytensor._run.explain import Plan, explain
from lazytensor._run.recording import record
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
