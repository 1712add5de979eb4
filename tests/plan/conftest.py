"""Counts the planner's work, so that no test has to time it."""

import pytest

from tests.support.plans import work_since


@pytest.fixture
def work():
    """Call it for the plans, walks, programs, schedules and passes made so far, from cold."""
    return work_since()
