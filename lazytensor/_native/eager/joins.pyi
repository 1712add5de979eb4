from collections.abc import Callable

concatenate: Callable[..., object]
hstack: Callable[..., object]
stack: Callable[..., object]
vstack: Callable[..., object]
