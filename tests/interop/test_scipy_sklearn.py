"""SciPy and scikit-learn on tensors: as array-likes, and in their Array API mode."""

import os
import subprocess
import sys

import numpy as np
import pytest

import lazytensor as lt

sklearn = pytest.importorskip("sklearn")

from scipy import cluster, fft, integrate, linalg, ndimage, signal, special, stats
from scipy.spatial.transform import Rotation
from sklearn import metrics, model_selection, preprocessing
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB

ARRAY_API_MODE = os.environ.get("SCIPY_ARRAY_API") == "1"


def standardise(x, y):
    # It computes a 0 / 0 that it discards, and silences that only for ndarrays.
    with np.errstate(invalid="ignore"):
        return preprocessing.StandardScaler().fit_transform(x)


def cross_validate(x, y):
    return model_selection.cross_val_score(LinearDiscriminantAnalysis(), x, y, cv=3)


# In the Array API mode, these give tensors back.
NATIVE = {
    "softmax": lambda x, y: special.softmax(x, axis=1),
    "logsumexp": lambda x, y: special.logsumexp(x, axis=0),
    "erf": lambda x, y: special.erf(x),
    "rfft": lambda x, y: fft.irfft(fft.rfft(x, axis=0), axis=0),
    "zscore": lambda x, y: stats.zscore(x),
    "skew": lambda x, y: stats.skew(x),
    "ttest": lambda x, y: stats.ttest_ind(x[:30], x[30:]).pvalue,
    "pearsonr": lambda x, y: stats.pearsonr(x[:, 0], x[:, 1]).statistic,
    "whiten": lambda x, y: cluster.vq.whiten(x),
    "trapezoid": lambda x, y: integrate.trapezoid(x, axis=0),
    "fftconvolve": lambda x, y: signal.fftconvolve(x[:, 0], x[:5, 1]),
    "gaussian_filter": lambda x, y: ndimage.gaussian_filter(x, 1.0),
    "rotation": lambda x, y: Rotation.from_rotvec(x[:, :3]).as_matrix(),
    "StandardScaler": standardise,
    "MinMaxScaler": lambda x, y: preprocessing.MinMaxScaler().fit_transform(x),
    "Normalizer": lambda x, y: preprocessing.Normalizer().fit_transform(x),
    "Binarizer": lambda x, y: preprocessing.Binarizer().fit_transform(x),
    "Polynomial": lambda x, y: preprocessing.PolynomialFeatures().fit_transform(x),
    "PCA": lambda x, y: PCA(2, svd_solver="full").fit_transform(x),
    "Ridge": lambda x, y: Ridge(solver="svd").fit(x, y).predict(x),
    "LDA": lambda x, y: LinearDiscriminantAnalysis().fit(x, y).predict_proba(x),
    "GaussianNB": lambda x, y: GaussianNB().fit(x, y).predict_proba(x),
    "Logistic": lambda x, y: LogisticRegression().fit(x, y).predict(x),
    "rbf_kernel": lambda x, y: metrics.pairwise.rbf_kernel(x),
    "split": lambda x, y: model_selection.train_test_split(x, y, random_state=0)[0],
}
OTHERS = {
    "expm": lambda x, y: linalg.expm(x[:4]),
    "r2_score": lambda x, y: metrics.r2_score(x[:, 0], x[:, 1]),
    "cross_val_score": cross_validate,
}


@pytest.mark.parametrize("pending", [False, True], ids=["wrapped", "pending"])
@pytest.mark.parametrize("name", NATIVE | OTHERS)
def test_gives_numpys_values_and_leaves_the_sources_alone(name, pending):
    job = (NATIVE | OTHERS)[name]
    features = np.random.default_rng(0).normal(size=(60, 4))
    labels = np.arange(60) % 3
    source = features.T.copy() if pending else features.copy()
    before = source.copy()
    x = lt.asarray(source).T * 1 if pending else lt.asarray(source)
    y = lt.asarray(labels.copy())

    with sklearn.config_context(array_api_dispatch=ARRAY_API_MODE):
        result = job(x, y)
        expected = job(features.copy(), labels.copy())

    if ARRAY_API_MODE and name in NATIVE:
        assert isinstance(result, lt.LazyTensor)
    np.testing.assert_allclose(np.asarray(result), expected, rtol=1e-9, atol=1e-12, strict=True)
    np.testing.assert_array_equal(source, before)
    np.testing.assert_array_equal(np.asarray(x), features)
    np.testing.assert_array_equal(np.asarray(y), labels)


if not ARRAY_API_MODE:

    def test_the_same_in_array_api_mode(pytestconfig):
        # SciPy picks its mode once, at import, and the other tests need the default one.
        run = subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__],
            cwd=pytestconfig.rootpath,
            env=os.environ | {"SCIPY_ARRAY_API": "1"},
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, run.stdout + run.stderr
