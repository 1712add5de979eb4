from collections.abc import Callable
from typing import Any

class Fused:
    def __init__(
        self, function: Callable[..., Any], keeps_layout: bool, is_inexact: bool
    ) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...
