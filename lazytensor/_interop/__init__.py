"""Introduces lazytensor to the libraries that keep a registry, without importing any of them."""

from lazytensor._interop import dask, threadpools
from lazytensor._interop.imports import after_import


def introduce() -> None:
    """Registers with each library now if it is loaded, and otherwise when it is."""
    after_import(
        {
            "dask.array.backends": dask.register_percentile,
            "dask.array.chunk_types": dask.register_chunk_type,
            "dask.sizeof": dask.register_size,
            "threadpoolctl": threadpools.register_controller,
        }
    )
