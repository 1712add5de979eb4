"""Benchmarks of lazytensor against its peers and against a plain copy.

``python -m benchmarks`` times the kernels, and ``python -m benchmarks.NAME`` runs the others:

- ``small_steps``: the fixed cost of one step on a small tensor.
- ``new_shapes``: the cost of an offset or a shape that has not been seen.
- ``programs``: whole NumPy programs.
- ``calls``: other people's functions, and programs that follow public reports.
- ``small_work``: what `lt.fuse` costs where there is little to gain.
- ``sweep``: a hunt for slow layouts among random jobs.
- ``scaling``, ``large_files`` and ``dask_chunks``: larger inputs, mapped files and Dask.
- ``xarray_statistics``: the means and deviations of xarray, on data with NaNs.
- ``chart``: a drawing of the kernels' saved results.
"""
