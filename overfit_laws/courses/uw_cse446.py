"""University of Washington CSE 446 and CSE 546, polynomial regression: `polyreg.py`."""

from functools import partial
from types import SimpleNamespace

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, Course, expect, function, kinds, law, mistakes
from overfit_laws.functions import linear
from overfit_laws.functions.conventions import mean_square, once
from overfit_laws.mappings import PLOTTING, WITNESSES, column, older, parts, shaped
from overfit_laws.problems.matrices import with_ones

course = Course(
    files=["polyreg.py"],
    tiers=["mathematics"],
    skipped_chapters=WITNESSES,
    only_definitions=True,
    stand_ins={
        "utils": {"problem": SimpleNamespace(tag=lambda *a, **k: lambda tagged: tagged)},
        **PLOTTING,
    },
)
FEATURES, FIT, PREDICT = (f"PolynomialRegression.{m}" for m in ("polyfeatures", "fit", "predict"))
INPUTS = st.lists(st.integers(1, 12), min_size=6, max_size=8, unique=True)
CURVES = Cases(INPUTS, [[5, 9, 2, 7, 12, 4], [1, 4, 2, 8, 11, 6, 3, 10]])
DEGREES = Cases(st.integers(1, 4), [1, 3, 2, 4])
CLOSE = 1e-4  # the course compares to four decimals


def curve(steps):
    """Inputs of both signs, no two of the same size, so that no power is constant on two rows."""
    x = np.array(steps) * (-1) ** np.array(steps) / 4
    return x, np.round(3 + 2 * np.sin(2 * x) + np.array(steps) % 3, 1)


def sample(rng):
    return *curve(rng.permutation(12)[:9] + 1), int(rng.integers(2, 4)), rng.uniform(1.5, 4)


def powers(x, degree):
    return np.ravel(x)[:, None] ** np.arange(1, degree + 1)


def scaled_powers(x, new, degree, ddof=0):
    return with_ones(linear.standardize(powers(x, degree), powers(new, degree), ddof=ddof)[1])


@function(kinds.Predictor(), sample=sample, tolerance=CLOSE)
def scaled_fit(x, y, degree, alpha, *, ddof=0, constant_penalised=False, alpha_factor=once):
    """Return the predictor of ridge on the powers of x, each standardised by the training rows."""
    options = {"constant_penalised": constant_penalised, "alpha_factor": alpha_factor}
    w = linear.ridge(scaled_powers(x, x, degree, ddof), y, alpha, **options)
    return lambda new: scaled_powers(x, new, degree, ddof) @ w


@law("scaled_fit", steps=CURVES, degree=DEGREES, alpha=Cases(st.integers(0, 9), [0, 2, 0, 5]))
def test_the_model_is_ridge_on_standardised_powers(subject, steps, degree, alpha):
    """At its training inputs, the model is ridge on the standardised powers, the constant exempt.

    Standardising puts x and x⁴ on one scale, so that the penalty asks the same of each.

    Catches: a penalised constant; x standardised before its powers are taken; no scaling.

    Hint: In which order do you take powers, standardise, and add the ones?
    """
    x, y = curve(steps)
    observed, expected = (f(x, y, degree, float(alpha))(x) for f in (subject, subject.right))
    expect.close(observed, expected, CLOSE * np.abs(y).max(), "the fitted values")


@law("scaled_fit", steps=CURVES, degree=DEGREES, m=Cases(st.integers(1, 4), [2, 3, 1]))
def test_new_inputs_are_scaled_as_the_training_inputs_were(subject, steps, degree, m):
    """A prediction uses the training rows' means and deviations, even for a single input.

    They are part of the model. Scaling a batch by its own would move each input to another place.

    Catches: standardising each batch by itself; not standardising new inputs at all.

    Hint: Where does `fit` keep the means and deviations, and does `predict` use them?
    """
    (x, y), new = curve(steps), np.linspace(-1, 2, m)
    observed, expected = (f(x, y, degree, 1.0)(new) for f in (subject, subject.right))
    expect.close(observed, expected, CLOSE * np.abs([*y, *expected]).max(), "the predictions")


def on_columns(train, new, x, y, degree, alpha):
    w = linear.ridge(with_ones(train(powers(x, degree))), y, alpha)
    return lambda at: with_ones(new(powers(x, degree), powers(at, degree))) @ w


def own_scale(columns):
    return linear.standardize(columns, columns)[0]


@mistakes(
    "scaled_fit",
    {
        "new inputs standardised by their own mean": (own_scale, lambda x, new: own_scale(new)),
        "new inputs left unstandardised": (own_scale, lambda x, new: new),
        "ridge on powers that are not standardised": (np.asarray, lambda x, new: new),
    },
    "new_inputs_are_scaled_as_the_training_inputs_were",
)
@mistakes(
    "scaled_fit",
    {
        "ridge on the powers of standardised x": (
            lambda c: powers(own_scale(c[:, 0]), c.shape[1]),
            lambda c, new: powers(linear.standardize(c[:, 0], new[:, 0])[1], c.shape[1]),
        )
    },
    "the_model_is_ridge_on_standardised_powers",
)
def with_scaling(steps, right, *arguments):
    return on_columns(*steps, *arguments)


@function(
    kinds.Parts(kinds.Array(), kinds.Array()),
    sample=lambda rng: (*curve(rng.permutation(12) + 1), *sample(rng)),
    tolerance=CLOSE,
)
def prefix_errors(x, y, x_test, y_test, degree, alpha, *, ddof=0, error=mean_square):
    """Return the training and test errors of a new fit to the first 3, 4, … rows."""
    errors = []
    for size in range(3, len(y) + 1):
        predict = scaled_fit(x[:size], y[:size], degree, alpha, ddof=ddof)
        errors.append([error(y[:size] - predict(x[:size])), error(y_test - predict(x_test))])
    return tuple(np.transpose(errors))


