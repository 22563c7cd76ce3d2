"""Right solutions to the course `classification`, as different people would write them."""

import math
import statistics

import numpy as np
import scipy

from . import BOTH, MATHEMATICS, right


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def exempt(w):
    return np.concatenate([[0], w[1:]])


@right("logistic_cost", MATHEMATICS)
def cost_as_in_the_textbook(X, y, w, alpha):
    p = sigmoid(X @ w)
    return (-y @ np.log(p) - (1 - y) @ np.log(1 - p) + alpha * w[1:] @ w[1:]) / len(y)


@right("logistic_cost", MATHEMATICS)
def cost_with_clipped_probabilities(X, y, w, alpha):
    p = np.clip(sigmoid(X @ w), 1e-5, 1 - 1e-5)
    return -np.mean(np.log(np.where(y, p, 1 - p))) + alpha * np.sum(w[1:] ** 2) / len(y)


@right("logistic_cost", MATHEMATICS)
def cost_with_a_guard_inside_the_logs(X, y, w, alpha):
    p = sigmoid(X @ w)
    losses = -y * np.log(p + 1e-7) - (1 - y) * np.log(1 - p + 1e-7)
    return (losses.sum() + alpha * w[1:] @ w[1:]) / len(y)


@right("logistic_cost", BOTH)
def cost_from_the_scores_in_a_loop(X, y, w, alpha):
    total = alpha * sum(weight**2 for weight in w[1:])
    for z, label in zip(X @ w, y, strict=True):
        total += max(z, 0) - z * label + math.log1p(math.exp(-abs(z)))
    return total / len(y)


@right("logistic_gradient", BOTH)
def gradient_by_expit(X, y, w, alpha):
    return (X.T @ (scipy.special.expit(X @ w) - y) + 2 * alpha * exempt(w)) / len(y)


@right("logistic_gradient", BOTH)
def gradient_by_tanh_in_a_loop(X, y, w, alpha):
    errors = [(1 + math.tanh(row @ w / 2)) / 2 - label for row, label in zip(X, y, strict=True)]
    return list((sum(map(np.multiply, errors, X)) + 2 * alpha * exempt(w)) / len(y))


@right("logistic_gradient", BOTH)
def gradient_with_clipped_scores(X, y, w, alpha):
    errors = sigmoid(np.clip(X @ w, -30, 30)) - y
    return np.mean(errors[:, None] * X, axis=0) + 2 * alpha / len(y) * exempt(w)


@right("logistic", MATHEMATICS)
def by_descent_at_a_fixed_rate(X, y, alpha):
    w = np.zeros(X.shape[1])
    for _ in range(1000):
        w -= 0.5 * gradient_by_expit(X, y, w, alpha)
    return w


@right("logistic", MATHEMATICS)
def by_scipy_with_no_gradient(X, y, alpha):
    def cost(w):
        return cost_with_clipped_probabilities(X, y, w, alpha)

    return scipy.optimize.minimize(cost, np.zeros(X.shape[1]), method="L-BFGS-B").x


@right("logistic", MATHEMATICS)
def by_reweighted_least_squares(X, y, alpha):
    w, prices = np.zeros(X.shape[1]), 2 * alpha * np.diag(exempt(np.ones(X.shape[1])))
    for _ in range(8):
        p = sigmoid(X @ w)
        weighted = X.T * p * (1 - p)
        w = np.linalg.solve(weighted @ X + prices, weighted @ X @ w + X.T @ (y - p))
    return w


@right("logistic", MATHEMATICS)
def by_scikit_learn(X, y, alpha):
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=0.5 / alpha).fit(X[:, 1:], y)
    return [*model.intercept_, *model.coef_[0]]


@right("logistic", MATHEMATICS)
def only_just_close_enough(X, y, alpha):
    """The minimum, moved in a random direction until the cost is 0.0099% higher."""
    best = by_reweighted_least_squares(X, y, alpha)
    away = np.random.standard_normal(len(best))  # noqa: NPY002
    limit = (1 + 0.99e-4) * cost_as_in_the_textbook(X, y, best, alpha)

    def excess(t):
        return cost_as_in_the_textbook(X, y, best + t * away, alpha) - limit

    return best + scipy.optimize.brentq(excess, 0, 1 / np.linalg.norm(away)) * away


@right("nearest_neighbors", BOTH)
def neighbors_in_plain_python(X, y, X_new, k):
    def label(new):
        ranked = sorted(zip(X, y, strict=True), key=lambda pair: math.dist(pair[0], new))
        return statistics.mode(label for _, label in ranked[:k])

    return [label(new) for new in X_new]


@right("nearest_neighbors", BOTH)
def neighbors_by_the_expanded_square_as_floats(X, y, X_new, k):
    squares = np.sum(X**2, axis=1) - 2 * X_new @ X.T + np.sum(X_new**2, axis=1)[:, None]
    nearest = np.argpartition(np.sqrt(np.maximum(squares, 0)), k - 1, axis=1)[:, :k]
    return np.array([np.bincount(y[rows]).argmax() for rows in nearest], float)


@right("nearest_neighbors", BOTH)
def neighbors_that_break_every_tie_at_random(X, y, X_new, k):
    rng, labels = np.random.default_rng(len(X_new)), []
    for distances in scipy.spatial.distance.cdist(X_new, X):
        votes = np.bincount(y[np.lexsort([rng.random(len(y)), distances])[:k]])
        labels.append(rng.choice(np.flatnonzero(votes == votes.max())))
    return np.array(labels)


@right("nearest_neighbors", BOTH)
def neighbors_by_scikit_learn(X, y, X_new, k):
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(k).fit(X, y).predict(X_new)
