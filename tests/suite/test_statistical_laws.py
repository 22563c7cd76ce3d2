"""The laws of expectation catch mistakes, pass right answers, and stay inside their tier."""

import random
import re
from functools import partial

import numpy as np
import pytest

from overfit_laws import course
from overfit_laws.catalogue import known_mistakes
from overfit_laws.declaration import declared
from overfit_laws.judging.example import example
from overfit_laws.problems.designs import Setting
from overfit_laws.problems.expectations import solve
from overfit_laws.problems.polynomials import monomials
from overfit_laws.problems.traits import of_folds
from overfit_laws.subject import Subject

from .laws import LAWS, assert_holds, counterexample, laws_of
from .solutions import textbook

STATISTICAL = {name for name, law in LAWS.items() if ".statistics." in law.body.__module__}
CAUGHT = [
    pytest.param(mistake, law, id=f"{law}-{mistake.sentence}")
    for mistake in known_mistakes()
    for law in mistake.caught_by
    if law in STATISTICAL and mistake.function in course.load("polynomials").functions
]


def statistical_laws_of(name):
    return [law for law in laws_of(name) if law in STATISTICAL]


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


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(("mistake", "law"), CAUGHT)
def test_a_mistake_is_caught_for_its_results_and_not_for_a_crash(mistake, law, rng):
    version = partial(mistake.compute, declared()[mistake.function].right)
    found = counterexample(law, mistake.function, mistake.tier, version, rng)
    assert not found.failure.what.startswith("calling")


@pytest.mark.parametrize("style", RIGHT_FOLDS)
def test_any_fair_shuffle_passes_and_has_the_same_traits(style, rng):
    for law in statistical_laws_of("folds"):
        assert_holds(law, "folds", "mathematics", RIGHT_FOLDS[style], rng)
    traits = list(of_folds(Subject.of("folds", RIGHT_FOLDS[style]), rng))
    assert traits == list(of_folds(textbook.folds, rng))


def assert_in_mathematics_tier(x, degree, at):
    assert np.linalg.cond(monomials(x, degree)) <= 1e4
    assert np.diag(solve(Setting(x, None, 1.0, degree)).hat).max() <= 0.99 + 1e-9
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

    for law in statistical_laws_of(name):
        assert_holds(law, name, "mathematics", spy, rng, examples=10)
    assert asked
    for request in asked.values():
        assert_in_mathematics_tier(*request)


def test_the_example_of_a_wrong_gap_can_be_pasted_and_run(rng, capsys):
    def damped(x, y, degree):
        return lambda new: 0.9 * textbook.fit(x, y, degree)(new)

    law = "the_gap_is_twice_the_noise_variance_times_p_over_n"
    found = counterexample(law, "fit", "mathematics", damped, rng)
    exec(example(Subject.of("fit", damped), found), {"fit": damped})
    expected, observed = capsys.readouterr().out.split("observed")
    assert expected.startswith("expected")
    assert first_number(observed) == pytest.approx(0.9 * first_number(expected))


def first_number(text):
    return float(re.search(r"-?[\d.]+(e-\d+)?", text)[0])
