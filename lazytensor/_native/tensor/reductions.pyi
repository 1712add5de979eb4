from collections.abc import Callable

all_true: Callable[..., object]
any_true: Callable[..., object]
deviation: Callable[..., object]
greatest: Callable[..., object]
least: Callable[..., object]
mean: Callable[..., object]
product: Callable[..., object]
total: Callable[..., object]
variance: Callable[..., object]