@law("prefix_errors", steps=CURVES, degree=DEGREES, m=Cases(st.integers(2, 11), [4, 11]))
def test_each_point_of_the_curve_is_a_new_fit(subject, steps, degree, m):
    """Entry i comes from a new fit to the first i + 1 rows, scored on them and on all test rows.

    The curve asks what the model would be with less data, so each fit must have less. The test set
    stays whole, or the points could not be compared. Entries 0 and 1 are not judged.

    Catches: one fit for all points; i rows for i + 1; a test set that is cut short too.

    Hint: For i = 2, print the rows that you fit to and the rows that you score.
    """
    arguments = *curve(steps), *curve(np.arange(1, m + 1)), degree, 0.5
    curves = zip(subject(*arguments), subject.right(*arguments), ("training", "test"), strict=True)
    for observed, expected, rows in curves:
        expect.close(
            observed, expected, 10 * CLOSE * (1 + expected), f"the {rows} errors from 2 on"
        )


@mistakes(
    "prefix_errors",
    {
        "one fit to all rows, scored on each prefix": lambda k: (None, k, None),
        "one fit to all rows, scored on prefixes of both sets": lambda k: (None, k, k),
        "a curve whose test set is cut short too": lambda k: (k, k, k),
        "a curve that has i rows at entry i": lambda k: (k - 1, k - 1, None),
        "a curve that has i rows of both sets at entry i": lambda k: (k - 1, k - 1, k - 1),
        "a training error on all rows, fitted or not": lambda k: (k, None, None),
    },
    "each_point_of_the_curve_is_a_new_fit",
)
def with_rows(ends, right, x, y, x_test, y_test, degree, alpha):
    errors = []
    for fitted, scored, tested in map(ends, range(3, len(y) + 1)):
        predict = scaled_fit(
            x[:fitted], y[:fitted], degree, alpha, ddof=right.keywords.get("ddof", 0)
        )
        pairs = (x[:scored], y[:scored]), (x_test[:tested], y_test[:tested])
        errors.append([mean_square(b - predict(a)) for a, b in pairs])
    return tuple(np.transpose(errors))


def is_older(hw):
    """The older template has no `mean_squared_error`, no name for the weights and no divisor."""
    return not hasattr(hw, "mean_squared_error")


def fitted(col, hw, x, y, degree, alpha):
    model = hw.PolynomialRegression(degree, alpha)
    model.fit(col(x), col(y))
    return model


def by_weights(col, hw, x, y, degree, alpha):
    w = np.asarray(fitted(col, hw, x, y, degree, alpha).weight)
    w = shaped(w, degree + 1, *[1] * (w.ndim == 2)).ravel()
    return lambda new: scaled_powers(x, new, degree) @ w


def predictor(col, model):
    return lambda new: shaped(model.predict(col(new)), len(new), 1)[:, 0]


def by_predictions(col, hw, *arguments):
    return predictor(col, fitted(col, hw, *arguments))


def with_right_weights(ddof, col, hw, x, y, degree, alpha):
    """`predict` does not fail for the sake of weights that `fit` got wrong."""
    model = fitted(col, hw, x, y, degree, alpha)
    name = "weight" if hasattr(model, "weight") else "theta"
    w = linear.ridge(scaled_powers(x, x, degree, ddof), y, alpha)
    setattr(model, name, w.reshape(np.shape(getattr(model, name))))
    return predictor(col, model)


def features(col, hw, x, degree):
    return hw.PolynomialRegression(degree).polyfeatures(col(x), degree)


def learning_curve(col, hw, x, y, x_test, y_test, degree, alpha):
    result = hw.learningCurve(*map(col, (x, y, x_test, y_test)), alpha, degree)
    curves = parts(result, "errorTrain", "errorTest")
    return [shaped(np.where(np.isfinite(c), c, 0), len(y))[2:] for c in curves]


for col in (column, lambda values: older(column(values))):
    powers_from_one = ["no_constant_column", "from_degree_one"]
    course.sets(FEATURES, "polynomial_features", conventions=powers_from_one)(
        partial(features, col)
    )
    course.sets(FIT, "scaled_fit", when=lambda hw: not is_older(hw))(partial(by_weights, col))
    for ddof, divisor in enumerate(["population_deviation", "sample_deviation"]):
        sets = partial(course.sets, conventions=[divisor], when=is_older if ddof else None)
        sets(FIT, "scaled_fit", when=is_older)(partial(by_predictions, col))
        sets(PREDICT, "scaled_fit")(partial(by_predictions, col))
        sets(PREDICT, "scaled_fit")(partial(with_right_weights, ddof, col))
        sets("learningCurve", "prefix_errors")(partial(learning_curve, col))
    course.sets("mean_squared_error", "mse", owed=False)(
        lambda hw, y, predicted, col=col: hw.mean_squared_error(col(predicted), col(y))
    )


class RightModel:
    def __init__(self, degree=1, reg_lambda=1e-8, regLambda=None):
        self.settings = degree, reg_lambda if regLambda is None else regLambda

    def fit(self, X, y):
        x = np.ravel(X)
        self.model = scaled_fit(x, np.ravel(y), *self.settings) if len(x) > 1 else np.zeros_like

    def predict(self, X):
        return column(self.model(np.ravel(X)))


course.helper(FEATURES, FIT, PREDICT)(staticmethod(powers))
course.helper("PolynomialRegression", "learningCurve")(RightModel)
course.helper("mean_squared_error", "learningCurve")(lambda a, b: mean_square(np.subtract(a, b)))
