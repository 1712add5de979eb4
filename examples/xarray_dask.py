"""xarray over Dask over tensors: the steps on each chunk run as one pass."""

import dask.array as da
import numpy as np
import xarray as xr

import lazytensor as lt


def warm_days(chunks):
    """How many days of each cell are above 77 degrees Fahrenheit, by longitude and latitude."""
    kelvin = xr.DataArray(chunks, dims=("day", "lat", "lon"))
    fahrenheit = (kelvin - 273.15) * 1.8 + 32
    return (fahrenheit > 77).sum("day").transpose("lon", "lat").compute()


def main():
    kelvin = np.random.default_rng(0).normal(290, 8, (360, 90, 180)).astype(np.float32)
    chunks = da.from_array(kelvin, chunks=(90, -1, -1))
    result = warm_days(chunks.map_blocks(lt.asarray))

    xr.testing.assert_equal(result.as_numpy(), warm_days(chunks))
    print(f"a {type(result.data).__name__} over {result.dims}, equal to NumPy's")


if __name__ == "__main__":
    main()
