"""Keeps stored pickles loading: they name functions and classes by the modules that held them."""

import sys

from lazytensor import _evaluate
from lazytensor._api import entry, images, layouts, settings
from lazytensor._evaluate import transpose

_FORMER_HOMES = {
    "lazytensor._images": images,
    "lazytensor._layouts": layouts,
    "lazytensor._plan": _evaluate,
    "lazytensor._plan.transpose": transpose,
    "lazytensor._settings": settings,
    "lazytensor._tensor.entry": entry,
}


def register() -> None:
    sys.modules.update(_FORMER_HOMES)
