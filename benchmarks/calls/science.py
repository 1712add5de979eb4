"""Calls into SciPy and scikit-learn."""

from functools import partial

import numpy as np

from benchmarks.calls.case import FLOAT32_SUM, FLOAT64_SUM, Call, Case
from benchmarks.calls.inputs import normal, uniform


def _zscore() -> Call:
    from scipy.stats import zscore

    return partial(zscore, normal((20_000, 200)))


def _entropy() -> Call:
    from scipy.stats import entropy

    return partial(entropy, uniform((20_000, 100)), axis=1)


def _norm_pdf() -> Call:
    from scipy.stats import norm

    return partial(norm.pdf, normal(2_000_000), 0.5, 2.0)


def _softmax() -> Call:
    from scipy.special import softmax

    return partial(softmax, normal((128, 50_000), np.float32), axis=-1)


def _logsumexp() -> Call:
    from scipy.special import logsumexp

    return partial(logsumexp, normal((2000, 1000)), axis=1)


def _cumulative_trapezoid() -> Call:
    from scipy.integrate import cumulative_trapezoid

    return partial(cumulative_trapezoid, normal((2000, 2000)), dx=0.1, initial=0)


def _pchip() -> Call:
    from scipy.interpolate import pchip_interpolate

    x = np.linspace(0, 1, 1000)
    return partial(pchip_interpolate, x, normal((1000, 500)), np.linspace(0, 1, 1500))


def _normalize() -> Call:
    from sklearn.preprocessing import normalize

    return partial(normalize, normal((20_000, 384), np.float32))


def _standard_scaler_transform() -> Call:
    from sklearn.preprocessing import StandardScaler

    x = normal((20_000, 200))
    return partial(StandardScaler().fit(x).transform, x)


def _r2_score() -> Call:
    from sklearn.metrics import r2_score

    y = normal(4_000_000)
    return partial(r2_score, y, y + 0.3 * normal(4_000_000, seed=1))


CASES = (
    Case("scipy.zscore", _zscore, needs="scipy", tolerance=FLOAT64_SUM),
    Case("scipy.entropy", _entropy, needs="scipy", tolerance=FLOAT64_SUM),
    Case("scipy.norm_pdf", _norm_pdf, needs="scipy"),
    Case("scipy.softmax", _softmax, needs="scipy", tolerance=FLOAT32_SUM),
    Case("scipy.logsumexp", _logsumexp, needs="scipy", tolerance=FLOAT64_SUM),
    Case("scipy.cumulative_trapezoid", _cumulative_trapezoid, needs="scipy"),
    Case("scipy.pchip", _pchip, needs="scipy"),
    Case("sklearn.normalize", _normalize, needs="sklearn", tolerance=FLOAT32_SUM),
    Case("sklearn.StandardScaler.transform", _standard_scaler_transform, needs="sklearn"),
    Case("sklearn.r2_score", _r2_score, needs="sklearn", tolerance=FLOAT64_SUM),
)
