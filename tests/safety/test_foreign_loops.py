"""Loops from outside NumPy may take the GIL, set errors, and have an errstate of their own."""

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._numpy import foreign
from tests.safety.processes import output_of
from tests.support import assert_same_values, edge_values

special = pytest.importorskip("scipy.special")
# Under SCIPY_ARRAY_API=1, the public names are wrappers.
ufuncs = special._ufuncs


@pytest.mark.parametrize("place", range(0, 100_000, 9_999))
def test_an_exception_is_never_lost(each_engine, place):
    orders = np.ones(100_000)
    orders[place] = 1.5
    y = ufuncs.yn(lt.asarray(orders), 2.0) * 2
    with pytest.raises(RuntimeWarning, match="truncated"):
        y.materialize()
    with pytest.warns(RuntimeWarning, match="truncated"):
        assert_same_values(y, special.yn(1, np.full(100_000, 2.0)) * 2)


@pytest.mark.parametrize("name", sorted(foreign._QUIET_IN_SCIPY))
def test_the_loops_that_may_use_threads_never_warn(name):
    ufunc = getattr(ufuncs, name)
    for dtype in ("f4", "f8"):
        values = np.meshgrid(*[edge_values(np.dtype(dtype))] * ufunc.nin)
        with np.errstate(all="ignore"):
            assert_same_values(ufunc(*map(lt.asarray, values)), ufunc(*values))


@pytest.mark.parametrize("round", range(4))
def test_a_daemon_thread_in_such_a_loop_lets_the_process_exit(round):
    code = f"""
        import warnings
        from scipy import special

        def work():
            while True:
                special._ufuncs.yn(lt.asarray(np.full(100_000, 1.5)), 2.0).materialize()

        warnings.simplefilter("ignore")
        lt.set_num_threads(4)
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1 + {round} / 70)
        print("done")
    """
    assert output_of(code) == "done"


@pytest.mark.parametrize("mode", ["raise", "warn"])
@pytest.mark.parametrize("name", ["gammaln", "spence"])
def test_the_errstate_of_the_recording_line_governs(each_engine, name, mode):
    ufunc = getattr(ufuncs, name)
    a = np.full(20_000, -1.0)
    y, expected = ufunc(lt.asarray(a)), ufunc(a)
    with special.errstate(all=mode):
        result = y.materialize()
        assert set(special.geterr().values()) == {mode}
    assert_same_values(result, expected)
