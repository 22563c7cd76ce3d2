"""The laws of `descent`, `classification` and `models` follow conventions, and name mistakes."""

from contextlib import suppress
from functools import partial

import numpy as np
import pytest

from overfit_laws import course, evidence
from overfit_laws.catalogue import known_conventions, known_mistakes
from overfit_laws.declaration import declared
from overfit_laws.failure import DoesNotApply
from overfit_laws.judging.naming import behaves_like
from overfit_laws.subject import Subject

from .laws import counterexample, laws_of, under

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::RuntimeWarning")]
NAMES = [f for each in ("descent", "classification", "models") for f in course.load(each).functions]
PINNING = {
    "cost": [
        "without_a_penalty_the_cost_is_the_mean_squared_error",
        "the_penalty_adds_the_squared_weights_to_the_cost",
    ],
    "logistic_cost": [
        "the_log_loss_is_minus_the_log_of_the_likelihood",
        "the_penalty_adds_the_squared_weights_to_the_cost",
    ],
    "gradient": ["the_gradient_is_the_derivative_of_the_cost"],
    "logistic_gradient": ["the_gradient_is_the_derivative_of_the_cost"],
    "gradient_descent": ["every_step_shrinks_the_error_by_the_same_matrix"],
    "sgd": ["every_stochastic_step_follows_one_row"],
    "logistic": ["no_weights_have_a_lower_logistic_cost"],
}
TOGETHER = [
    ["cost_halved", "from_zeros", "rows_in_turn", "constant_penalised"],
    ["cost_halved", "alpha_times_2n", "constant_penalised", "stops_when_settled"],
    ["cost_summed", "signed_labels", "alpha_halved", "constant_penalised"],
]


def courses(name):
    """Each convention that changes the function, and a few that courses declare together."""
    options, known = declared()[name].options, known_conventions()
    changing = [key for key, c in known.items() if options.get(c.option, c.value) != c.value]
    return [[key] for key in changing] + [[k for k in keys if k in changing] for keys in TOGETHER]


for_each_course = pytest.mark.parametrize(
    ("name", "conventions"),
    [pytest.param(f, each, id="-".join([f, *each])) for f in PINNING for each in courses(f)],
)


def first_counterexample(name, version, rng, conventions=(), tier="mathematics"):
    for law in laws_of(name, tier):
        with suppress(DoesNotApply):
            if found := counterexample(law, name, tier, version, rng, conventions=conventions):
                return found
    return None


def differs(name, first, second):
    ours, theirs = (f(*declared()[name].sample(np.random.default_rng(0))) for f in (first, second))
    return np.shape(ours) != np.shape(theirs) or not np.allclose(ours, theirs, atol=1e-4)


@for_each_course
def test_the_pinning_laws_apply_under_a_convention(name, conventions, rng):
    right = under(conventions, name, None).right
    for law in PINNING[name]:
        assert not counterexample(law, name, "mathematics", right, rng, 3, conventions=conventions)


@for_each_course
def test_mistakes_are_still_caught_under_a_convention(name, conventions, rng):
    right = under(conventions, name, None).right
    own = [m for m in known_mistakes() if (m.function, m.tier) == (name, "mathematics")]
    wrong = {m.sentence: partial(m.compute, right) for m in own}
    passed = [
        sentence
        for sentence, version in wrong.items()
        if differs(name, version, right)  # with no penalty, a slip in the penalty is none
        and not first_counterexample(name, version, rng, conventions)
    ]
    assert passed == []


@pytest.mark.parametrize("name", NAMES)
def test_each_mistake_is_named_as_itself(name, rng):
    misnamed = {}
    for each in (m for m in known_mistakes() if m.function == name):
        version = partial(each.compute, declared()[name].right)
        found = first_counterexample(name, version, rng, tier=each.tier)
        with evidence.unbudgeted():
            named = behaves_like(Subject.of(name, version, each.tier), found, [rng.integers(2**32)])
        if not named or named.sentence != each.sentence:
            misnamed[each.sentence] = named and named.sentence
    assert misnamed == {}
