import numpy as np
import pytest

import lazytensor as lt

xr = pytest.importorskip("xarray")

JOBS = {
    "arithmetic": lambda a: (a.T * 2 + a.isel(x=0)) / 3,
    "ufunc": lambda a: np.exp(a),
    "select": lambda a: a.sel(t=[3, 1]).isel(x=slice(None, None, -2)),
    "where": lambda a: a.where(a > 0, -1),
    "fillna": lambda a: a.fillna(0),
    "clip": lambda a: a.clip(-0.5, 0.5),
    "clip integers to floats": lambda a: (a.fillna(0) * 9).astype(int).clip(-0.5, 2.5),
    "round": lambda a: a.round(1),
    "astype": lambda a: a.astype(np.float32, order="C", casting="same_kind"),
    "concat": lambda a: xr.concat([a, a + 1], "copy"),
    "stack": lambda a: a.stack(cell=("x", "t")),
    "broadcast": lambda a: a.expand_dims(z=2),
    "pad": lambda a: a.pad(x=(1, 2)),
    "reflect": lambda a: a.pad(x=1, mode="reflect"),
    "shift": lambda a: a.shift(t=1),
    "roll": lambda a: a.roll(x=2),
    "diff": lambda a: a.diff("t"),
    "rolling": lambda a: a.rolling(t=3).mean(),
    "coarsen": lambda a: a.coarsen(t=2).max(),
    "groupby": lambda a: a.groupby(a.t % 2).sum(),
    "weighted": lambda a: a.weighted(a.t + 1).mean("t"),
    "dot": lambda a: xr.dot(a, a, dim="t"),
    "cross": lambda a: xr.cross(a[:, :3], a[:, 2:], dim="x"),
    "differentiate": lambda a: a.differentiate("t"),
    "integrate": lambda a: a.cumulative_integrate("t"),
    "isin": lambda a: a.round().isin([0, 1]),
    "count": lambda a: a.count("x"),
    "any": lambda a: (a > 1).any("x"),
    "np.any": lambda a: np.any(a > 1),
    "np.all": lambda a: np.all(a > -1, axis=0),
    "np.sum": lambda a: np.sum(a),
    "sortby": lambda a: a.sortby("t", ascending=False),
    "quantile": lambda a: a.quantile([0.2, 0.5], "t", skipna=False),
    "std with ddof": lambda a: a.std("t", ddof=1, skipna=False),
}
for name in ("sum", "prod", "mean", "std", "var", "min", "max", "median", "cumsum", "cumprod"):
    JOBS[name] = lambda a, name=name: getattr(a, name)("t", skipna=False)
    JOBS[f"nan{name}"] = lambda a, name=name: getattr(a, name)("t")


def labelled(data):
    return xr.DataArray(data, dims=("t", "x"), coords={"t": np.arange(6)})


@pytest.fixture
def values():
    values = np.random.default_rng(0).normal(size=(6, 5))
    values[2, 3] = np.nan
    return values


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_gives_numpys_values_as_a_tensor(job, values):
    source = values.copy()
    result, expected = job(labelled(lt.asarray(source))), job(labelled(values))
    assert isinstance(result.data, lt.LazyTensor)
    assert result.dtype == expected.dtype
    xr.testing.assert_allclose(result.as_numpy(), expected, rtol=1e-12)
    np.testing.assert_array_equal(source, values)


@pytest.mark.parametrize(
    "job",
    [
        lambda a: a.mean("t"),
        lambda a: a.std(),
        lambda a: a.coarsen(t=4, x=3, boundary="pad").mean(),
    ],
)
def test_skipping_nans_runs_on_the_engine(job):
    values = np.random.default_rng(0).normal(size=(600, 500))
    values[::7, ::5] = np.nan
    with lt.profile() as report:
        result = job(xr.DataArray(lt.asarray(values), dims=("t", "x"))).as_numpy()
    assert [event.what for event in report.events if event.kind == "NumPy"] == []
    xr.testing.assert_allclose(result, job(xr.DataArray(values, dims=("t", "x"))), atol=1e-12)


def test_labelled_arithmetic_is_one_pass(values):
    array = labelled(lt.asarray(values))
    assert lt.explain(((array.T - 1) * array).data).passes == 1


def test_an_element_is_read_and_written_by_label(values):
    array = labelled(lt.asarray(values))
    array.loc[{"t": 1}] = 7
    assert array.sel(t=1)[0].item() == values[1, 0] == 7


def test_a_tensor_defers_to_a_labelled_operand(values):
    result = lt.asarray(values) + labelled(values)
    xr.testing.assert_identical(result.as_numpy(), labelled(values + values))


def standardise(x, floor):
    centred = x - x.min(-1, keepdims=True)
    centred[centred < floor] = floor
    return centred / centred.max(-1, keepdims=True), centred.max(-1)


@pytest.mark.parametrize("chunked", [False, True])
def test_a_fused_function_runs_under_apply_ufunc(chunked):
    grid = xr.DataArray(np.random.default_rng(0).normal(size=(50, 60)), dims=("t", "x"))
    options = {
        "input_core_dims": [["t"]],
        "output_core_dims": [["t"], []],
        "kwargs": {"floor": 0.5},
        "dask": "parallelized",
    }
    expected = xr.apply_ufunc(standardise, grid, **options)
    if chunked:
        pytest.importorskip("dask.array")
        grid = grid.chunk(x=25)
    results = xr.apply_ufunc(lt.fuse(standardise), grid, **options)
    for result, wanted in zip(results, expected, strict=True):
        assert type(result.compute().data) is np.ndarray
        xr.testing.assert_identical(result.compute(), wanted)


@pytest.mark.parametrize("skipna", [True, False])
def test_polyfit_gives_numpys_coefficients(values, skipna):
    values = values if skipna else np.nan_to_num(values)
    fits = [labelled(x).polyfit("t", 2, skipna=skipna) for x in (lt.asarray(values), values)]
    xr.testing.assert_allclose(fits[0].as_numpy(), fits[1], rtol=1e-12)
