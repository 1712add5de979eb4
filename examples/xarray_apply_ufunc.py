"""A fused function under xarray.apply_ufunc, which sees only ndarrays."""

import numpy as np
import xarray as xr

import lazytensor as lt


def wind_chill(celsius, east, north):
    """Its lowest value along the last axis, and how many values there are below freezing."""
    wind = (3.6 * np.sqrt(east * east + north * north)) ** 0.16
    chill = 13.12 + 0.6215 * celsius + (0.3965 * celsius - 11.37) * wind
    return chill.min(-1), (chill < 0).sum(-1)


def over_days(function, fields):
    options = {"input_core_dims": [["day"]] * 3, "output_core_dims": [[], []]}
    return xr.apply_ufunc(function, *fields, **options)


def main():
    values = np.random.default_rng(0).normal(4, 6, (3, 120, 90, 180)).astype(np.float32)
    fields = [xr.DataArray(field, dims=("day", "lat", "lon")) for field in values]
    coldest, days = over_days(lt.fuse(wind_chill), fields)

    expected = over_days(wind_chill, fields)
    xr.testing.assert_allclose(coldest, expected[0])
    xr.testing.assert_equal(days, expected[1])
    print(f"two of {type(days.data).__name__} over {days.dims}, equal to NumPy's")


if __name__ == "__main__":
    main()
