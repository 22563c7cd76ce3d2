"""Right solutions to the course `descent`, as different people would write them."""

import random

import numpy as np

from . import MATHEMATICS, right


def exempt(w):
    return np.concatenate([[0], w[1:]])


@right("cost", MATHEMATICS)
def cost_in_loops(X, y, w, alpha):
    total = alpha * sum(weight**2 for weight in w[1:])
    for row, target in zip(X, y, strict=True):
        total += (target - sum(a * b for a, b in zip(row, w, strict=True))) ** 2
    return total / len(y)


@right("cost", MATHEMATICS)
def cost_by_the_expanded_square(X, y, w, alpha):
    return (y @ y - 2 * w @ X.T @ y + w @ X.T @ X @ w + alpha * (w @ w - w[0] ** 2)) / len(y)


@right("cost", MATHEMATICS)
def cost_of_columns_as_a_matrix(X, y, w, alpha):
    residuals = X @ w[:, None] - y[:, None]
    return (residuals.T @ residuals + alpha * np.linalg.norm(w[1:]) ** 2) / len(y)


@right("gradient", MATHEMATICS)
def gradient_in_loops(X, y, w, alpha):
    n, p = X.shape
    sums = [sum((X[i] @ w - y[i]) * X[i, j] for i in range(n)) for j in range(p)]
    return [2 * (sums[j] + (alpha * w[j] if j else 0)) / n for j in range(p)]


@right("gradient", MATHEMATICS)
def gradient_by_the_gram_matrix(X, y, w, alpha):
    return 2 / len(y) * (X.T @ X @ w - X.T @ y + alpha * exempt(w))


@right("gradient", MATHEMATICS)
def gradient_by_central_differences(X, y, w, alpha):
    ahead, behind = (
        np.array([cost_in_loops(X, y, w + h * axis, alpha) for axis in np.eye(len(w))])
        for h in (1e-5, -1e-5)
    )
    return (ahead - behind) / 2e-5


@right("gradient_descent", MATHEMATICS)
def descent_on_a_copy(X, y, w, alpha, rate, steps):
    w = w.copy()
    for _ in range(steps):
        w -= rate * gradient_by_the_gram_matrix(X, y, w, alpha)
    return w


@right("gradient_descent", MATHEMATICS)
def descent_with_weight_decay(X, y, w, alpha, rate, steps):
    decay = 1 - 2 * rate * alpha / len(y) * exempt(np.ones(len(w)))
    for _ in range(steps):
        w = decay * w + 2 * rate * np.mean((y - X @ w)[:, None] * X, axis=0)
    return list(w)


@right("gradient_descent", MATHEMATICS)
def descent_by_a_matrix_power(X, y, w, alpha, rate, steps):
    gram = X.T @ X + alpha * np.diag(exempt(np.ones(len(w))))
    best = np.linalg.solve(gram, X.T @ y)
    shrink = np.eye(len(w)) - 2 * rate / len(y) * gram
    return best + np.linalg.matrix_power(shrink, steps) @ (w - best)


def stepping(rows):
    def sgd(X, y, w, alpha, rate, epochs, rng):
        for _ in range(epochs):
            for i in rows(len(y), rng):
                w = w - 2 * rate * ((X[i] @ w - y[i]) * X[i] + alpha * exempt(w) / len(y))
        return w

    return sgd


for label, rows in {
    "in_turn": lambda n, rng: range(n),
    "backward": lambda n, rng: reversed(range(n)),
    "drawn": lambda n, rng: rng.integers(n, size=n),
    "shuffled_by_a_fixed_seed": lambda n, rng: np.random.default_rng(0).permutation(n),
    "drawn_from_the_global_state": lambda n, rng: np.random.randint(n, size=n),  # noqa: NPY002
    "shuffled_by_the_standard_library": lambda n, rng: random.sample(range(n), n),
}.items():
    version = stepping(rows)
    version.__name__ = f"sgd_{label}"
    right("sgd", MATHEMATICS)(version)


@right("sgd", MATHEMATICS)
def sgd_by_scikit_learn(X, y, w, alpha, rate, epochs, rng):
    from sklearn.linear_model import SGDRegressor

    model = SGDRegressor(
        alpha=alpha / len(y),
        learning_rate="constant",
        eta0=2 * rate,
        max_iter=epochs,
        tol=None,
        random_state=int(rng.integers(2**31)),
    )
    model.fit(X[:, 1:], y, coef_init=w[1:].copy(), intercept_init=w[:1].copy())
    return np.append(model.intercept_, model.coef_)


@right("early_stopping", MATHEMATICS)
def stopping_by_a_counter(losses, patience):
    lowest, best, bad = float("inf"), None, 0
    for epoch, loss in enumerate(losses):
        if loss < lowest:
            lowest, best, bad = loss, epoch, 0
        else:
            bad += 1
            if bad == patience:
                break
    return best


@right("early_stopping", MATHEMATICS)
def stopping_by_argmin(losses, patience):
    for seen in range(1, len(losses) + 1):
        best = np.argmin(losses[:seen])
        if seen - 1 - best >= patience:
            break
    return best


@right("early_stopping", MATHEMATICS)
def stopping_by_the_gaps_between_records(losses, patience):
    records = np.flatnonzero(np.diff(np.minimum.accumulate(losses), prepend=np.inf) < 0)
    return float(records[np.argmax(np.diff(records, append=np.inf) > patience)])
