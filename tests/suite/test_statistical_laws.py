"""The laws of expectation catch mistakes, pass right answers, and stay inside their tier."""

import random

import numpy as np
import pytest

from overfit_laws import evidence
from overfit_laws.failure import LawFailed
from overfit_laws.problems.designs import Setting
from overfit_laws.problems.expectations import solve
from overfit_laws.problems.polynomials import monomials
from overfit_laws.subject import Subject

from .. import statistics
from .laws import collect
from .solutions import textbook

LAWS = {
    name: (law, [function for function, _ in cases])
    for name, (law, cases) in collect(statistics).items()
    if cases[0][0] != "select_degree"  # those have test_selectors.py
}


def run(law, name, function, rng):
    LAWS[law][0](Subject(name, "mathematics", function), rng)


def swapped(n, rng, partner):
    order = np.arange(n)
    for row in range(n - 1, 0, -1):
        other = partner(row, rng)
        order[[row, other]] = order[[other, row]]
    return order


def scikit_learn_folds(n, k, rng):
    from sklearn.model_selection import KFold

    splitter = KFold(k, shuffle=True, random_state=int(rng.integers(2**31)))
    return [test for _, test in splitter.split(np.arange(n))]


def by_label(labels, k):
    return [np.flatnonzero(labels == fold) for fold in range(k)]


def by_python(n, k, rng):
    order = random.Random(int(rng.integers(2**62))).sample(range(n), n)
    return [order[fold::k] for fold in range(k)]


