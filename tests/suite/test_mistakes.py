"""The catalogue tests the laws: each mistake is caught, and each law catches a mistake.

An exact law is run on its anchors alone, so no catch here is luck.
"""

from functools import partial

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


@pytest.mark.parametrize(
    ("function", "convention"),
    [
        pytest.param(function, convention, id=f"{name}-{convention.name}")
        for name, function in OURS.items()
        for convention in known_conventions().values()
        if function.options.get(convention.option, convention.value) != convention.value
        if convention.option != "accuracy"  # which widens a tolerance, and changes no result
    ],
)
def test_a_convention_that_is_not_declared_is_caught(function, convention, rng):
    """Or, where it only narrows what is allowed, the default is caught once it is declared."""
    name, setting = function.name, {convention.option: convention.value}
    assert any(
        counterexample(law, name, "mathematics", version, rng, conventions=conventions)
        for version, conventions in [
            (partial(function.right, **setting), []),
            (function.right, [convention.name]),
        ]
        for law in laws_of(name)
    )


def test_every_law_catches_some_mistake():
    assert set(LAWS) - {law for mistake in MISTAKES for law in mistake.caught_by} == set()


def test_no_two_mistakes_in_a_function_share_a_sentence():
    keys = [(mistake.function, mistake.sentence) for mistake in MISTAKES]
    assert sorted(keys) == sorted(set(keys))
