"""The library's functions beside numpy and scikit-learn, from raw inputs to the answer."""

import numpy as np
import pytest
from numpy.polynomial import Polynomial
from sklearn import config_context, model_selection
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import overfit
from overfit.polynomial.folds import Folds, shuffled_folds

pytestmark = pytest.mark.filterwarnings("ignore::scipy.linalg.LinAlgWarning")
MSE = "neg_mean_squared_error"
DEGREE = "polynomialfeatures__degree"

TUNED, DEFAULT = "tuned scikit-learn", "default scikit-learn"


@pytest.fixture(autouse=True)
def _unchecked(who):
    """But for the default peer, scikit-learn skips its checks of values and of parameters."""
    trusting = who not in ("overfit", DEFAULT)
    with config_context(assume_finite=trusting, skip_parameter_validation=trusting):
        yield


def against(*peers):
    return pytest.mark.parametrize("who", ["overfit", *peers])


def sample(n, inputs):
    rng = np.random.default_rng([n, inputs])
    x = rng.uniform(-1, 1, (n, inputs))
    return x, np.sin(3 * x.sum(axis=1)) + 0.1 * rng.normal(size=n)


def pipeline(degree=2, tuned=False):
    """scikit-learn's quickest least squares: Cholesky, with a penalty too small to matter.

    Tuned, it holds the design matrix by columns, and neither copies nor centres it.
    """
    ridge = Ridge(1e-13, solver="cholesky", fit_intercept=not tuned, copy_X=not tuned)
    return make_pipeline(PolynomialFeatures(degree, order="F" if tuned else "C"), ridge)


def splits(n):
    """The folds that cv=5 stands for."""
    return list(Folds(shuffled_folds(n, 5, np.random.default_rng(0))))


@against("polyfit", "Polynomial.fit", TUNED)
@pytest.mark.parametrize("n", [100, 1000, 10**4, 10**5, 10**6])
def test_fit_a_curve(race, n):
    x, y = (values.ravel() for values in sample(n, 1))
    contenders = {
        "overfit": lambda: overfit.fit(x, y, 10).predict,
        "polyfit": lambda: np.polyfit(x, y, 10),
        "Polynomial.fit": lambda: Polynomial.fit(x, y, 10),
        TUNED: lambda: pipeline(10, tuned=True).fit(x[:, None], y),
    }

    def read(fit):
        if hasattr(fit, "predict"):
            return fit.predict(x[:50, None])
        return fit(x[:50]) if callable(fit) else np.polyval(fit, x[:50])

    race(f"fit, 1 input, degree 10, {n:,} rows", contenders, read)


@against("polyfit", TUNED)
@pytest.mark.parametrize("n", [100, 10**6])
def test_coefficients(race, n):
    x, y = (values.ravel() for values in sample(n, 1))
    contenders = {
        "overfit": lambda: overfit.fit(x, y, 10).coef,
        "polyfit": lambda: np.polyfit(x, y, 10)[::-1],
        TUNED: lambda: pipeline(10, tuned=True).fit(x[:, None], y)[-1].coef_,
    }
    race(f"fit and read `coef`, 1 input, degree 10, {n:,} rows", contenders)


@against(TUNED, DEFAULT)
@pytest.mark.parametrize(
    ("n", "inputs", "degree"),
    [*((10**e, 2, 10) for e in range(3, 7)), (10**6, 2, 8), (200_000, 4, 4)],
)
def test_fit_a_surface(race, n, inputs, degree):
    x, y = sample(n, inputs)
    contenders = {
        "overfit": lambda: overfit.fit(x, y, degree),
        DEFAULT: lambda: pipeline(degree).fit(x, y),
        TUNED: lambda: pipeline(degree, tuned=True).fit(x, y),
    }
    group = f"fit, {inputs} inputs, degree {degree}, {n:,} rows"
    race(group, contenders, lambda model: model.predict(x[:50]), atol=1e-7)


@against()
def test_four_million_rows(race):
    x, y = sample(4 * 10**6, 2)
    model = race(
        "fit, 2 inputs, degree 10, 4,000,000 rows", {"overfit": lambda: overfit.fit(x, y, 10)}
    )
    assert model.train_mse == pytest.approx(0.01, rel=0.01)


@against(TUNED, DEFAULT)
@pytest.mark.parametrize("n", [300, 50_000, 200_000])
def test_validation_curve(race, n):
    (x, y), cv = sample(n, 2), splits(n)

    def peer(tuned=False):
        options = {"param_name": DEGREE, "param_range": range(11), "cv": cv, "scoring": MSE}
        return -model_selection.validation_curve(pipeline(tuned=tuned), x, y, **options)[1].mean(
            axis=1
        )

    contenders = {
        "overfit": lambda: overfit.validation_curve(x, y, range(11)).validation_mse,
        DEFAULT: peer,
        TUNED: lambda: peer(tuned=True),
    }
    race(f"validation curve, 2 inputs, degrees to 10, 5 folds, {n:,} rows", contenders)


