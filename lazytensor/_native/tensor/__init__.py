"""The base type of a tensor, its shortcuts, and the fallback to NumPy."""
