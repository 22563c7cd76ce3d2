"""The catalogue tests the laws: each mistake is caught, and each law catches a mistake.

An exact law is run on its anchors alone, so no catch here is luck.
"""

from functools import partial
from itertools import groupby

import pytest

from overfit_laws.catalogue import known_conventions, known_mistakes
from overfit_laws.declaration import declared

from .laws import LAWS, counterexample, laws_of

pytestmark = pytest.mark.filterwarnings("ignore")  # the versions here are wrong on purpose
OURS = {name: function for name, function in declared().items() if laws_of(name)}
MISTAKES = [mistake for mistake in known_mistakes() if mistake.function in OURS]


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda m: f"{m.function}-{m.sentence}")
def test_a_mistake_is_caught_by_its_laws(mistake, rng):
    version = partial(mistake.compute, OURS[mistake.function].right)
    assert mistake.caught_by
    for law in mistake.caught_by:
        assert law in laws_of(mistake.function, mistake.tier)
        assert counterexample(law, mistake.function, mistake.tier, version, rng), law


DEPARTURES = [
    (function, convention)
    for function in OURS.values()
    for convention in known_conventions().values()
    if function.options.get(convention.option, convention.value) != convention.value
    if convention.option != "accuracy"  # which widens a tolerance, and changes no result
]


def catches(law, function, convention, rng):
    version = partial(function.right, **{convention.option: convention.value})
    name = function.name
    return law in laws_of(name) and counterexample(law, name, "mathematics", version, rng)


@pytest.mark.parametrize(("function", "convention"), DEPARTURES, ids=lambda each: each.name)
def test_a_convention_that_is_not_declared_is_caught(function, convention, rng):
    """Or, where it only narrows what is allowed, the default is caught once it is declared."""
    name, declares = function.name, [convention.name]
    assert any(catches(law, function, convention, rng) for law in laws_of(name)) or any(
        counterexample(law, name, "mathematics", function.right, rng, conventions=declares)
        for law in laws_of(name)
    )


def test_every_law_catches_some_mistake(rng):
    """A convention that is not declared is a mistake too."""
    idle = set(LAWS) - {law for mistake in MISTAKES for law in mistake.caught_by}
    credited = {law for law in idle if any(catches(law, *each, rng) for each in DEPARTURES)}
    assert idle == credited


def test_a_sentence_is_shared_only_by_spellings_of_one_mistake():
    """Those stand together, or else two different mistakes have been given the same words."""
    for name in OURS:
        own = [mistake for mistake in MISTAKES if mistake.function == name]
        exact = [each.sentence for each in own if each.tier == "mathematics"]
        runs = [sentence for sentence, _ in groupby(exact)]
        assert sorted(runs) == sorted(set(runs))
