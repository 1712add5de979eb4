from collections.abc import Callable
from typing import Any

call: Callable[..., Any]
call_on_local: Callable[..., Any]
spread_call: Callable[..., Any]

def describe_ufuncs(handler: Callable[..., Any]) -> None: ...
def set_long_call(seconds: float) -> float: ...
