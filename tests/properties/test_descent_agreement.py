"""Agreement of descent and classifiers.

scikit-learn has several of these functions, under its own names and scales. Each law here gives
the translation, and checks your version against code that shares nothing with it.
"""

import itertools

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.descent import Bowl, point
from overfit_laws.problems.labels import LogLoss, overlapping, scored, solved, taken
from overfit_laws.problems.neighbors import neighborhoods

ORDER = 290


@law("sgd")
def test_sgd_matches_scikit_learn(subject, rng):
    """An epoch is that of SGDRegressor at a constant rate, on the rows in some order.

    scikit-learn halves the cost and does not divide its penalty by n. So its eta0 is 2 · rate, and
    its alpha is ours over n.

    Catches: a rate or a penalty on another scale.

    Hint: Compare with SGDRegressor(learning_rate="constant", shuffle=False) on X[:, 1:].
    """
    from sklearn.linear_model import SGDRegressor

    at = point(np.random.default_rng(2), 8, 3).rows(slice(2))
    bowl, ends = Bowl.of(subject, at), []
    rate = bowl.row_rate
    settings = {"eta0": 2 * at.n * bowl.scale * rate, "alpha": bowl.prices[1] / at.n}
    for rows in itertools.product(range(2), repeat=2):
        model = SGDRegressor(learning_rate="constant", shuffle=False, **settings)
        model.partial_fit(at.X[rows, 1:], at.y[list(rows)])
        ends.append(np.append(model.intercept_, model.coef_))
    observed = subject(at.X, at.y, np.zeros(3), at.alpha, rate, 1, rng)
    nearest = min(ends, key=lambda end: np.abs(end - observed).max())
    expect.close(observed, nearest, bowl.weight_tolerance(rate, 2), "the weights after an epoch")


@law("logistic_cost")
def test_the_log_loss_matches_scikit_learn(subject, rng):
    """Without a penalty, the cost is sklearn.metrics.log_loss of the probabilities.

    It also goes by the name of binary cross-entropy. Report it without the penalty, which is a
    means of training and no part of how well a model predicts.

    Catches: another base of logarithm; a sum for the mean.

    Hint: Compare with log_loss(y, 1 / (1 + np.exp(-X @ w))).
    """
    from sklearn.metrics import log_loss

    at = scored(rng).but(alpha=0.0)
    cost = LogLoss.of(subject, at)
    expected = cost.scale * log_loss(at.y, cost.chances(at.w), normalize=False)
    expect.close(taken(subject, at), expected, cost.height_tolerance(at.w), "the log loss")


@law("logistic")
def test_logistic_regression_matches_scikit_learn(subject, rng):
    """The fit is as good as that of LogisticRegression with C = 1 / (2 · alpha).

    scikit-learn puts C on the loss and one half on the penalty, so a larger C is a weaker penalty.
    Its default is C = 1: it penalises unless it is told not to.

    Catches: C = alpha; C = 1 / alpha; the column of ones passed as a feature.

    Hint: Fit on X[:, 1:], and put intercept_ in front of coef_.
    """
    from sklearn.linear_model import LogisticRegression

    at = overlapping(rng)
    w, cost, allowed = solved(subject, at)
    model = LogisticRegression(C=1 / (2 * at.alpha), tol=1e-8).fit(at.X[:, 1:], at.y)
    theirs = np.append(model.intercept_, model.coef_)
    expect.at_most(cost.height(w), cost.height(theirs) + allowed, "the cost, beside scikit-learn's")


@law("nearest_neighbors", near=neighborhoods())
def test_nearest_neighbors_match_scikit_learn(subject, near):
    """The labels are those of KNeighborsClassifier with its default distance and weights.

    It can find the neighbours with a tree in place of a full search, which changes the time taken
    and not the answer.

    Catches: another distance; weighted votes.

    Hint: Compare with KNeighborsClassifier(k).fit(X, y).predict(X_new).
    """
    from sklearn.neighbors import KNeighborsClassifier

    new = near.clear(near.k)[0]
    if len(new):
        expected = (
            KNeighborsClassifier(near.k, algorithm="kd_tree").fit(near.X, near.y).predict(new)
        )
        expect.close(subject(near.X, near.y, new, near.k), expected, 0, "the predicted labels")
