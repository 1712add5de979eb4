"""Validates operations as NumPy does, and records them as views and pending values."""
