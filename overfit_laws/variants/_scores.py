"""The scores by which a degree can be chosen, for every degree up to `top` at once."""

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from overfit_laws.problems.polynomials import mapped


def squared_errors(x, y, top, train, test):
    """[degree, test row], for fits to the training rows."""
    design = chebvander(mapped(x), top)
    q, r = np.linalg.qr(design[train])
    terms = np.linalg.solve(r.T, design[test].T) * (q.T @ y[train])[:, None]
    return (np.cumsum(terms, axis=0) - y[test]) ** 2


def training(x, y, top):
    return squared_errors(x, y, top, slice(None), slice(None)).mean(axis=1)


def by_fold(x, y, top, k, order=None, leak=False):
    """[degree, fold]"""
    order = np.arange(len(y)) if order is None else order
    scores = [
        squared_errors(x, y, top, order if leak else np.setdiff1d(order, fold), fold).mean(axis=1)
        for fold in np.array_split(order, min(k, len(y)))
    ]
    return np.column_stack(scores)


def five_fold(x, y, top):
    return by_fold(x, y, top, 5).mean(axis=1)


def leave_one_out(x, y, top):
    """[degree, row]"""
    q = np.linalg.qr(chebvander(mapped(x), top))[0].T
    fitted, leverage = np.cumsum(q * (q @ y)[:, None], axis=0), np.cumsum(q**2, axis=0)
    return ((y - fitted) / (1 - leverage)) ** 2


def holdout(x, y, top, share, leak=False):
    cut = len(y) - max(1, round(share * len(y)))
    return squared_errors(x, y, top, slice(None if leak else cut), slice(cut, None)).mean(axis=1)


def criterion(x, y, top, penalty):
    return len(y) * np.log(training(x, y, top)) + penalty * sizes(top)


def sizes(top):
    return np.arange(1, top + 2)


def within_one_error(scores, which=0):
    means = scores.mean(axis=1)
    best = means.argmin()
    limit = means[best] + scores[best].std(ddof=1) / np.sqrt(scores.shape[1])
    return np.flatnonzero(means <= limit)[which]


def bic(x, y, top):
    return np.argmin(criterion(x, y, top, np.log(len(y))))
