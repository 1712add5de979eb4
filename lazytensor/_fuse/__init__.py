"""What the gates know: of instructions, of callables, and of how to record NumPy's calls."""

from lazytensor._fuse import callables, own_functions, recorders, rewriting
from lazytensor._native.front import following


def register() -> None:
    following.use_rewriter(rewriting)
    recorders.register()
    callables.register()
    own_functions.register()
