"""In `linear` and `validation`, no convention leaves a function unpinned or fails a right one."""

from functools import partial

import numpy as np
import pytest
from scipy import optimize

from overfit_laws import course
from overfit_laws.catalogue import known_conventions, known_mistakes
from overfit_laws.declaration import declared
from overfit_laws.judging.naming import behaves_like
from overfit_laws.problems.penalised import Method

from .laws import counterexample, laws_of, under
from .test_conventions import first_broken

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
PINNING = {
    "polynomial_features": "column_k_is_x_to_the_power_k",
    "surface_features": "every_monomial_up_to_the_total_degree_is_a_column",
    "standardize": "standardising_can_be_undone",
    "least_squares": "residuals_are_orthogonal_to_every_column",
    "ridge": "each_ridge_weight_balances_its_pull_against_its_price",
    "lasso": "no_weights_have_a_lower_lasso_objective",
    "split": "any_rows_can_be_the_test_set",
    "cv_error": "cross_validation_is_the_mean_error_of_one_refit_for_each_fold",
    "learning_curve": "each_point_of_a_learning_curve_is_a_fit_to_the_first_rows",
    "validation_curve": "each_point_of_a_validation_curve_is_a_fit_at_its_own_alpha",
    "select_alpha": "no_alpha_offered_has_a_lower_validation_error",
    "bias_variance": "squared_bias_and_variance_add_up_to_the_error",
}
UNSEEDED, CENTRED = (
    "a shuffle by a new, unseeded generator",
    "the right slopes, with the mean of y as the constant",
)
SORTED = {
    "the errors in the order of the sorted alphas",
    "the best position, looked up in the sorted alphas",
    "the best position among the sorted alphas, looked up in those given",
}
# What gives right results, or results within the tolerance, on all that such a course asks.
HARMLESS = {
    "no_constant_column": {"from_degree_one", "x in place of the column of ones"},
    "from_degree_one": {"from_degree_zero"},
    "alpha_over_n": {"the least-squares slopes, each moved toward 0 by alpha/2n"},
    "standardised_inside": {CENTRED},
    "standardised_inside_by_sample_deviation": {CENTRED},
    "global_state": {UNSEEDED, "shuffled"},
    "unshuffled": {
        UNSEEDED,
        "the first rows as the training set, whichever are drawn for the test",
    },
    "equal_folds": {"every_row", "the mean over rows, so that a larger fold counts for more"},
    "iterative_solver": {
        "the weights rounded to four decimals",
        "least squares with 0.001 added to the diagonal of XᵀX",
        "the best alpha by errors rounded to four decimals",
    },
    "coursera_lambdas": SORTED,
    "usc_later": SORTED,
    # At both ends of this grid, neighbours tie.
    "usc_2019": {
        *SORTED,
        *(f"the best alpha but for the {end} in the list" for end in ("first", "last")),
    },
}


def departures(options):
    """The conventions that would change one of these options."""
    return [c for c in known_conventions().values() if options.get(c.option, c.value) != c.value]


for_each_course = pytest.mark.parametrize(
    ("name", "conventions"),
    [
        pytest.param(name, [each.name], id=f"{name}-{each.name}")
        for name in PINNING
        for each in departures(declared()[name].options)
    ],
)


def test_every_function_with_an_option_is_tried():
    names = [*course.load("linear").functions, *course.load("validation").functions]
    assert {name for name in names if declared()[name].options} == set(PINNING)


@pytest.mark.slow
@for_each_course
def test_the_pinning_law_applies_and_passes_the_right_version(name, conventions, rng):
    right = under(conventions, name, None).right
    law = PINNING[name]
    assert not counterexample(law, name, "mathematics", right, rng, 3, conventions=conventions)


@pytest.mark.slow
@for_each_course
def test_every_other_convention_and_mistake_is_still_caught(name, conventions, rng):
    subject = under(conventions, name, None)
    wrong = {
        each.name: partial(subject.right, **{each.option: each.value})
        for each in departures(vars(subject.options))
        if each.option != "accuracy"
    }
    for mistake in known_mistakes():
        if (mistake.function, mistake.tier) == (name, "mathematics"):
            wrong[mistake.sentence] = partial(mistake.compute, subject.right)
    laws = [PINNING[name], *laws_of(name)]
    passed = {key for key in wrong if not first_broken(name, wrong[key], conventions, rng, laws)}
    assert passed <= HARMLESS.get(conventions[0], set())


def by_truncated_newton(method, X, y, alpha):
    def cost(w):
        residuals, pull = X @ w - y, method.prices(X, alpha) * w
        return (residuals @ residuals + pull @ w) / (2 * len(y)), (residuals @ X + pull) / len(y)

    return optimize.minimize(cost, np.zeros(X.shape[1]), jac=True, method="TNC").x


class Iterative(Method):
    ridge = by_truncated_newton


def iterative_learning_curve(X, y, X_val, y_val, alpha, sizes):
    return np.transpose([Iterative().errors(X[:m], y[:m], X_val, y_val, alpha) for m in sizes])


def iterative_validation_curve(X, y, X_val, y_val, alphas):
    return np.transpose([Iterative().errors(X, y, X_val, y_val, alpha) for alpha in alphas])


ITERATIVE = {
    "least_squares": lambda X, y: Iterative().ridge(X, y, 0.0),
    "ridge": Iterative().ridge,
    "cv_error": lambda X, y, a, folds: np.mean([Iterative().held_out(X, y, a, f) for f in folds]),
    "learning_curve": iterative_learning_curve,
    "validation_curve": iterative_validation_curve,
    "select_alpha": lambda *given: given[-1][iterative_validation_curve(*given)[1].argmin()],
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ITERATIVE)
def test_an_iterative_solver_passes_where_it_is_declared(name, rng):
    assert first_broken(name, ITERATIVE[name], ["iterative_solver"], rng, examples=3) is None


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("cv_error", "the error on the training folds"),
        ("cv_error", "columns standardised on all rows, before the folds are taken out"),
        ("learning_curve", "one fit to all rows, scored on the first rows"),
        ("learning_curve", "validation rows cut to the training rows' number"),
        ("split", "the first rows as the test set, with no shuffle"),
        ("standardize", "both scaled by the means and deviations of all rows together"),
        ("ridge", "ridge with the penalty subtracted"),
    ],
)
def test_the_subjects_own_bugs_are_named(name, sentence, rng):
    (mistake,) = (m for m in known_mistakes() if (m.function, m.sentence) == (name, sentence))
    version = partial(mistake.compute, declared()[name].right)
    found = counterexample(mistake.caught_by[0], name, "mathematics", version, rng)
    seed = rng.integers(2**32, size=2).tolist()
    assert behaves_like(under([], name, version), found, seed).sentence == sentence
