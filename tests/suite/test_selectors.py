"""No sound way of choosing a degree is rejected, or described as any mistake is."""

import numpy as np
import pytest

from overfit_laws.judging.example import example
from overfit_laws.problems.traits import AWKWARD, PLAIN, of_selector
from overfit_laws.subject import Subject
from overfit_laws.variants._scores import criterion

from .laws import assert_holds, counterexample, laws_of
from .selectors import RIGHT

NAME = "select_degree"


@pytest.mark.parametrize("style", RIGHT)
def test_a_sound_selector_passes_every_law(style, rng):
    for tier in ("mathematics", "numerics"):
        for law in laws_of(NAME, tier):
            assert_holds(law, NAME, tier, RIGHT[style], rng)


@pytest.mark.parametrize("style", RIGHT)
def test_every_sound_selector_has_the_same_traits(style, rng, monkeypatch):
    """So a mistake has the same traits too, whichever of them it is made in."""
    generator = np.random.default_rng
    # Traits are measured on fixed samples. The shuffles are fixed too, so this is no trial of luck.
    seeds = iter(range(10**6))
    monkeypatch.setattr(
        np.random, "default_rng", lambda seed=None: generator(next(seeds) if seed is None else seed)
    )
    traits = list(of_selector(Subject.of(NAME, RIGHT[style]), rng))
    assert traits == [best for best, _ in PLAIN] + [False] + [True] * len(AWKWARD)


def test_the_example_shown_is_a_sample_that_the_selector_got_wrong(rng, capsys):
    def selector(x, y, top):
        return criterion(x, y, top, 0.2).argmin()

    law = "a_sound_selector_seldom_picks_the_top_degree"
    found = counterexample(law, NAME, "mathematics", selector, rng)
    exec(example(Subject.of(NAME, selector), found), {NAME: selector})
    assert capsys.readouterr().out.splitlines()[0] == "5"
