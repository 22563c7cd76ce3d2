"""Under any convention, right solutions pass, and the laws that still apply pin the function."""

import itertools
from contextlib import suppress
from functools import partial

import numpy as np
import pytest

from overfit_laws.catalogue import known_conventions, known_mistakes
from overfit_laws.failure import DoesNotApply

from .laws import counterexample, laws_of, under

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
PINNING = {
    "fit_ridge": ["ridge_matches_scikit_learn", "predictions_match_exact_arithmetic"],
    "mse": ["mse_is_the_mean_of_the_squared_errors"],
    "loo_mse": ["leave_one_out_equals_n_refits", "leave_one_out_follows_from_the_leverages"],
}


def named(*options):
    return [name for name, each in known_conventions().items() if each.option in options]


COURSES = [
    *(("fit_ridge", [name]) for name in named("alpha_factor", "scaling")),
    *(("fit_ridge", [name, "constant_penalised"]) for name in named("scaling")),
    ("fit_ridge", ["constant_penalised", "alpha_times_2n", "sample_standardised_powers"]),
    *((function, [name]) for function in ("mse", "loo_mse") for name in named("error")),
]
for_each_course = pytest.mark.parametrize(
    ("name", "conventions"), COURSES, ids=["-".join([name, *each]) for name, each in COURSES]
)


def first_broken(name, version, conventions, rng, laws=None, tier="mathematics", examples=0):
    for law in laws or laws_of(name, tier):
        with suppress(DoesNotApply):
            if counterexample(law, name, tier, version, rng, examples, conventions=conventions):
                return law
    return None


@pytest.mark.slow
@for_each_course
def test_the_pinning_laws_apply_and_pass_the_right_version(name, conventions, rng):
    right = under(conventions, name, None).right
    for tier in ("mathematics", "numerics"):
        for law in set(PINNING[name]) & set(laws_of(name, tier)):
            assert not counterexample(law, name, tier, right, rng, 3, conventions=conventions)


def is_harmless(subject, version):
    """Whether a convention undoes a mistake, as standardising undoes a change in the units of x."""
    if subject.name != "fit_ridge":
        return False
    x, y, degree, _ = subject.function.sample(np.random.default_rng(0))
    return all(
        np.allclose(version(x, y, degree, a)(x), subject.right(x, y, degree, a)(x), 0, 1e-6)
        for a in (0.0, 1e-6, 1.0, 1e8)
    )


@pytest.mark.slow
@for_each_course
def test_every_other_convention_and_mistake_is_caught(name, conventions, rng):
    subject = under(conventions, name, None)
    options = vars(subject.options)
    wrong = {
        each.name: partial(subject.right, **{each.option: each.value})
        for each in known_conventions().values()
        if options.get(each.option, each.value) != each.value
    }
    for mistake in known_mistakes():
        if (mistake.function, mistake.tier) == (name, "mathematics"):
            wrong[mistake.sentence] = partial(mistake.compute, subject.right)
    laws = PINNING[name] + laws_of(name)
    passed = [key for key in wrong if not first_broken(name, wrong[key], conventions, rng, laws)]
    assert [key for key in passed if not is_harmless(subject, wrong[key])] == []


def standardising(of, ddof, guarded):
    """The normal equations on standardised columns, with an epsilon against a division by zero."""

    def fit_ridge(x, y, degree, alpha):
        def standardised(values, training):
            return (values - training.mean(axis=0)) / guarded(training.std(axis=0, ddof=ddof))

        def features(new):
            powers = np.arange(1, degree + 1)
            if of == "x":
                columns = standardised(new, x)[:, None] ** powers
            else:
                columns = standardised(new[:, None] ** powers, x[:, None] ** powers)
            return np.column_stack([np.ones(len(new)), columns])

        design, penalty = features(x), alpha * np.diag([0.0] + [1.0] * degree)
        weights = np.linalg.solve(design.T @ design + penalty, design.T @ y)
        return lambda new: features(new) @ weights

    return fit_ridge


GUARDS = {
    "none": lambda deviation: deviation,
    "on the deviation": lambda deviation: deviation + 1e-5,
    "on the variance": lambda deviation: np.sqrt(deviation**2 + 1e-8),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("of", "ddof", "guard"), [*itertools.product(["powers", "x"], [0, 1], GUARDS)]
)
def test_a_fit_that_standardises_passes_with_or_without_an_epsilon(of, ddof, guard, rng):
    conventions = ["sample_" * ddof + f"standardised_{of}"]
    version = standardising(of, ddof, GUARDS[guard])
    assert first_broken("fit_ridge", version, conventions, rng, examples=3) is None
