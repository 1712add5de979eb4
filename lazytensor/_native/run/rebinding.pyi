from contextvars import ContextVar

from lazytensor._native.graph.nodes import View

FOR_ARRAYS: int
FOR_TENSORS: int
is_fusing: ContextVar[int]

def may_defer(target: View) -> bool: ...
def rebind(target: View, value: View) -> int: ...
