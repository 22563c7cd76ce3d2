"""Ways to choose a degree: sound ones in many styles, and others with one mistake each."""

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


def interleaved(x, y, top):
    test = np.argsort(x)[2::4]
    return squared_errors(x, y, top, np.setdiff1d(np.arange(len(y)), test), test).mean(axis=1)


def criterion(x, y, top, penalty):
    return len(y) * np.log(training(x, y, top)) + penalty * sizes(top)


def sizes(top):
    return np.arange(1, top + 2)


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


def within_one_error(scores, which=0):
    means = scores.mean(axis=1)
    best = means.argmin()
    limit = means[best] + scores[best].std(ddof=1) / np.sqrt(scores.shape[1])
    return np.flatnonzero(means <= limit)[which]


def within_paired_errors(scores):
    excess = scores - scores[scores.mean(axis=1).argmin()]
    error = excess.std(axis=1, ddof=1) / np.sqrt(scores.shape[1])
    return np.argmax(excess.mean(axis=1) <= 2 * error)


def first(condition, otherwise):
    return np.argmax(condition) if np.any(condition) else otherwise


def nearly_lowest(scores, share=0.0, amount=0.0):
    return np.argmax(scores <= scores.min() * (1 + share) + amount)


def sorts_in_place(x, y, top):
    order = np.argsort(x)
    x[:], y[:] = x[order], y[order]
    return bic(x, y, top)


def bic_with(design):
    def select(x, y, top):
        errors = []
        for degree in range(top + 1):
            columns = design(x, degree)
            errors.append(np.mean((y - columns @ np.linalg.lstsq(columns, y)[0]) ** 2))
        return np.argmin(len(y) * np.log(errors) + np.log(len(y)) * sizes(top))

    return select


def bic(x, y, top):
    return np.argmin(criterion(x, y, top, np.log(len(y))))


cross_validated = lowest(five_fold)

RIGHT = {
    "2-fold": lowest(shuffled(2)),
    "3-fold": lowest(shuffled(3)),
    "5-fold": lowest(shuffled(5)),
    "10-fold": lowest(shuffled(10)),
    "5-fold in the order given": cross_validated,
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

# Under the law that should catch them.
WRONG = {
    "the_chosen_degree_is_within_the_range_allowed": {
        "ignores max_degree": lambda x, y, top: bic(x, y, 4),
        "searches one too far": lambda x, y, top: bic(x, y, top + 1),
        "returns the score": lambda *task: five_fold(*task).min(),
        "counts coefficients": lambda *task: bic(*task) + 1,
        "sorts its arguments": sorts_in_place,
    },
    "the_top_degree_is_chosen_when_the_data_need_it": {
        "always 0": lambda x, y, top: 0,
        "always 3": lambda x, y, top: min(3, top),
        "never the top": lambda x, y, top: bic(x, y, max(top - 1, 0)),
        "one too low": lambda *task: max(bic(*task) - 1, 0),
        "highest error": lambda *task: five_fold(*task).argmax(),
        "capped at 5": lambda x, y, top: bic(x, y, min(top, 5)),
        "sorts x without y": lambda x, y, top: bic(np.sort(x), y, top),
    },
    "degree_zero_is_chosen_for_pure_noise": {
        "never 0": lambda *task: 1 + five_fold(*task)[1:].argmin(),
        "always the top": lambda x, y, top: top,
    },
    "the_true_degree_is_a_common_choice": {
        "one too high": lambda x, y, top: min(bic(x, y, top) + 1, top),
        "scores pile up": lambda x, y, top: np.argmin(np.cumsum(five_fold(x, y, top)) / sizes(top)),
        "either end": lambda x, y, top: top if bic(x, y, top) else 0,
    },
    "a_sound_selector_seldom_picks_the_top_degree": {
        "training error": lowest(training),
        "leaking folds": lambda *task: by_fold(*task, 5, leak=True).mean(axis=1).argmin(),
        "leaking holdout": lowest(holdout, 0.5, True),
        "penalty subtracted": lowest(criterion, -2),
        "penalty too light": lowest(criterion, 0.2),
        "most complex within an error": lambda *task: within_one_error(leave_one_out(*task), -1),
    },
    "a_selector_looks_past_a_bump": {
        "stops at the first rise": lambda x, y, top: first(
            np.diff(criterion(x, y, top, 2)) > 0, top
        ),
        "stops when a holdout rises": lambda x, y, top: first(
            np.diff(holdout(x, y, top, 0.3)) > 0, top
        ),
        "stops when validation rises": lambda x, y, top: first(
            np.diff(five_fold(x, y, top)) > 0, top
        ),
    },
    "a_term_is_judged_against_the_noise": {
        "first R² above 0.99": lambda x, y, top: first(training(x, y, top) < 0.01 * y.var(), top),
        "AIC without its n": lambda x, y, top: np.argmin(
            np.log(training(x, y, top)) + 2 * sizes(top)
        ),
    },
    "the_choice_does_not_depend_on_the_units_of_y": {
        "fixed tolerance": lambda *task: nearly_lowest(five_fold(*task), amount=1e-6),
        "rounded scores": lambda *task: five_fold(*task).round(4).argmin(),
        "penalty on the raw MSE": lambda x, y, top: np.argmin(
            training(x, y, top) + 0.1 * sizes(top)
        ),
        "AIC without its logarithm": lambda x, y, top: np.argmin(
            len(y) * training(x, y, top) + 2 * sizes(top)
        ),
    },
    "the_choice_does_not_depend_on_the_units_of_x": {
        "raw powers": bic_with(lambda x, degree: np.vander(x, degree + 1)),
        "scaled, not centred": bic_with(lambda x, d: np.vander(x / np.abs(x).max(), d + 1)),
        "centred, not scaled": bic_with(lambda x, d: np.vander(x - x.mean(), d + 1)),
    },
    "a_high_degree_is_chosen_when_the_data_need_it": {
        "capped at 15": lambda x, y, top: bic(x, y, min(top, 15)),
    },
}
