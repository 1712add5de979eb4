from collections.abc import Callable

all_true: Callable[..., object]
any_true: Callable[..., object]
greatest: Callable[..., object]
least: Callable[..., object]
mean: Callable[..., object]
product: Callable[..., object]
total: Callable[..., object]

def use_dtypes(result_dtype: Callable[..., object]) -> None: ...
