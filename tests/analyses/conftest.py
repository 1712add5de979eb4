from tests.functions.conftest import no_stress, steps_may_wait  # noqa: F401
