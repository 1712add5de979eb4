"""The ways in: the tensor's base type, the gates of a fused function, and the fallback."""
