from collections.abc import Callable
from typing import Any

attribute: Callable[..., Any]
builtin_getattr: Callable[..., Any]
builtin_hasattr: Callable[..., Any]
get_item: Callable[..., Any]
inherited: Callable[..., Any]
set_item: Callable[..., Any]
set_item_of_local: Callable[..., Any]
setting_attribute: Callable[..., Any]

def use_recorders(
    gather: Callable[..., Any],
    selection: Callable[..., Any],
    assignment: Callable[..., Any],
    masked_assignment: Callable[..., Any],
) -> None: ...
