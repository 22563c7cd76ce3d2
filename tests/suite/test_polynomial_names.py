"""A mistake in the course `polynomials` is named rightly, and an unknown one is never named."""

from functools import partial

import numpy as np
import pytest

from overfit_laws import course
from overfit_laws.catalogue import known_mistakes
from overfit_laws.declaration import declared
from overfit_laws.judging.naming import behaves_like
from overfit_laws.judging.replay import distance, replay, sampled
from overfit_laws.subject import Subject
from overfit_laws.variants._scores import bic

from .laws import counterexample, laws_of
from .selectors import RIGHT
from .solutions import careful, textbook

pytestmark = pytest.mark.filterwarnings("ignore")  # the versions here are wrong on purpose
NAMES = course.load("polynomials").functions
SEED = [0]


def named(name, version, laws=None, tier="mathematics"):
    """The variant named at the first law that fails, and the counterexample."""
    rng = np.random.default_rng(SEED)
    searches = (
        counterexample(law, name, tier, version, rng) for law in laws or laws_of(name, tier)
    )
    found = next(filter(None, searches))
    return behaves_like(Subject.of(name, version, tier), found, SEED), found


def sentence_for(name, version, tier="mathematics"):
    variant, _ = named(name, version, tier=tier)
    return variant and variant.sentence


def give_the_same_results(name, first, second, found):
    one, other = Subject.of(name, first), Subject.of(name, second)
    rng = np.random.default_rng(1)
    for calls in [found.calls, *([sampled(one, rng)] for _ in range(5))]:
        pairs = zip(replay(one, calls), replay(other, calls), strict=True)
        if any(distance(one, *pair) > one.function.tolerance for pair in pairs):
            return False
    return True


@pytest.mark.parametrize(
    "mistake",
    [
        pytest.param(each, marks=[pytest.mark.slow] * bool(declared()[each.function].traits))
        for each in known_mistakes()
        if each.function in NAMES and each.tier == "mathematics"
    ],
    ids=lambda mistake: f"{mistake.function}-{mistake.sentence}",
)
def test_a_catalogued_mistake_is_named(mistake):
    function = declared()[mistake.function]
    version = partial(mistake.compute, function.right)
    variant, found = named(function.name, version, mistake.caught_by)
    assert variant
    assert variant.sentence == mistake.sentence or (
        function.sample and give_the_same_results(function.name, version, variant.version, found)
    ), variant.sentence


def polyfit(change):
    return lambda x, y, degree: np.poly1d(np.polyfit(x, y, change(degree)))


@pytest.mark.parametrize(
    ("name", "version", "sentence"),
    [
        ("fit", polyfit(lambda degree: max(degree - 1, 0)), "the right fit of degree − 1"),
        ("fit", polyfit(lambda degree: degree - 1), "the right fit of degree − 1"),  # raises at 0
        (
            "fit",
            lambda x, y, d: np.poly1d(np.linalg.lstsq(np.vander(x, d), y)[0]),  # predicts 0 at 0
            "the right fit of degree − 1",
        ),
        ("mse", lambda y, p: sum((p - y) ** 2) / (2 * len(y)), "half the mean squared error"),
        (
            "mse",
            lambda y, p: float(sum((p - y) ** 2)) / (len(y) - 1),  # raises on one row
            "the sum of the squared errors over n − 1",
        ),
        (
            "folds",
            lambda n, k, rng: np.array_split(np.random.permutation(n), k),  # noqa: NPY002
            "a shuffle that does not come from the generator given",
        ),
    ],
)
def test_another_spelling_gets_the_same_name(name, version, sentence):
    assert sentence_for(name, version) == sentence


def test_raw_normal_equations_are_named_in_numerics():
    assert "normal equations on raw powers" in sentence_for("fit", textbook.fit, "numerics")


