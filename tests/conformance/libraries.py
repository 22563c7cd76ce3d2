"""Public libraries in the declared signatures, each used as its own manual shows.

An entry adds no arithmetic of its own beyond moving arguments and scaling alpha, so a law that it
breaks is broken by the library. Its `fault` says how, in terms of the library's documentation.
"""

from collections.abc import Callable
from dataclasses import dataclass

import lightgbm
import numpy as np
import scipy
import statsmodels.api as sm
import statsmodels.tools.eval_measures as measures
import xgboost
from sklearn import linear_model as linear
from sklearn import metrics, model_selection
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler


@dataclass(frozen=True)
class Entry:
    library: str
    through: str
    function: str
    version: Callable
    fault: str = ""


def powers(x, degree):
    return np.polynomial.polynomial.polyvander(x, degree)


def polyfit(x, y, degree):
    with np.errstate(all="raise", under="ignore"):  # given an infinity, LAPACK may never return
        return np.poly1d(np.polyfit(x, y, degree))


def on_powers(model, x, y, degree):
    pipeline = make_pipeline(PolynomialFeatures(degree), model).fit(x.reshape(len(x), -1), y)
    return lambda new: pipeline.predict(new.reshape(len(new), -1))


def weights(model, X, y):
    model.fit(X[:, 1:], y)
    return np.append(model.intercept_, model.coef_)


def pairs(folds):
    return [(np.concatenate(folds[:k] + folds[k + 1 :]), fold) for k, fold in enumerate(folds)]


def seed(rng):
    return int(rng.integers(2**32))


def scaled(train, other):
    scaler = StandardScaler().fit(train)
    return scaler.transform(train), scaler.transform(other)


def k_fold(n, k, rng):
    splitter = model_selection.KFold(k, shuffle=True, random_state=seed(rng))
    return [test for _, test in splitter.split(np.arange(n))]


def cv_error(X, y, alpha, folds):
    options = {"cv": pairs(folds), "scoring": "neg_mean_squared_error"}
    return -model_selection.cross_val_score(linear.Ridge(alpha), X[:, 1:], y, **options).mean()


def ols(x, y, degree):
    return sm.OLS(y, powers(x, degree)).fit()


def ols_predictor(x, y, degree):
    fitted = ols(x, y, degree)
    return lambda new: fitted.predict(powers(new, degree))


def elastic_net(X, y, alpha, l1):
    """statsmodels minimises RSS / 2n + a ((1 − l1) |w|² / 2 + l1 |w|₁)."""
    prices = np.r_[0, np.full(X.shape[1] - 1, alpha / len(y) / (1 + l1))]
    return sm.OLS(y, X).fit_regularized(alpha=prices, L1_wt=l1).params


def boosted(make, leaves):
    """Levels 0 to 4: from one timid stump to hundreds of rounds of larger trees."""

    def fit(X, y, level):
        rounds, rate = [1, 10, 30, 100, 300][level], 0.1 if level else 0.01
        return make(rounds, rate, leaves[level]).fit(X, y)

    return fit


def coded(fit):
    """XGBoost wants the labels 0, 1, …"""

    def fit_classifier(X, y, level):
        labels, codes = np.unique(y, return_inverse=True)
        model = fit(X, codes, level)
        return lambda new: labels[model.predict(new)]

    return fit_classifier


def xgb(kind):
    def make(rounds, rate, depth):
        return kind(n_estimators=rounds, learning_rate=rate, max_depth=depth, n_jobs=1)

    return boosted(make, [1, 2, 3, 4, 6])


def lgb(kind):
    def make(rounds, rate, leaves):
        return kind(
            n_estimators=rounds, learning_rate=rate, num_leaves=leaves, n_jobs=1, verbose=-1
        )

    return boosted(make, [2, 4, 8, 16, 31])


def hgb(kind):
    def make(rounds, rate, leaves):
        return kind(max_iter=rounds, learning_rate=rate, max_leaf_nodes=leaves)

    return boosted(make, [2, 4, 8, 16, 31])


