"""`materialize(progress=...)` counts the bytes of the result."""

import sys

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._system import machine
from tests.support import assert_same_bits, random_array, snippets

VALUES = """
    x | x.T | x * 2 | (x * 2).T | x.T - x.max() | x.sum(0) | x.max() | x[1, 2] | x[:0] + 1
    x[:2, :2] + 1 | np.pad(x, 1) | x[:3].astype(object).T
"""


class Calls(list):
    def __call__(self, done, total):
        self.append((done, total))

    def check(self, total):
        done = [done for done, _ in self]
        assert {(type(done), each) for done, each in self} == {(int, total)}
        assert done == sorted(set(done))
        assert (done[0], done[-1]) == (0, total)


@pytest.mark.parametrize("value", snippets(VALUES))
@pytest.mark.parametrize("how", ["C", "F", "out"])
def test_progress_grows_to_the_total_and_changes_nothing_else(value, how):
    array, calls = random_array((300, 200), "i4"), Calls()
    expected = np.asarray(eval(value, {"np": np, "x": array}))
    tensor, twin = (eval(value, {"np": np, "x": lt.asarray(array)}) for _ in range(2))
    options = {"out": np.empty_like(expected)} if how == "out" else {"order": how}
    result = tensor.materialize(**options, progress=calls)
    np.testing.assert_array_equal(result, expected, strict=True)
    calls.check(expected.nbytes)
    if how == "out":
        assert result is options["out"]
    else:
        assert result.flags[how] and result.flags.writeable
        is_kept = np.shares_memory(twin.materialize(order=how), twin.materialize(order=how))
        assert np.shares_memory(result, tensor.materialize(order=how)) == is_kept


def test_blocks_of_a_large_file_report_as_they_are_written(tmp_path):
    array, calls, written = np.arange(1, 1 + 2**20, dtype="i4").reshape(1024, -1), Calls(), []
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", "i4", array.shape)

    def progress(done, total):
        calls(done, total)
        written.append(4 * np.count_nonzero(out))

    with machine.override(memory=1 << 20, parallel_bytes=1024):
        lt.asarray(array).T.materialize(out=out, progress=progress)
    assert_same_bits(np.asarray(out), array.T)
    calls.check(array.nbytes)
    assert len(calls) > 8
    np.testing.assert_allclose([done for done, _ in calls], written, atol=array.nbytes / 8)


def test_each_pass_reports_without_an_out():
    x, calls = lt.asarray(np.ones((600, 600))), Calls()
    (x.T / x.max()).materialize(progress=calls)
    calls.check(x.nbytes)
    assert any(0.1 < done / total < 0.9 for done, total in calls)


def test_the_output_may_overlap_a_source():
    array, calls = random_array((300, 300), "i4"), Calls()
    expected = array.T + array
    x = lt.asarray(array)
    assert_same_bits((x.T + x).materialize(out=array, progress=calls), expected)
    calls.check(array.nbytes)


def test_an_error_in_the_callback_stops_the_job_which_can_run_again():
    y = lt.asarray(np.ones((600, 600))) + 1
    with pytest.raises(ZeroDivisionError):
        y.materialize(progress=lambda done, total: done and 1 / 0)
    assert "pending" in repr(y)
    assert_same_bits(y.materialize(), np.full((600, 600), 2.0))


@pytest.mark.parametrize("progress", [1, 0, "yes", "", [], np.ones(2)])
def test_anything_else_is_refused_before_anything_is_written(progress):
    out = np.zeros(3)
    with pytest.raises(TypeError, match="materialize: progress must be"):
        (lt.ones(3) + 1).materialize(out=out, progress=progress)
    assert not out.any()


def test_a_bad_destination_is_refused_before_any_progress():
    calls = Calls()
    with pytest.raises(ValueError, match="same shape"):
        lt.ones(3).materialize(out=np.ones(4), progress=calls)
    assert not calls


def test_true_shows_a_bar_and_false_nothing(capsys, monkeypatch):
    monkeypatch.setattr(pytest.importorskip("tqdm").tqdm, "monitor_interval", 0)  # No thread.
    for progress in (False, None):
        (lt.ones(1000) + 1).materialize(progress=progress)
    assert not capsys.readouterr().err
    (lt.ones(1000) + 1).materialize(out=np.empty(1000), progress=True)
    assert "8.00k/8.00k" in capsys.readouterr().err


def test_a_missing_tqdm_is_named_before_anything_is_written(monkeypatch):
    monkeypatch.setitem(sys.modules, "tqdm.auto", None)
    out = np.zeros(3)
    with pytest.raises(ImportError, match="progress=True needs tqdm"):
        lt.ones(3).materialize(out=out, progress=True)
    assert not out.any()
