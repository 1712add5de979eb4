"""Matplotlib, pandas and h5py give for a tensor what they give for its ndarray."""

import io

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, snippets

TABLE = np.random.default_rng(0).normal(size=(40, 3))


def both(code, **names):
    for wrap in (lt.asarray, np.asarray):
        a, k = wrap(TABLE.copy()), wrap(np.array([2, 0, 1]))
        fresh = {name: make() for name, make in names.items()}
        yield eval(code, {"np": np, "a": a, "v": a[0] * 2, "k": k, **fresh}), fresh


PLOTS = """
    boxplot(a) | hist(a) | violinplot(a) | plot(a) | scatter(v, k, c=v) | imshow(a, vmax=a.max())
    bar(k, v) | barh(k, v, hatch="/") | errorbar(k, v, abs(v)) | contourf(a) | axhline(v.mean())
"""


@pytest.mark.parametrize("code", snippets(PLOTS))
def test_matplotlib_draws_the_same_picture(code):
    figures = pytest.importorskip("matplotlib.figure")

    def axes():
        return figures.Figure((1, 1), dpi=60).add_axes((0, 0, 1, 1), xticks=[], yticks=[])

    pictures = []
    for _, names in both(f"axes.{code}", axes=axes):
        names["axes"].figure.savefig(file := io.BytesIO(), format="rgba")
        pictures.append(file.getvalue())
    assert pictures[0] == pictures[1]


FRAMES = """
    pd.DataFrame(a.T * 2) | pd.DataFrame({"v": v, "k": k}) | pd.Series(v, index=k) | df * v | v * df
    df - a.mean() | df.assign(z=a[:, 0]) | df.iloc[k] | df.where(a > 0) | df @ a.T | df[0] > v.min()
    df.iloc[a[:, 0] > 0] | df.iloc[:, v > 0] | df[0].iloc[a[:, 1] > 0] | df[a[:, 0] > 0]
    df.loc[a[:, 0] > 0, 1] | df.assign(peak=a.max(), n=k[0]) | pd.DataFrame({"v": v, "k": k.sum()})
    pd.Series(a.max(), index=k) | pd.Series([a.min(), a.max()], dtype=float) | df.fillna(a.max())
"""


@pytest.mark.filterwarnings("ignore:Treating an array-like object:DeprecationWarning")
@pytest.mark.parametrize("code", snippets(FRAMES))
def test_pandas_builds_the_same_frame(code):
    pd = pytest.importorskip("pandas")
    (result, _), (expected, _) = both(code, pd=lambda: pd, df=lambda: pd.DataFrame(TABLE))
    pd.testing.assert_frame_equal(pd.DataFrame(result), pd.DataFrame(expected))


ITEMS = """
    pd.Series([t.min(), t.max()]) | pd.Series({"peak": t.max()}) | pd.DataFrame([[t.min(), 1]])
    pd.DataFrame([{"peak": t.max()}]) | pd.Index(list(t)) | pd.Series([0, 1]).map(lambda i: t[i])
    pd.DataFrame(t.max(), [0], [0]) | pd.Series([1, 2]).where([True, False], t.max())
"""


@pytest.mark.parametrize("code", snippets(ITEMS))
def test_pandas_makes_no_column_of_objects_from_scalars(code):
    with pytest.raises(TypeError, match=r"lt\.materialize"):
        eval(code, {"pd": pytest.importorskip("pandas"), "t": lt.asarray(TABLE[0])})


DATASETS = """
    f.create_dataset("y", data=a.T * 2)[:] | f.create_dataset("y", data=a.max())[()]
    (f["x"].__setitem__(1, v), f["x"][:])[1] | f["x"][a[:, 0] > 0] | f["x"][np.sort(k)]
    f["x"][k.max()] | (f.attrs.create("peak", a.max()), f.attrs["peak"])[1]
"""


@pytest.mark.parametrize("code", snippets(DATASETS))
def test_h5py_stores_and_selects_the_same(code):
    h5py = pytest.importorskip("h5py")

    def file():
        opened = h5py.File(io.BytesIO(), "w")
        opened["x"] = TABLE
        return opened

    (result, _), (expected, _) = both(code, f=file)
    assert_same_bits(result, expected)