RIGHT_FOLDS = {
    "shuffled labels": lambda n, k, rng: by_label(rng.permutation(np.arange(n) % k), k),
    "ranks of random keys": lambda n, k, rng: by_label(rng.random(n).argsort() * k // n, k),
    "sorted by first row": lambda *task: sorted(map(np.sort, textbook.folds(*task)), key=min),
    "Fisher-Yates": lambda n, k, rng: np.array_split(
        swapped(n, rng, lambda row, rng: rng.integers(row + 1)), k
    ),
    "seeding Python's generator": by_python,
    "scikit-learn": scikit_learn_folds,
}


def cut(order):
    return lambda n, k, rng: np.array_split(order(n, rng), k)


def within_blocks(n, k, rng):
    labels = np.concatenate([rng.permutation(k) for _ in range(0, n, k)])
    return by_label(labels[:n], k)


def leftovers_last(n, k, rng):
    even = n - n % k
    order = np.concatenate([rng.permutation(even), np.arange(even, n)])
    return [order[fold::k] for fold in range(k)]


def lightly(n, rng):
    return np.argsort(np.arange(n) + 3 * rng.standard_normal(n))


def damped(x, y, degree):
    predict = textbook.fit(x, y, degree)
    return lambda new: 0.9 * predict(new)


def without_constant(x, y, degree):
    """As many coefficients as it should have, on the powers 1 to degree + 1."""
    coef = np.linalg.lstsq(monomials(x, degree + 1)[:, 1:], y)[0]
    return lambda new: monomials(new, degree + 1)[:, 1:] @ coef


def without_cross_terms(points, y, degree):
    def terms(at):
        return np.hstack([monomials(axis, degree) for axis in at.T])

    coef = np.linalg.lstsq(terms(points), y)[0]
    return lambda new: terms(new) @ coef


def without_worst_row(x, y, degree):
    worst = np.argmax(np.abs(y - textbook.fit(x, y, degree)(x)))
    return textbook.fit(np.delete(x, worst), np.delete(y, worst), degree)


def without_repeats(x, y, degree):
    distinct, rows = np.unique(x, return_index=True)
    return textbook.fit(distinct, y[rows], degree)


def clipping(x, y, degree):
    predict = textbook.fit(x, y, degree)
    return lambda new: predict(np.clip(new, -0.8, 0.8))


def penalising_the_constant(x, y, degree, alpha):
    design = monomials(x, degree)
    coef = np.linalg.solve(design.T @ design + alpha * np.eye(degree + 1), design.T @ y)
    return lambda new: monomials(new, degree) @ coef


def rss(x, y, degree):
    return np.sum((y - textbook.fit(x, y, degree)(x)) ** 2)


def at_degree(change):
    return lambda x, y, degree: textbook.fit(x, y, change(degree))


def at_alpha(change):
    return lambda x, y, degree, alpha: textbook.fit_ridge(x, y, degree, change(alpha))


# law: {mistake: (function's name, function)}
WRONG = {
    "the_gap_is_twice_the_noise_variance_times_p_over_n": {
        "one degree too high": ("fit", at_degree(lambda degree: degree + 1)),
        "10% too small": ("fit", damped),
        "a surface one degree too low": (
            "fit_surface",
            lambda points, y, degree: textbook.fit_surface(points, y, degree - 1),
        ),
    },
    "the_gap_does_not_depend_on_the_shape_of_the_noise": {
        "drops an outlier": ("fit", without_worst_row),
    },
    "under_ridge_the_trace_of_the_hat_matrix_replaces_p": {
        "penalises the constant": ("fit_ridge", penalising_the_constant),
        "half the penalty": ("fit_ridge", at_alpha(lambda alpha: alpha / 2)),
    },
    "the_variance_estimate_is_unbiased_at_the_right_degree": {
        "over n": ("noise_variance", lambda x, y, d: rss(x, y, d) / len(y)),
        "over n - degree": ("noise_variance", lambda x, y, d: rss(x, y, d) / (len(y) - d)),
        "a root": ("noise_variance", lambda *task: textbook.noise_variance(*task) ** 0.5),
    },
    "the_variance_estimate_is_too_high_when_the_degree_is_too_low": {
        "always a cubic": ("noise_variance", lambda x, y, d: textbook.noise_variance(x, y, 3)),
    },
    "the_best_degree_beats_both_extremes": {
        "capped at 5": ("fit", at_degree(lambda degree: min(degree, 5))),
    },
    "the_curve_of_test_error_has_bumps": {
        "one degree too high": ("fit", at_degree(lambda degree: degree + 1)),
    },
    "test_error_is_never_below_the_approximation_floor": {
        "one degree too high": ("fit", at_degree(lambda degree: degree + 1)),
    },
    "with_more_rows_both_errors_close_in_on_the_noise": {
        "drops repeated inputs": ("fit", without_repeats),
        "no constant": ("fit", without_constant),
    },
    "more_rows_do_not_cure_a_degree_that_is_too_low": {
        "at least a cubic": ("fit", at_degree(lambda degree: max(degree, 3))),
    },
    "an_untouched_test_set_is_unbiased": {
        "a half": ("mse", lambda *pair: textbook.mse(*pair) / 2),
        "a root": ("mse", lambda *pair: textbook.mse(*pair) ** 0.5),
    },
    "cross_validation_has_no_optimism": {
        "leaks": ("held_out_predictions", lambda x, y, d, folds: textbook.fit(x, y, d)(x)),
        "in the order of the folds": (
            "held_out_predictions",
            lambda *task: textbook.held_out_predictions(*task)[np.concatenate(task[3])],
        ),
    },
    "leave_one_out_error_is_honest_about_one_row_fewer": {
        "training error": ("loo_mse", lambda x, y, d: rss(x, y, d) / len(y)),
        "mean leverage": ("loo_mse", lambda x, y, d: rss(x, y, d) * len(y) / (len(y) - d - 1) ** 2),
    },
    "folds_are_drawn_from_the_generator_given": {
        "unshuffled": ("folds", cut(lambda n, rng: np.arange(n))),
        "a fixed seed": ("folds", cut(lambda n, rng: np.random.default_rng(0).permutation(n))),
        "its own generator": ("folds", cut(lambda n, rng: np.random.default_rng().permutation(n))),
        "shuffled after the cut": (
            "folds",
            lambda n, k, rng: [rng.permutation(fold) for fold in np.array_split(np.arange(n), k)],
        ),
    },
    "every_split_into_folds_can_occur": {
        "rotated": ("folds", cut(lambda n, rng: np.roll(np.arange(n), rng.integers(n)))),
        "no row stays put": (
            "folds",
            cut(lambda n, rng: swapped(n, rng, lambda row, rng: rng.integers(row))),
        ),
        "within blocks": ("folds", within_blocks),
        "leftovers last": ("folds", leftovers_last),
    },
    "folds_are_shuffled_uniformly": {
        "lightly shuffled": ("folds", cut(lightly)),
        "twenty seeds": (
            "folds",
            cut(lambda n, rng: np.random.default_rng(rng.integers(20)).permutation(n)),
        ),
    },
    "at_high_degree_the_border_errs_more_than_the_interior": {
        "clips": ("fit", clipping),
        "no cross terms": ("fit_surface", without_cross_terms),
    },
    "more_capacity_widens_the_gap_of_an_overfit_model": {
        "capped at 7": ("fit", at_degree(lambda degree: min(degree, 7))),
    },
    "a_penalty_raises_the_errors_of_an_underfit_model": {
        "ignores alpha": ("fit_ridge", at_alpha(lambda alpha: 0.0)),
    },
}


@pytest.mark.parametrize(("law", "mistake"), [(law, m) for law in WRONG for m in WRONG[law]])
def test_a_mistake_is_caught_by_its_law(law, mistake, rng, monkeypatch):
    monkeypatch.setattr(evidence, "budget", evidence.Budget())  # these alarms are not false
    with pytest.raises(LawFailed) as caught:
        run(law, *WRONG[law][mistake], rng)
    assert not caught.value.failure.what.startswith("calling"), "the function itself crashed"


@pytest.mark.parametrize("style", RIGHT_FOLDS)
def test_any_fair_shuffle_passes(style, rng):
    for law, (_, names) in LAWS.items():
        if "folds" in names:
            run(law, "folds", RIGHT_FOLDS[style], rng)


def assert_in_mathematics_tier(x, degree, at):
    assert np.linalg.cond(monomials(x, degree)) <= 1e4
    assert np.diag(solve(Setting(x, None, 1.0, degree)).hat).max() <= 0.99
    low, high = x.min(axis=0), x.max(axis=0)
    assert np.all(np.abs(at - (low + high) / 2) <= high - low)


@pytest.mark.parametrize("name", ["fit", "fit_surface", "fit_ridge"])
def test_every_fit_asked_for_is_in_the_mathematics_tier(name, rng):
    asked = {}

    def spy(x, y, degree, *alpha):
        predict = getattr(textbook, name)(x, y, degree, *alpha)

        def recording(at):
            asked[x.tobytes(), degree, at.tobytes()] = x, degree, at
            return predict(at)

        return recording

    for law, (_, names) in LAWS.items():
        if name in names:
            run(law, name, spy, rng)
    assert asked
    for request in asked.values():
        assert_in_mathematics_tier(*request)


def test_the_example_of_a_wrong_gap_can_be_pasted_and_run(rng, capsys):
    with pytest.raises(LawFailed) as caught:
        run("the_gap_is_twice_the_noise_variance_times_p_over_n", "fit", damped, rng)
    exec(caught.value.failure.code, {"fit": damped})
    assert "gap" in capsys.readouterr().out