@pytest.mark.slow
@pytest.mark.parametrize("style", ["5-fold in the order given", "holdout of a fifth", "AIC"])
@pytest.mark.parametrize(
    ("spoil", "sentence"),
    [
        (lambda f, x, y, top: f(x, y, top) + 1, "one more than the best degree"),
        (lambda f, x, y, top: max(f(x, y, top) - 1, 0), "one less than the best degree"),
        (lambda f, x, y, top: max(f(x, y, top), 1), "a search that never chooses degree 0"),
        (lambda f, x, y, top: f(x, y, top - 1), "a search that stops one short of max_degree"),
        (lambda f, x, y, top: f(x, y, 8), "a search that ignores max_degree"),
    ],
)
def test_a_selectors_mistake_is_named_whatever_its_method(style, spoil, sentence):
    assert sentence_for("select_degree", partial(spoil, RIGHT[style])) == sentence


def after_fit(change):
    return lambda *task: lambda new: change(careful.fit(*task)(new), new)


def with_a_row_twice(n, k, rng):
    order = rng.permutation(n)
    return np.array_split(np.append(order[1:], order[1]), k)


def raising_at_degree_zero(x, y, degree):
    return careful.fit(x, y, degree * degree // degree)


ODD = [
    ("fit", after_fit(lambda values, new: 0.93 * values)),
    ("fit", after_fit(lambda values, new: values + 0.01 * np.sin(new))),
    ("fit", after_fit(lambda values, new: values.clip(-1.5))),
    ("fit", lambda x, y, degree: careful.fit(x, y, degree - degree % 2)),
    ("fit", lambda x, y, degree: careful.fit(x, y, degree - (degree > 1))),
    ("fit", lambda x, y, degree: careful.fit(x, y, degree + (degree == 6))),
    ("fit", lambda x, y, degree: textbook.fit_ridge(x, y, degree, 3e-7)),
    ("fit", raising_at_degree_zero),
    ("fit_surface", lambda x, y, degree: careful.fit_surface(x * [1, 1.1], y, degree)),
    ("fit_ridge", lambda x, y, degree, alpha: careful.fit_ridge(x, y, degree, 3 * alpha)),
    ("fit_ridge", lambda x, y, d, alpha: careful.fit_ridge(x, y, d, alpha * (len(y) - 1))),
    ("mse", lambda y, p: np.mean((y - p) ** 2) / 3),
    ("mse", lambda y, p: np.mean((y - p) ** 2) / 2 + 1e-3),
    ("mse", lambda y, p: np.mean(np.abs(y - p) ** 1.5)),
    ("held_out_predictions", lambda *task: careful.held_out_predictions(*task)[::-1]),
    ("loo_mse", lambda *task: careful.loo_mse(*task) * 1.07),
    ("noise_variance", lambda x, y, d: careful.noise_variance(x, y, d) * (1 + 0.5 / len(y))),
    ("folds", with_a_row_twice),
    ("folds", lambda n, k, rng: np.array_split(rng.permutation(n) + 2, k)),
    ("folds", lambda n, k, rng: np.array_split(np.arange(n) // 2, k)),
    ("folds", lambda n, k, rng: np.array_split(np.append(0, 1 + rng.permutation(n - 1)), k)[:2]),
    ("folds", lambda n, k, rng: np.array_split(np.append(0, 1 + rng.permutation(n - 1)), k)),
    ("select_degree", lambda x, y, top: top // 2),
    ("select_degree", lambda x, y, top: int(1e6 * abs(y[0])) % (top + 1)),
    ("select_degree", lambda x, y, top: min(bic(x, y, top) + 2, top)),
    ("select_degree", lambda x, y, top: bic(x, y, top) // 2 * 2),
    ("select_degree", lambda x, y, top: top - bic(x, y, top)),
    ("select_degree", lambda x, y, top: 1 / 0),
]


@pytest.mark.parametrize(("name", "version"), ODD)
def test_an_odd_mistake_is_never_named(name, version):
    assert sentence_for(name, version) is None
