"""Sound ways to choose a degree, in many styles."""

import numpy as np

from overfit_laws.variants._scores import (
    bic,
    by_fold,
    criterion,
    five_fold,
    holdout,
    leave_one_out,
    sizes,
    squared_errors,
    training,
    within_one_error,
)


def interleaved(x, y, top):
    test = np.argsort(x)[2::4]
    return squared_errors(x, y, top, np.setdiff1d(np.arange(len(y)), test), test).mean(axis=1)


def aicc(x, y, top):
    p = sizes(top)
    return criterion(x, y, top, 2) + 2 * p * (p + 1) / (len(y) - p - 1)


def mallows(x, y, top):
    errors = training(x, y, top)
    return errors + 2 * sizes(top) * errors[-1] / (len(y) - top - 1)


def unexplained(x, y, top):
    """1 − R² over ten folds, which is what scikit-learn's cross_val_score ranks by default."""
    return np.mean(by_fold(x, y, top, 10) / [fold.var() for fold in np.array_split(y, 10)], axis=1)


def shuffled(k):
    def scores(x, y, top):
        return by_fold(x, y, top, k, np.random.default_rng().permutation(len(y))).mean(axis=1)

    return scores


def lowest(scores, *options):
    return lambda x, y, top: np.argmin(scores(x, y, top, *options))


def within_paired_errors(scores):
    excess = scores - scores[scores.mean(axis=1).argmin()]
    error = excess.std(axis=1, ddof=1) / np.sqrt(scores.shape[1])
    return np.argmax(excess.mean(axis=1) <= 2 * error)


def nearly_lowest(scores, share=0.0, amount=0.0):
    return np.argmax(scores <= scores.min() * (1 + share) + amount)


RIGHT = {
    "2-fold": lowest(shuffled(2)),
    "3-fold": lowest(shuffled(3)),
    "5-fold": lowest(shuffled(5)),
    "10-fold": lowest(shuffled(10)),
    "5-fold in the order given": lowest(five_fold),
    "10-fold R²": lowest(unexplained),
    "holdout of a tenth": lowest(holdout, 0.1),
    "holdout of a fifth": lowest(holdout, 0.2),
    "holdout of a half": lowest(holdout, 0.5),
    "holdout of every fourth x": lowest(interleaved),
    "leave-one-out": lambda *task: leave_one_out(*task).mean(axis=1).argmin(),
    "absolute leave-one-out": lambda *task: np.sqrt(leave_one_out(*task)).mean(axis=1).argmin(),
    "AIC": lowest(criterion, 2),
    "AICc": lowest(aicc),
    "BIC": bic,
    "Cp": lowest(mallows),
    "GCV": lambda x, y, top: np.argmin(training(x, y, top) / (len(y) - sizes(top)) ** 2),
    "one standard error, 5-fold": lambda *task: within_one_error(by_fold(*task, 5)),
    "one standard error, by row": lambda *task: within_one_error(leave_one_out(*task)),
    "two paired errors, 5-fold": lambda *task: within_paired_errors(by_fold(*task, 5)),
    "within 5% of the best": lambda *task: nearly_lowest(five_fold(*task), share=0.05),
    "ties within 1e-9 go low": lambda *task: nearly_lowest(five_fold(*task), amount=1e-9),
}
