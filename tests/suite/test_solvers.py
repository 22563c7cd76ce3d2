"""A solver that stops too soon is told so, and no other mistake is."""

from functools import partial

import numpy as np
import pytest

from overfit_laws.catalogue import variants
from overfit_laws.judging.convergence import stopped_early
from overfit_laws.subject import Subject
from overfit_laws.variants.solvers import DESCENT, SWEEPS
from overfit_laws.variants.weights import descend, soft

from .laws import counterexample, laws_of, under

pytestmark = pytest.mark.filterwarnings("ignore")  # the versions here are wrong on purpose
NAMES = ["least_squares", "ridge", "lasso", "logistic"]


def by_descent(name, rate, steps, X, y, alpha=0.0, exempt=1):
    """As a learner writes it: from zeros, on the mean loss, and the lasso by its subgradient."""
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        errors = 1 / (1 + np.exp(-X @ w)) - y if name == "logistic" else 2 * (X @ w - y)
        penalty = alpha * (np.sign(w) if name == "lasso" else 2 * w)
        w = w - rate * (X.T @ errors + penalty * (np.arange(len(w)) >= exempt)) / len(y)
    return w


def verdict(name, version, rng, conventions=()):
    """What is said of a version at the first law that it breaks. None if it breaks none."""
    searches = (
        counterexample(law, name, "mathematics", version, rng, conventions=conventions)
        for law in laws_of(name)
    )
    found = next(filter(None, searches), None)
    seed = rng.integers(2**32, size=2).tolist()
    return found and stopped_early(under(conventions, name, version), found, seed)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("rate", "steps"), [(0.01, 100), (0.001, 500), (0.037, 20)])
def test_gradient_descent_with_too_few_steps_is_named(name, rate, steps, rng):
    assert verdict(name, partial(by_descent, name, rate, steps), rng) == DESCENT


@pytest.mark.parametrize("seed", [26, 60])
def test_subgradient_descent_is_named_where_it_leaves_the_proximal_path(seed):
    version = partial(by_descent, "lasso", 0.037, 20)
    assert verdict("lasso", version, np.random.default_rng(seed)) == DESCENT


def test_the_path_is_that_of_the_courses_own_objective(rng):
    version = partial(by_descent, "ridge", 0.01, 300, exempt=0)
    assert verdict("ridge", version, rng, ["constant_penalised"]) == DESCENT
    assert verdict("ridge", version, rng) == ""


def test_coordinate_descent_with_too_few_sweeps_is_named(rng):
    version = partial(descend, soft, Subject.of("lasso", None).right, sweeps=2)
    assert verdict("lasso", version, rng) == SWEEPS


@pytest.mark.parametrize("name", ["ridge", "logistic"])
@pytest.mark.parametrize("factor", [3, 30, 3000])
def test_too_strong_a_penalty_is_not_taken_for_it(name, factor, rng):
    """It shrinks the weights much as stopping early does."""
    right = Subject.of(name, None).right

    def version(X, y, alpha):
        return right(X, y, factor * alpha, constant_penalised=True)

    assert verdict(name, version, rng) == ""


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_no_variant_in_the_catalogue_is_taken_for_it(name, rng):
    subject = Subject.of(name, None)
    others = variants(subject.function, vars(subject.options), name)
    near = (each for each in others if len(each.declare) <= 2)
    assert [each.sentence for each in near if verdict(name, each.version, rng)] == []
