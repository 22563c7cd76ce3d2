"""The same answers as scikit-learn.

Each function of the courses `linear` and `validation` has a counterpart in scikit-learn, with
conventions of its own. These laws give the translation, and try it on larger tables than the others
do. A course's own conventions are translated too.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.holdout import folded, holdout
from overfit_laws.problems.matrices import regression
from overfit_laws.problems.penalised import Method
from overfit_laws.problems.tables import LASSO_GAP, allowed, for_lasso

ORDER = 640


def ridge_weights(method, X, y, alpha):
    from sklearn.linear_model import Ridge

    design, exempt = method.design(X), not method.constant_penalised
    model = Ridge(method.prices(X, alpha)[-1], fit_intercept=exempt).fit(design[:, exempt:], y)
    return np.r_[model.intercept_, model.coef_] if exempt else model.coef_


def ridge_errors(method, X, y, X_val, y_val, alpha):
    w = ridge_weights(method, X, y, alpha)
    return method.error(y - method.design(X) @ w), method.error(y_val - method.design(X, X_val) @ w)


@law("polynomial_features", "surface_features")
def test_features_match_scikit_learn(subject, rng):
    """The features are those of `PolynomialFeatures(degree)`, up to their order for a surface.

    It takes a matrix even for one input, so x goes in as `x[:, None]`. It includes the column of
    ones, which a model that fits its own intercept does not need.

    Catches: terms written out by hand up to some degree.

    Hint: Does your function work for every degree, or only for those that you tried?
    """
    from sklearn.preprocessing import PolynomialFeatures

    surface = subject.name == "surface_features"
    table = rng.uniform(-1.5, 1.5, (4, 1 + surface)).round(1)
    wanted = PolynomialFeatures(9, include_bias=subject.options.constant_column).fit_transform(
        table
    )
    features = subject(table if surface else table[:, 0], 9)
    expect.close(
        np.sort(features), np.sort(wanted), allowed(subject, wanted), "the sorted features"
    )


@law("standardize")
def test_standardising_matches_scikit_learn(subject, rng):
    """The results are those of `StandardScaler().fit(train)`, applied to both matrices.

    `fit` learns the means and deviations, and `transform` uses them. Calling `fit_transform` on the
    held-out rows learns them again, and is the usual way to get this wrong.

    Catches: a scaler fitted twice; a first column that is skipped as if it were ones.

    Hint: Call fit once, on train. Every column is scaled.
    """
    from sklearn.preprocessing import StandardScaler

    train, other = np.split(rng.normal([0, 50, -3], [1, 20, 0.5], (12, 3)).round(2), [8])
    scaler, options = StandardScaler().fit(train), subject.options
    scaler.scale_ = np.sqrt(scaler.var_ * 8 / (8 - options.ddof) + options.epsilon)
    wanted = scaler.transform(np.vstack([train, other]))
    expect.close(
        np.vstack(subject(train, other)), wanted, allowed(subject, wanted), "both matrices"
    )


@law("least_squares", "ridge")
def test_weights_match_scikit_learn(subject, rng):
    """Ridge's weights are the intercept and then the coefficients of `Ridge(alpha)` on `X[:, 1:]`.

    scikit-learn adds a constant of its own and does not penalise it. Given the ones as well, it
    puts 0 on them. Least squares is `LinearRegression(fit_intercept=False)` on all of X.

    Catches: `coef_` without `intercept_`; `fit_intercept=False` under a penalty.

    Hint: Where does the constant's weight end up, and is it penalised there?
    """
    from sklearn.linear_model import LinearRegression

    table = regression(rng, 40, 7)
    X, y = table.X, table.y
    if subject.name == "ridge":
        w, wanted = subject(X, y, 2.5), ridge_weights(Method.of(subject), X, y, 2.5)
    else:
        w, wanted = subject(X, y), LinearRegression(fit_intercept=False).fit(X, y).coef_
    expect.close(w, wanted, allowed(subject, wanted), "the weights")


@law("lasso")
def test_the_lasso_matches_scikit_learn(subject, rng):
    """The objective is as low as that of `Lasso(alpha / (2 * n))` on `X[:, 1:]`.

    scikit-learn's `Lasso` divides the sum of squares by 2n, and its `Ridge` does not. The same
    alpha therefore means very different things in the two, and must be translated.

    Catches: alpha passed to `Lasso` as it is.

    Hint: Divide the whole objective by 2n. What multiplies the penalty then?
    """
    from sklearn.linear_model import Lasso

    method, table = Method.of(subject), for_lasso(regression(rng, 40, 7))
    X, y, exempt = table.X, table.y, not method.constant_penalised
    model = Lasso(method.prices(X, 8.0)[-1] / 80, fit_intercept=exempt).fit(X[:, exempt:], y)
    theirs = np.r_[model.intercept_, model.coef_] if exempt else model.coef_
    reached, bound = (method.lasso_objective(X, y, 8.0, w) for w in (subject(X, y, 8.0), theirs))
    expect.at_most(reached, (1 + LASSO_GAP) * bound, "the objective")


@law("rmse", "mae", "r2")
def test_scores_match_scikit_learn(subject, rng):
    """The scores are `root_mean_squared_error`, `mean_absolute_error` and `r2_score`.

    Each takes the true values first. The order makes no difference to the first two, which hides
    the habit of getting it wrong until R² is asked for.

    Catches: the arguments exchanged; a result rounded for display.

    Hint: y comes first, and the result is not rounded.
    """
    from sklearn import metrics

    y, predicted = rng.normal([[3], [2]], [[2], [1]], (2, 25)).round(2)
    wanted = {
        "rmse": metrics.mean_squared_error(y, predicted) ** 0.5,
        "mae": metrics.mean_absolute_error(y, predicted),
        "r2": metrics.r2_score(y, predicted),
    }[subject.name]
    expect.close(subject(y, predicted), wanted, allowed(subject, wanted), "the score")


@law("cv_error")
def test_cross_validation_matches_scikit_learn(subject, rng):
    """The error is that of `Ridge(alpha)`, refitted on each split of `PredefinedSplit`.

    `cross_val_score` does this in one call. It maximises, so ask for "neg_mean_squared_error" and
    change the sign. Without a `scoring` it gives R², which is not an error at all.

    Catches: a negated error; R² for the MSE; folds made anew in place of those given.

    Hint: The result is a positive MSE, on the folds that were passed in.
    """
    from sklearn.model_selection import PredefinedSplit

    method, table = Method.of(subject), folded(rng, [3] * 10, 2)
    X, y, fold_of = table.X, table.y, np.argsort(np.concatenate(table.folds)) // 3
    splits = PredefinedSplit(fold_of).split()
    wanted = np.mean([ridge_errors(method, X[a], y[a], X[b], y[b], 2.5)[1] for a, b in splits])
    expect.close(subject(X, y, 2.5, table.folds), wanted, allowed(subject, wanted), "the error")


@law("learning_curve", "validation_curve")
def test_curves_match_scikit_learn(subject, rng):
    """Each point is the pair of MSEs of a `Ridge(alpha)` that is fitted for it.

    scikit-learn's `learning_curve` and `validation_curve` take one table and a splitter, and give a
    score for each split. With one split into these training and validation rows, they are these
    curves. Their default score is R², so their plots are these upside down.

    Catches: negated errors; R² for the MSE.

    Hint: Both curves are positive MSEs, so lower is better.
    """
    method, table = Method.of(subject), holdout(rng, 20, 10, 2)
    X, y, X_val, y_val = table.rows
    if subject.name == "learning_curve":
        curves, points = subject(*table.rows, 2.5, np.array([6, 20])), [(6, 2.5), (20, 2.5)]
    else:
        alphas = np.array(subject.options.grid or [0.5, 8.0])
        curves, points = subject(*table.rows, alphas), [(20, alpha) for alpha in alphas]
    wanted = np.transpose([ridge_errors(method, X[:m], y[:m], X_val, y_val, a) for m, a in points])
    expect.close(np.array(curves), wanted, allowed(subject, wanted), "the two curves")
