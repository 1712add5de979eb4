"""A fused function under Dask's map_blocks, from one Zarr store to another."""

import tempfile
from pathlib import Path

import dask.array as da
import numpy as np
import zarr
from distributed import Client, LocalCluster

import lazytensor as lt


def vegetation_index(bands):
    red, infrared = bands.astype(np.float32)
    index = (infrared - red) / (infrared + red + 1)
    index[index < 0] = 0
    return index


def main():
    bands = np.random.default_rng(0).integers(0, 10_000, (2, 1024, 1024), np.uint16)
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with tempfile.TemporaryDirectory() as folder, cluster, Client(cluster):
        source, target = Path(folder, "bands.zarr"), Path(folder, "index.zarr")
        zarr.create_array(source, data=bands, chunks=(2, 512, 512))

        chunks = da.from_zarr(source)
        chunks.map_blocks(lt.fuse(vegetation_index), drop_axis=0, dtype=np.float32).to_zarr(target)
        result = zarr.open_array(target)[:]

    np.testing.assert_array_equal(result, vegetation_index(bands), strict=True)
    print(f"a store of {result.dtype} {result.shape}, equal to NumPy's")


if __name__ == "__main__":
    main()
