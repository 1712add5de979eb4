"""A mistake planted in any part of a plan is an exception, and nothing runs."""

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._native.graph import wrap
from lazytensor._native.plan import cache
from lazytensor._native.plan.verify import verify_with_mistake
from lazytensor._native.run.evaluate import plan_for, run_passes
from tests.support import assert_same_bits

MISTAKES = {
    "long chunks": "scratch",
    "wrong rows": "runs off the end of a row",
    "long rows": "buffer",
    "misplaced buffer": "overlap in the scratch",
    "short scratch": "beyond the scratch",
    "extra tile": "do not cover the tiles",
    "long steps": "outside an array",
    "shifted": "outside an array",
}
SOURCE = np.arange(600.0 * 500).reshape(600, 500)


@pytest.fixture
def job():
    """A plan with a gather, a loop and an unused output; and its destination."""
    cache.clear()
    out = np.zeros(SOURCE.T.shape)
    yield plan_for(divmod(lt.asarray(SOURCE).T, 60)[0]._view, wrap(out)), out
    cache.clear()


@pytest.mark.parametrize(("mistake", "complaint"), MISTAKES.items(), ids=list(MISTAKES))
def test_a_faulty_plan_is_refused(job, mistake, complaint):
    plan, out = job
    with pytest.raises(SystemError, match=f"faulty plan.*{complaint}"):
        verify_with_mistake(plan, mistake)
    assert not out.any()


def test_the_same_plan_without_a_mistake_runs(job):
    plan, out = job
    verify_with_mistake(plan, "none")
    assert run_passes(plan)
    assert_same_bits(out, SOURCE.T // 60)
