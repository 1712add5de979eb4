from collections.abc import Callable
from typing import TypeVar

_Function = TypeVar("_Function", bound=Callable[..., object])

def shortcut(
    quick: Callable[..., object] | None = None, *, alone: Callable[..., object] | None = None
) -> Callable[[_Function], _Function]: ...
