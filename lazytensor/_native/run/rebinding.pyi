from contextvars import ContextVar

from lazytensor._native.graph.nodes import View

is_fusing: ContextVar[bool]

def may_defer(target: View) -> bool: ...
def rebind(target: View, value: View) -> int: ...
