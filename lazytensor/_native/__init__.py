"""The compiled modules."""

try:
    import lazytensor._native._lazytensor_engine as engine
except ModuleNotFoundError as error:
    raise ImportError(
        f"lazytensor's compiled engine is missing from {__path__[0]}. If that is a source "
        "checkout, run `make install` there, or import an installed lazytensor from another "
        "directory."
    ) from error

__all__ = ["engine"]
