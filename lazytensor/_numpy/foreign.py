"""What is known of the ufuncs' makers: whose loops can run on any thread, and in which state."""

import sys
from contextlib import AbstractContextManager, nullcontext
from types import ModuleType

import numpy as np

from lazytensor._native.eager.numpy_names import NUMPY_UFUNCS

# Many of SciPy's loops take the GIL to warn or raise. These only ever report to its errstate.
_QUIET_IN_SCIPY = frozenset({
    "cbrt", "entr", "erf", "erfc", "erfcx", "exp10", "exp2", "expit", "expm1", "exprel", "gamma",
    "gammaln", "i0", "i0e", "i1", "i1e", "j0", "j1", "kl_div", "log1p", "log_expit", "log_ndtr",
    "logit", "ndtr", "ndtri", "psi", "rel_entr", "xlog1py", "xlogy",
})  # fmt: skip


def is_thread_safe(ufunc: np.ufunc) -> bool:
    """Whether its loops never call Python. An error set on a worker thread would be lost."""
    name, scipys = ufunc.__name__, sys.modules.get("scipy.special._ufuncs")
    is_quiet = name in _QUIET_IN_SCIPY and getattr(scipys, name, None) is ufunc
    return is_quiet or ufunc in NUMPY_UFUNCS


def watchful_scipy() -> ModuleType | None:
    """`scipy.special`, if its errstate would make it warn or raise on some values."""
    special = sys.modules.get("scipy.special")
    # A failed allocation raises by default, and does not depend on the values.
    modes = {m for name, m in special.geterr().items() if name != "memory"} if special else set()
    return None if modes <= {"ignore"} else special


def as_recorded() -> AbstractContextManager[object]:
    """The state in which a foreign ufunc was left pending: under any other, it runs at once."""
    special = watchful_scipy()
    if special is None:
        return nullcontext()
    quiet: AbstractContextManager[object] = special.errstate(
        **{name: "ignore" for name in special.geterr() if name != "memory"}
    )
    return quiet
