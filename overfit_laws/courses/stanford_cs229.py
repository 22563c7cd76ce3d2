"""Stanford CS 229, problem set 1: `featuremap.py`."""

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, Course, expect, function, kinds, law, mistakes
from overfit_laws.mappings import PLOTTING, WITNESSES, shaped
from overfit_laws.problems.matrices import with_ones

course = Course(
    files=["featuremap.py"],
    tiers=["mathematics"],
    skipped_chapters=WITNESSES,
    only_definitions=True,
    stand_ins={"util": {}, **PLOTTING},
)


@function(kinds.Array(lambda x, k: x.shape), sample=lambda rng: (rng.uniform(-6, 6, 8), 3))
def sine_feature(x, k):
    """Return the feature that follows the powers up to k: sin x."""
    return np.sin(x)


@law("sine_feature", k=Cases(st.integers(0, 5), [0, 1, 3]))
def test_the_last_feature_is_the_sine_of_x(subject, k):
    """The last column is sin x, whatever the degree.

    One feature of the right shape does what a polynomial needs many terms for.

    Catches: the sine of the ones, or of a power.

    Hint: Which column of X holds x?
    """
    x = np.arange(-6.0, 7, 3)
    expect.close(subject(x, k), np.sin(x), 1e-6, "the last column")


@mistakes(
    "sine_feature",
    {"the sine of the ones": lambda x, k: x**0, "the sine of the top power": lambda x, k: x**k},
    "the_last_feature_is_the_sine_of_x",
)
def of_another_column(values, right, x, k):
    return np.sin(values(x, k))


@course.sets("LinearModel.create_poly", "polynomial_features")
def create_poly(hw, x, degree):
    return hw.LinearModel().create_poly(degree, with_ones(x))


def create_sin(hw, x, k):
    return shaped(hw.LinearModel().create_sin(k, with_ones(x)), len(x), k + 2)


course.sets("LinearModel.create_sin", "polynomial_features")(lambda *a: create_sin(*a)[:, :-1])
course.sets("LinearModel.create_sin", "sine_feature")(lambda *a: create_sin(*a)[:, -1])


@course.helper("LinearModel.create_poly", "LinearModel.create_sin")
def right_poly(self, k, X):
    return np.vander(X[:, 1], k + 1, increasing=True)


@course.sets("LinearModel.fit", "least_squares")
def fit(hw, X, y):
    model = hw.LinearModel()
    model.fit(X, y)
    return model.theta


@course.sets("LinearModel.predict", "linear_prediction")
def predict(hw, X, w):
    return hw.LinearModel(w).predict(X)
