"""Shortcuts for the usual small steps, which need no Python frame."""
