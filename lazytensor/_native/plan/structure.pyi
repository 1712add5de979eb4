from collections.abc import Callable
from typing import final

@final
class Plan:
    progress: Callable[[float], None] | None
