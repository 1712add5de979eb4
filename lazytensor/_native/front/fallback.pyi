from collections.abc import Callable, Collection
from typing import Any

def run_in_numpy(
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any] | None = None,
    writes: Collection[int | str] | None = None,
    name: str | None = None,
) -> Any: ...
