"""Mistakes that the squared error and the log loss share: in the penalty, and in the scale.

Each is written through the right version, which gives the loss at alpha = 0, so it holds for
either cost and under any conventions.
"""

import numpy as np

from overfit_laws import mistakes


def loss(right, X, y, w):
    return right(X, y, w, 0.0)


def penalty(right, X, y, w, alpha):
    return right(X, y, w, alpha) - loss(right, X, y, w)


def price(right, X, y, alpha):
    """The penalty on a single weight of 1, or its slope."""
    return np.ravel(penalty(right, X, y, np.eye(X.shape[1])[-1], alpha))[-1]


def slopes(w):
    return np.append(0, w[1:])


def rescaled(factors):
    """A wrong version for each `factors(n, p)`, which multiply the loss and the penalty."""

    def compute(factors, right, X, y, w, alpha):
        on_loss, on_penalty = factors(*X.shape)
        return on_loss * loss(right, X, y, w) + on_penalty * penalty(right, X, y, w, alpha)

    return {
        sentence: lambda *given, each=each: compute(each, *given)
        for sentence, each in factors.items()
    }


def repenalised(forms):
    """A wrong version for each `form(w, alpha)`, which stands for the squares or their slopes."""

    def compute(form, right, X, y, w, alpha):
        return loss(right, X, y, w) + price(right, X, y, alpha) * form(w, alpha)

    return {
        sentence: lambda *given, each=each: compute(each, *given)
        for sentence, each in forms.items()
    }


def record(function, versions, caught_by):
    """Record whole versions, each `version(right, *arguments)` under its sentence."""
    mistakes(function, versions, caught_by)(lambda version, *given: version(*given))


COST_DIVISORS = rescaled(
    {
        "a cost divided by n − 1": lambda n, p: (n / (n - 1),) * 2,
        "a cost divided by the number of columns, not of rows": lambda n, p: (n / p,) * 2,
        "a cost divided by n twice": lambda n, p: (1 / n,) * 2,
        "a cost whose penalty is divided by n and whose loss is not": lambda n, p: (n, 1),
    }
)
COST_PENALTIES = rescaled(
    {"a cost with the penalty subtracted": lambda n, p: (1, -1)}
) | repenalised(
    {
        "a penalty on the norm of w[1:], not its square": lambda w, a: np.linalg.norm(w[1:]),
        "a penalty on the absolute weights, as in the lasso": lambda w, a: np.abs(w[1:]).sum(),
        "a penalty on the sum of the weights, unsquared": lambda w, a: w[1:].sum(),
        "a penalty on the square of the sum of the weights": lambda w, a: w[1:].sum() ** 2,
        "a penalty on the mean of the squared weights": lambda w, a: np.mean(w[1:] ** 2),
        "a penalty that exempts the last weight, not the first": lambda w, a: w[:-1] @ w[:-1],
        "a penalty that exempts the first two weights": lambda w, a: w[2:] @ w[2:],
        "a penalty on the constant alone": lambda w, a: w[0] ** 2,
        "a penalty with alpha squared": lambda w, a: a * w[1:] @ w[1:],
    }
)

BACKWARD = rescaled(
    {
        "the negative of the gradient, which points downhill": lambda n, p: (-1, -1),
        "a gradient whose loss term has the wrong sign": lambda n, p: (-1, 1),
    }
)
GRADIENT_DIVISORS = rescaled(
    {
        "a gradient divided by n − 1": lambda n, p: (n / max(n - 1, 1),) * 2,
        "a gradient divided by the number of columns, not of rows": lambda n, p: (n / p,) * 2,
        "a gradient divided by n twice": lambda n, p: (1 / n,) * 2,
    }
)
UNBALANCED = rescaled(
    {
        "a gradient whose penalty term has the wrong sign": lambda n, p: (1, -1),
        "a gradient whose loss term is not divided by n": lambda n, p: (n, 1),
        "a gradient whose loss term is half what it should be": lambda n, p: (0.5, 1),
        "a gradient whose loss term is twice what it should be": lambda n, p: (2, 1),
    }
)
GRADIENT_PENALTIES = repenalised(
    {
        "a gradient with the lasso's penalty, the sign of w": lambda w, a: np.sign(slopes(w)) / 2,
        "a gradient with the sign of w in place of w": lambda w, a: np.sign(slopes(w)),
        "a gradient that exempts the last weight, not the first": lambda w, a: np.append(w[:-1], 0),
        "a gradient that exempts the first two weights": lambda w, a: np.append([0, 0], w[2:]),
        "a gradient that penalises the constant alone": lambda w, a: w - slopes(w),
        "a gradient with the sum of w[1:] in every entry": lambda w, a: w[1:].sum(),
        "a gradient with the sum of w[1:] in place of each weight": lambda w, a: (
            slopes(w**0) * w[1:].sum()
        ),
        "a gradient with w squared in its penalty term": lambda w, a: slopes(w) ** 2,
        "a gradient whose penalty term lacks the factor w": lambda w, a: slopes(w**0),
    }
)
INCOMPLETE = {
    "a gradient with 0 for the constant": lambda g, X, y, w, a: slopes(g(X, y, w, a)),
    "a gradient taken with the constant set to 0": lambda g, X, y, w, a: g(X, y, slopes(w), a),
    "a gradient that leaves out the last row": lambda g, X, y, w, a: g(
        np.vstack([X[:-1], 0 * X[-1]]), y, w, a
    ),
}
WRONG_GRADIENTS = BACKWARD | GRADIENT_DIVISORS | UNBALANCED | GRADIENT_PENALTIES | INCOMPLETE

DERIVATIVE = "the_gradient_is_the_derivative_of_the_cost"
for name in ("cost", "logistic_cost"):
    record(name, COST_PENALTIES, "the_penalty_adds_the_squared_weights_to_the_cost")
for name in ("gradient", "logistic_gradient"):
    record(name, BACKWARD, [DERIVATIVE, "a_small_step_against_the_gradient_lowers_the_cost"])
    record(name, GRADIENT_DIVISORS, [DERIVATIVE, "the_gradients_of_batches_average_to_the_whole"])
    record(name, GRADIENT_PENALTIES, [DERIVATIVE, "the_penalty_pulls_each_weight_toward_zero"])
    record(name, INCOMPLETE, DERIVATIVE)
record("gradient", UNBALANCED, [DERIVATIVE, "the_gradient_vanishes_at_the_ridge_solution"])
record("logistic_gradient", UNBALANCED, DERIVATIVE)
for name in ("cost", "logistic_cost"):
    record(name, COST_DIVISORS, "twice_the_rows_halve_the_weight_of_the_penalty")
