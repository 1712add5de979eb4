"""The kernels in use, the thread count and the result buffers."""