@against("RidgeCV")
@pytest.mark.parametrize("inputs", [1, 2])
@pytest.mark.parametrize("n", [500, 40_000])
def test_ridge_path(race, n, inputs):
    (x, y), alphas = sample(n, inputs), np.logspace(-5, 3, 100)

    def peer():
        features = PolynomialFeatures(10, include_bias=False).fit_transform(x)
        return -RidgeCV(alphas).fit(features, y).best_score_

    contenders = {
        "overfit": lambda: overfit.ridge_path(x, y, 10, alphas).validation_mse.min(),
        "RidgeCV": peer,
    }
    race(
        f"ridge path, {inputs} input{'s' * (inputs - 1)}, degree 10, 100 alphas, {n:,} rows",
        contenders,
    )


@against("plain QR")
@pytest.mark.parametrize("degree", [3, 5])
def test_ridge_in_raw_units(race, degree):
    """scikit-learn is no peer here, since its answer is wrong."""
    rng = np.random.default_rng(0)
    x = rng.lognormal(np.log([5, 200, 100, 3000, 15, 76, 2]), 0.3, (400, 7)).round(1)
    y = 7e4 / x[:, 3] + rng.normal(0, 3, 400)

    def peer():
        design = PolynomialFeatures(degree).fit_transform(x)
        stack = np.vstack([design, np.eye(design.shape[1])[1:]])
        q = np.linalg.qr(stack / np.linalg.norm(stack, axis=0), mode="complete")[0]
        rest = q[:400, design.shape[1] :]
        return np.mean((rest @ (y @ rest) / np.vecdot(rest, rest)) ** 2)

    contenders = {"overfit": lambda: overfit.fit(x, y, degree, 1.0).loo_mse, "plain QR": peer}
    race(f"ridge and `loo_mse`, 7 raw inputs, degree {degree}, 400 rows", contenders, rtol=1e-4)


@against(TUNED)
@pytest.mark.parametrize("n", [500, 100_000])
def test_learning_curve(race, n):
    (x, y), cv = sample(n, 2), splits(n)
    sizes = overfit.learning_curve(x, y, 6).values

    def peer():
        options = {"train_sizes": sizes, "cv": cv, "scoring": MSE, "shuffle": True}
        return -model_selection.learning_curve(pipeline(6, True), x, y, **options)[2][-1].mean()

    contenders = {  # the subsets differ, so only the last size can agree
        "overfit": lambda: overfit.learning_curve(x, y, 6).validation_mse[-1],
        TUNED: peer,
    }
    race(f"learning curve, 2 inputs, degree 6, {n:,} rows", contenders)


@against(TUNED)
@pytest.mark.parametrize("n", [300, 100_000])
def test_automatic_degree(race, n):
    (x, y), cv = sample(n, 1), splits(n)
    search = model_selection.GridSearchCV(
        pipeline(tuned=True), {DEGREE: range(16)}, cv=cv, scoring=MSE
    )
    contenders = {  # leave-one-out beside five folds: the lowest errors agree only roughly
        "overfit": lambda: overfit.fit(x, y).curve.validation_mse.min(),
        TUNED: lambda: -search.fit(x, y).best_score_,
    }
    race(f"automatic degree, 1 input, {n:,} rows", contenders, rtol=0.05)


@against(TUNED, DEFAULT)
@pytest.mark.parametrize("n", [100, 10**6])
@pytest.mark.parametrize("interface", ["function", "estimator"])
def test_predict(race, n, interface):
    (x, y), new = sample(2000, 2), sample(n, 2)[0]
    ours = (
        overfit.fit(x, y, 6)
        if interface == "function"
        else overfit.PolynomialRegression(6).fit(x, y)
    )
    peer, tuned = pipeline(6).fit(x, y), pipeline(6, tuned=True).fit(x, y)
    contenders = {
        "overfit": lambda: ours.predict(new),
        DEFAULT: lambda: peer.predict(new),
        TUNED: lambda: tuned.predict(new),
    }
    race(f"predict by the {interface}, 2 inputs, degree 6, {n:,} rows", contenders, atol=1e-9)


@against(TUNED, DEFAULT)
@pytest.mark.parametrize("n", [100, 10**6])
def test_estimator(race, n):
    x, y = sample(n, 2)
    contenders = {
        "overfit": lambda: overfit.PolynomialRegression(6).fit(x, y),
        DEFAULT: lambda: pipeline(6).fit(x, y),
        TUNED: lambda: pipeline(6, tuned=True).fit(x, y),
    }
    group = f"the estimator's fit, 2 inputs, degree 6, {n:,} rows"
    race(group, contenders, lambda model: model.predict(x[:50]), atol=1e-9)
