"""An input that is large enough for its steps to wait."""

import numpy as np


def grid(order="C"):
    return np.array(np.random.default_rng(0).random((300, 300)), order=order)
