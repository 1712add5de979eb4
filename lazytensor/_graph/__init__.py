"""What a pending value is made of: storages, views of them, and operations between them."""

from lazytensor._native.graph import Storage, View, adopt, constant, wrap

__all__ = ["Storage", "View", "adopt", "constant", "wrap"]
