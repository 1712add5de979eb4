"""Errors and warnings come from the line that caused them."""

import inspect
import warnings

import numpy as np
import pytest

import lazytensor as lt
from tests.functions.inputs import grid
from tests.safety.processes import on_posix, output_of, unsanitized


@pytest.mark.filterwarnings("error")
def test_dict_changes_survive_an_error_in_evaluation():
    @lt.fuse
    def f(state):
        state["calls"] += 1
        return state["w"] / 0, state["w"] + 1

    state = {"calls": 0, "w": grid()}
    with pytest.raises(RuntimeWarning):
        f(state)
    assert state["calls"] == 1


@pytest.mark.filterwarnings("error")
def test_list_holds_ndarrays_after_an_error_in_evaluation():
    @lt.fuse
    def f(x, log):
        log.append(x * 2)
        return x / 0

    log = []
    with pytest.raises(RuntimeWarning):
        f(grid(), log)
    assert type(log[0]) is np.ndarray


def test_warning_caught_within_the_function():
    @lt.fuse
    def safe_inverse(x):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            try:
                return 1 / x
            except RuntimeWarning:
                return x

    assert not safe_inverse(np.zeros(3)).any()


@pytest.mark.filterwarnings("error")
def test_warning_ignored_within_the_function():
    @lt.fuse
    def quiet_log(x):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return np.log(x)

    assert np.isneginf(quiet_log(np.zeros(100_000))).all()


@unsanitized
@on_posix
def test_memory_error_caught_within_the_function():
    assert (
        output_of("""
        import resource
        resource.setrlimit(resource.RLIMIT_AS, (8 << 30,) * 2)
        @lt.fuse
        def f(x):
            try:
                return x[:, None] * x
            except MemoryError:
                return "fallback"
        print(f(np.ones(300_000)))
    """)
        == "fallback"
    )


@on_posix
def test_ctrl_c_does_not_wait_for_the_items_of_a_list():
    assert (
        float(
            output_of("""
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        @lt.fuse
        def f(x, log):
            for k in range(400):
                log.append(np.sin(x + k).sum())
            time.sleep(1)
        x = np.linspace(0, 9, 2_000_000)
        started = time.time()
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            f(x, [])
        except KeyboardInterrupt:
            print(time.time() - started)
    """)
        )
        < 1
    )


def three_divisions(x, zeros):
    a = x / (x + 1)
    b = a / zeros
    c = np.sqrt(-b) / (x + 2)
    return (c * 1e300).astype("f4").sum(0), np.full_like(x, 1e308).sum(0)


def test_a_warning_names_its_own_line():
    def given_by(function):
        with warnings.catch_warnings(record=True, action="always") as caught:
            function(grid(), np.zeros(300))
        return [(str(w.message), w.filename, w.lineno) for w in caught if w.filename == __file__]

    expected = given_by(three_divisions)
    assert len(expected) == 2
    assert sorted(given_by(lt.fuse(three_divisions))[:2]) == sorted(expected)


def test_a_warning_that_is_an_error_comes_on_its_own_line():
    with warnings.catch_warnings(action="error"), pytest.raises(RuntimeWarning) as raised:
        lt.fuse(three_divisions)(grid(), np.zeros(300))
    assert raised.tb.tb_next.tb_lineno == three_divisions.__code__.co_firstlineno + 2


def test_a_filter_for_a_module_applies():
    with warnings.catch_warnings(record=True, action="always") as caught:
        warnings.filterwarnings("ignore", module=__name__)
        lt.fuse(lambda x: x / 0)(grid())
    assert not caught


def test_stacklevel_reaches_the_caller():
    @lt.fuse
    def deprecated(x):
        warnings.warn("gone soon", UserWarning, stacklevel=2)

    with pytest.warns(UserWarning, match="gone soon") as caught:
        deprecated(grid())
    assert caught[0].lineno == inspect.currentframe().f_lineno - 1
