"""NumPy's semantics: each operation once, checked as NumPy does and recorded as a view."""

from lazytensor._native.eager import reductions as quick_reductions
from lazytensor._native.eager import ufuncs as quick_ufuncs
from lazytensor._native.front import tensor
from lazytensor._numpy import empty_masks, folds, loops


def register() -> None:
    """Gives the compiled shortcuts the rules that they remember the answers of."""
    quick_ufuncs.use_loops(loops.find_loop)
    quick_reductions.use_dtypes(folds.result_dtype)
    tensor.use_empty_masks(empty_masks.note_indexing)
