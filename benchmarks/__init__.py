"""Benchmarks of lazytensor against its peers and against a plain copy.

``python -m benchmarks`` times the fixed cases, ``python -m benchmarks.sweep`` hunts for slow
layouts among random jobs, and ``python -m benchmarks.chart`` draws saved results.
"""
