"""The Array API namespace. The `lazytensor` module exports all of it."""

from lazytensor._api import (
    constants,
    creation,
    dtypes,
    elementwise,
    extras,
    manipulation,
    products,
    searching,
    statistics,
)
from lazytensor._api.constants import *
from lazytensor._api.creation import *
from lazytensor._api.dtypes import *
from lazytensor._api.elementwise import *
from lazytensor._api.extras import *
from lazytensor._api.manipulation import *
from lazytensor._api.products import *
from lazytensor._api.searching import *
from lazytensor._api.statistics import *

__all__: list[str] = []
__all__ += constants.__all__
__all__ += creation.__all__
__all__ += dtypes.__all__
__all__ += elementwise.__all__
__all__ += extras.__all__
__all__ += manipulation.__all__
__all__ += products.__all__
__all__ += searching.__all__
__all__ += statistics.__all__
