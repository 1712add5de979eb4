from collections.abc import Callable
from typing import Any

from lazytensor._native.front.following import Code

advancing: Callable[..., Any]
builtin_all: Callable[..., Any]
builtin_any: Callable[..., Any]
builtin_len: Callable[..., Any]
builtin_sum: Callable[..., Any]
draining: Callable[..., Any]
iterable: Callable[..., Any]
leaving: Callable[..., Any]
leaving_in_c_order: Callable[..., Any]
merging: Callable[..., Any]
raising: Callable[..., Any]
reading: Callable[..., Any]
searching: Callable[..., Any]
storing: Callable[..., Any]
storing_in_cell: Callable[..., Any]
testing: Callable[..., Any]

class Loop:
    def __init__(self, code: Code) -> None: ...

def barrier_for(cause: str) -> Callable[..., Any]: ...
