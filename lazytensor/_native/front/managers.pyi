from collections.abc import Callable
from typing import Any

calling: Callable[..., Any]
entering: Callable[..., Any]
exiting: Callable[..., Any]
stand_in: Callable[..., Any]
