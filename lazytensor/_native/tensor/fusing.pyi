from collections.abc import Callable
from typing import Any

def call_fused(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any: ...
