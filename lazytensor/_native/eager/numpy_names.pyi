from typing import Any

import numpy as np

CLIP: np.ufunc
UNSET: Any
NUMPY_UFUNCS: frozenset[np.ufunc]
