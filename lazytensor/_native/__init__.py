"""The compiled modules. Each package here is built from the folder of its name in `_ext/`."""

try:
    from lazytensor._native.runtime import _lazytensor_engine as engine
except ImportError as error:
    if error.name != "lazytensor._native.runtime":
        raise
    raise ImportError(
        f"lazytensor's compiled engine is missing from {__path__[0]}. If that is a source "
        "checkout, run `make install` there, or import an installed lazytensor from another "
        "directory."
    ) from error

__all__ = ["engine"]
