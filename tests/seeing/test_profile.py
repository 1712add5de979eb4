"""`lt.profile` says what ran, where and why."""

import contextvars
import gc
import inspect
import pickle
import threading
import weakref

import numpy as np
import pytest

import lazytensor as lt


def line():
    return inspect.currentframe().f_back.f_lineno


@pytest.mark.parametrize("size", [10, 100_000])
def test_each_event_has_its_line_bytes_and_reason(size):
    x = lt.asarray(np.ones(size, np.float32))
    with lt.profile() as report:
        first = line() + 1
        ordered = np.sort(x + x)
        x[::-1].materialize()
        x += ordered
    assert [(e.kind, e.what, e.file, e.line - first) for e in report.events] == [
        ("pass", "add", __file__, 0),
        ("NumPy", "np.sort", __file__, 0),
        ("copy", "copy", __file__, 1),
        ("pass", "add", __file__, 2),
    ]
    assert [event.bytes // (4 * size) for event in report.events[1:]] == [2, 2, 3]
    assert all(event.seconds > 0 for event in report.events)
    for event, words in zip(report.events, ["np.sort", "NumPy", "asked", "write"], strict=True):
        assert words in event.reason


def test_copies_that_nobody_asked_for_say_why():
    x, weights = lt.asarray(np.ones((9, 100, 100))), np.ones((100, 100))
    with lt.profile() as report:
        y = x * weights
        x[...] = 0
    first, second, *_ = report.events
    assert (first.kind, first.bytes, second.kind) == ("copy", 2 * weights.nbytes, "copy")
    assert "not wrapped" in first.reason
    assert "written" in second.reason
    assert y.sum() == y.size


def test_a_fused_function_shows_its_own_lines_and_the_call():
    @lt.fuse
    def function(x):
        return np.sort(x) * 2

    inner = line() - 2
    with lt.profile() as report:
        function(np.ones(100_000, int))
    assert [event.line for event in report.events] == [inner, inner, line() - 1]


def test_work_done_inside_a_library_goes_to_the_users_line():
    with lt.profile() as report:
        np.testing.assert_array_equal(lt.ones(5) * 2, 2)
    assert {(event.file, event.line) for event in report.events} == {(__file__, line() - 1)}


def test_the_table_is_grouped_by_line_with_the_costliest_first():
    report = lt.profile()
    with report:
        for seconds in (1, 2):
            report._record("NumPy", "np.cheap", "first reason", 10 * seconds, seconds, 1000)
        report._record("NumPy", "np.costly", "second reason", 30, 4, 5_000_000)
    here = line()
    title, _, *rows = [row.split() for row in str(report).splitlines()]
    assert " ".join(title) == "3 calls left to NumPy: 7,000.00 ms, 5.0 MB"
    assert [row[:6] for row in rows] == [
        ["4,000.00", "ms", "5.0", "MB", "1", f"test_profile.py:{here - 1}"],
        ["4,000.00", "ms", "5.0", "MB", "1", "NumPy:"],
        ["3,000.00", "ms", "2.0", "kB", "2", f"test_profile.py:{here - 2}"],
        ["3,000.00", "ms", "2.0", "kB", "2", "NumPy:"],
    ]
    assert rows[1][6:] == ["np.costly", "second", "reason"]


def test_only_the_block_and_its_thread_are_recorded():
    def work():
        (lt.asarray(np.ones(5)) + 1).materialize()

    with lt.profile() as outer:
        work()
        with pytest.raises(KeyError), lt.profile() as inner:
            work()
            context = contextvars.copy_context()
            raise KeyError
        context.run(work)
        # A thread of a Python with no GIL would start with a copy of this context.
        other = threading.Thread(target=contextvars.Context().run, args=(work,))
        other.start()
        other.join()
    work()
    assert (len(outer.events), len(inner.events)) == (3, 1)


def test_an_empty_report_and_one_that_is_open_twice():
    with lt.profile() as report, pytest.raises(RuntimeError, match="already open"), report:
        pass
    assert str(report) == "nothing ran"


def test_a_report_keeps_no_array_alive_and_pickles():
    def work():
        array = np.ones(100_000, int)
        result = lt.fuse(lambda x: np.sort(x * 2) + x)(array)
        return [weakref.ref(array), weakref.ref(result if result.base is None else result.base)]

    with lt.profile() as report:
        arrays = work()
        gc.collect()
        assert [array() for array in arrays] == [None, None]
    assert len(report.events) == 3
    assert pickle.loads(pickle.dumps(report)).events == report.events