CUT_OFF = "It drops every direction whose singular value is below `tol`, 1e-6 of the largest."
RAW_POWERS = (
    "It solves in the raw powers of x, uncentred, and drops the directions that float64 cannot "
    "tell apart."
)
ENTRIES = [
    Entry("numpy", "Polynomial.fit", "fit", np.polynomial.Polynomial.fit),
    Entry(
        "numpy",
        "polyfit",
        "fit",
        polyfit,
        f"{RAW_POWERS} Where the powers overflow it can hang, so here it raises.",
    ),
    Entry("numpy", "polyvander", "polynomial_features", np.polynomial.polynomial.polyvander),
    Entry(
        "numpy",
        "vander",
        "polynomial_features",
        lambda x, degree: np.vander(x, degree + 1, increasing=True),
        "It keeps the type of x, so powers of integers overflow in silence. `polyvander` converts.",
    ),
    Entry("numpy", "linalg.lstsq", "least_squares", lambda X, y: np.linalg.lstsq(X, y)[0]),
    Entry("scipy", "linalg.lstsq", "least_squares", lambda X, y: scipy.linalg.lstsq(X, y)[0]),
    Entry(
        "scipy",
        "stats.zmap",
        "standardize",
        lambda train, other: (scipy.stats.zscore(train), scipy.stats.zmap(other, train)),
    ),
    *(
        Entry(
            "scikit-learn",
            "PolynomialFeatures, LinearRegression",
            function,
            lambda *task: on_powers(linear.LinearRegression(), *task),
            f"{CUT_OFF} Raw powers of years or timestamps soon pass that.",
        )
        for function in ("fit", "fit_surface")
    ),
    Entry(
        "scikit-learn",
        "PolynomialFeatures, Ridge",
        "fit_ridge",
        lambda x, y, degree, alpha: on_powers(linear.Ridge(alpha), x, y, degree),
        "Its default solver forms XᵀX from the raw powers of x, which squares their conditioning.",
    ),
    *(
        Entry("scikit-learn", score.__name__, function, score)
        for function, score in {
            "mse": metrics.mean_squared_error,
            "rmse": metrics.root_mean_squared_error,
            "mae": metrics.mean_absolute_error,
            "r2": metrics.r2_score,
        }.items()
    ),
    Entry("scikit-learn", "KFold", "folds", k_fold),
    Entry(
        "scikit-learn",
        "train_test_split",
        "split",
        lambda n, n_test, rng: model_selection.train_test_split(
            np.arange(n), test_size=n_test, random_state=seed(rng)
        ),
    ),
    Entry(
        "scikit-learn",
        "PolynomialFeatures",
        "surface_features",
        lambda points, degree: PolynomialFeatures(degree).fit_transform(points),
    ),
    Entry("scikit-learn", "StandardScaler", "standardize", scaled),
    Entry(
        "scikit-learn",
        "LinearRegression",
        "least_squares",
        lambda X, y: linear.LinearRegression(fit_intercept=False).fit(X, y).coef_,
        CUT_OFF,
    ),
    Entry("scikit-learn", "Ridge", "ridge", lambda X, y, alpha: weights(linear.Ridge(alpha), X, y)),
    Entry(
        "scikit-learn",
        "Lasso",
        "lasso",
        lambda X, y, alpha: weights(linear.Lasso(alpha / 2 / len(y)), X, y),
    ),
    Entry(
        "scikit-learn",
        "LogisticRegression",
        "logistic",
        lambda X, y, alpha: weights(linear.LogisticRegression(C=1 / 2 / alpha), X, y),
    ),
    Entry(
        "scikit-learn",
        "KNeighborsClassifier",
        "nearest_neighbors",
        lambda X, y, new, k: KNeighborsClassifier(k).fit(X, y).predict(new),
    ),
    Entry("scikit-learn", "cross_val_score", "cv_error", cv_error),
    Entry(
        "scikit-learn",
        "HistGradientBoostingRegressor",
        "fit_regressor",
        hgb(HistGradientBoostingRegressor),
    ),
    Entry(
        "scikit-learn",
        "HistGradientBoostingClassifier",
        "fit_classifier",
        hgb(HistGradientBoostingClassifier),
    ),
    Entry("statsmodels", "OLS on polyvander", "fit", ols_predictor, RAW_POWERS),
    Entry("statsmodels", "OLS", "least_squares", lambda X, y: sm.OLS(y, X).fit().params),
    Entry(
        "statsmodels",
        "OLS.fit_regularized",
        "ridge",
        lambda *task: elastic_net(*task, 0),
        "It looks for the weights in the span of the rows. With more columns than rows, they "
        "lie there only if every weight has the same penalty.",
    ),
    Entry("statsmodels", "OLS.fit_regularized", "lasso", lambda *task: elastic_net(*task, 1)),
    Entry("statsmodels", "eval_measures.mse", "mse", measures.mse),
    Entry("statsmodels", "eval_measures.rmse", "rmse", measures.rmse),
    Entry("statsmodels", "eval_measures.meanabs", "mae", measures.meanabs),
    Entry("XGBoost", "XGBRegressor", "fit_regressor", xgb(xgboost.XGBRegressor)),
    Entry("XGBoost", "XGBClassifier", "fit_classifier", coded(xgb(xgboost.XGBClassifier))),
    Entry("LightGBM", "LGBMRegressor", "fit_regressor", lgb(lightgbm.LGBMRegressor)),
    Entry("LightGBM", "LGBMClassifier", "fit_classifier", lgb(lightgbm.LGBMClassifier)),
]
