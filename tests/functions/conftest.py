import warnings

import pytest

from tests.support.calls import stressed


@pytest.fixture(autouse=True)
def steps_may_wait(request):
    """Under a filter that turns its warning into an error, a step would run on its own line."""
    if not request.node.get_closest_marker("filterwarnings"):
        warnings.simplefilter("always", RuntimeWarning)


@pytest.fixture
def stress():
    with stressed():
        yield


@pytest.fixture
def no_stress():
    """For a test of what is left to NumPy, or of how much memory is touched."""
    with stressed(False):
        yield
