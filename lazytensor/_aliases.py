"""Keeps stored pickles loading: they name functions and classes by the modules that held them."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from lazytensor import _inspect, _system
from lazytensor._api import entry, functions, images, layouts, settings
from lazytensor._inspect import transpose


def call_fused(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The wrappers that cloudpickle copied from release 0.1.0 call this."""
    return functions.fuse(function)(*args, **kwargs)


_fusing = ModuleType("lazytensor._native.tensor.fusing")
vars(_fusing)["call_fused"] = call_fused

_FORMER_HOMES = {
    _fusing.__name__: _fusing,
    "lazytensor._evaluate": _system,
    "lazytensor._evaluate.transpose": transpose,
    "lazytensor._images": images,
    "lazytensor._layouts": layouts,
    "lazytensor._plan": _inspect,
    "lazytensor._plan.transpose": transpose,
    "lazytensor._settings": settings,
    "lazytensor._tensor.entry": entry,
}


def register() -> None:
    sys.modules.update(_FORMER_HOMES)
