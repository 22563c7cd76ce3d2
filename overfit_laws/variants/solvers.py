"""Iterative solvers for `least_squares`, `ridge`, `lasso` and `logistic`, to be stopped too soon.

Each gives the weights after every step, as an array of shape (steps, runs, p).
"""

import numpy as np

from overfit_laws.catalogue import solver
from overfit_laws.functions.descent import prices

from .weights import method_of, soft

DESCENT = "gradient descent from zeros that stops before it has converged"
SWEEPS = "coordinate descent from zeros that stops before it has converged"
# Over the largest curvature, from rates that follow the gradient's flow to barely stable ones.
RATES = np.geomspace(0.002, 1.9, 48)[:, None]
STEPS = 2000


def descend(gradient, hessian, thresholds=0.0):
    """One run for each rate. With `thresholds`, each step ends in a soft threshold."""
    rates = RATES / np.linalg.norm(hessian, 2)
    path = [np.zeros((len(rates), len(hessian)))]
    for _ in range(STEPS):
        path.append(soft(path[-1] - rates * gradient(path[-1]), rates * thresholds))
    return np.array(path)


@solver("least_squares", DESCENT)
@solver("ridge", DESCENT)
def on_squares(right, X, y, alpha=0.0):
    method = method_of(right)
    design = method.design(X)
    hessian, pull = design.T @ design + np.diag(method.prices(X, alpha)), y @ design
    return descend(lambda w: w @ hessian - pull, hessian)


@solver("lasso", DESCENT)
def proximal(right, X, y, alpha):
    hessian, pull = X.T @ X, y @ X
    return descend(lambda w: w @ hessian - pull, hessian, method_of(right).prices(X, alpha) / 2)


@solver("lasso", DESCENT)
def by_subgradient(right, X, y, alpha):
    """It crosses zero to and fro where the proximal step rests there, so its path is another.

    The larger rates are left out: their swings pass near any point beside the answer.
    """
    hessian, pull, slopes = X.T @ X, y @ X, method_of(right).prices(X, alpha) / 2
    return descend(lambda w: w @ hessian - pull + slopes * np.sign(w), 4 * hessian)


@solver("lasso", SWEEPS)
def by_coordinates(right, X, y, alpha):
    gram, pull, thresholds = X.T @ X, y @ X, method_of(right).prices(X, alpha) / 2
    path = [np.zeros(len(gram))]
    for _ in range(STEPS // len(gram)):
        w = path[-1].copy()
        for j, own in enumerate(gram.diagonal()):
            w[j] = soft(pull[j] - gram[j] @ w + own * w[j], thresholds[j]) / own
        path.append(w)
    return np.array(path)[:, None]


@solver("logistic", DESCENT)
def on_log_loss(right, X, y, alpha):
    options = right.keywords
    paid = 2 * prices(X, alpha, options["constant_penalised"], options["alpha_factor"])

    def gradient(w):
        return ((1 + np.tanh(w @ X.T / 2)) / 2 - (y > 0)) @ X + paid * w

    return descend(gradient, X.T @ X / 4 + np.diag(paid))
