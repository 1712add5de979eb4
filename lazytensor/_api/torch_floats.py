"""PyTorch's bfloat16 and 8-bit floats, which NumPy has only through ml_dtypes."""

import sys
from importlib import import_module
from typing import Any


def readable(obj: Any) -> Any:
    """An ndarray on the memory of a PyTorch tensor of such floats; anything else as it is."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(obj, torch.Tensor) or obj.requires_grad:
        return obj
    name = str(obj.dtype).removeprefix("torch.")
    if not name.startswith(("bfloat16", "float8_")):
        return obj
    try:
        dtype = getattr(import_module("ml_dtypes"), name)
    except ImportError:
        raise TypeError(f"NumPy has no {name}; install ml_dtypes, or pass x.float()") from None
    return obj.view(torch.int16 if name == "bfloat16" else torch.int8).numpy().view(dtype)
