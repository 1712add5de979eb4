"""scikit-learn and SciPy take tensors through the Array API, and give tensors back."""

import os

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads this when it is first imported.

import numpy as np
import scipy.special
import sklearn
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lazytensor as lt


def class_probabilities(features, labels):
    model = make_pipeline(StandardScaler(), LinearDiscriminantAnalysis()).fit(features, labels)
    return scipy.special.softmax(model.decision_function(features), axis=1)


def main():
    features, labels = load_wine(return_X_y=True)
    # StandardScaler computes a 0 / 0 that it discards, and silences that only for ndarrays.
    with sklearn.config_context(array_api_dispatch=True), np.errstate(invalid="ignore"):
        result = class_probabilities(lt.asarray(features), lt.asarray(labels))

    np.testing.assert_allclose(result.materialize(), class_probabilities(features, labels))
    print(f"a {type(result).__name__} of shape {result.shape}, equal to NumPy's within rounding")


if __name__ == "__main__":
    main()
