from collections.abc import Callable

dot: Callable[..., object]
