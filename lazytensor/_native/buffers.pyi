from typing import Any

import numpy as np
import numpy.typing as npt

def empty(shape: tuple[int, ...], dtype: np.dtype[Any]) -> npt.NDArray[Any]: ...
def empty_cache() -> int: ...
