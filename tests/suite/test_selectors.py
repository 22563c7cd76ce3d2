"""No sound way of choosing a degree is rejected, and each mistake is caught by its law."""

import pytest

from overfit_laws import evidence
from overfit_laws.failure import LawFailed
from overfit_laws.subject import Subject

from ..statistics import test_selection as chapter
from .selectors import RIGHT, WRONG

LAWS = {
    name.removeprefix("test_"): law for name, law in vars(chapter).items() if name[:5] == "test_"
}


@pytest.mark.parametrize("style", RIGHT)
def test_a_sound_selector_passes_every_law(style, rng):
    for law in LAWS.values():
        law(Subject("select_degree", "numerics", RIGHT[style]), rng)


@pytest.mark.parametrize(("law", "mistake"), [(law, m) for law in WRONG for m in WRONG[law]])
def test_a_mistake_is_caught_by_its_law(law, mistake, rng, monkeypatch):
    monkeypatch.setattr(evidence, "budget", evidence.Budget())  # these alarms are not false
    with pytest.raises(LawFailed) as caught:
        LAWS[law](Subject("select_degree", "numerics", WRONG[law][mistake]), rng)
    assert not caught.value.failure.what.startswith("calling"), "the selector itself crashed"


def test_every_law_has_a_mistake_to_catch():
    assert set(WRONG) == set(LAWS)


def test_the_example_shown_is_a_sample_that_the_selector_got_wrong(rng, capsys):
    law = "a_sound_selector_seldom_picks_the_top_degree"
    selector = WRONG[law]["penalty too light"]
    with pytest.raises(LawFailed) as caught:
        LAWS[law](Subject("select_degree", "mathematics", selector), rng)
    exec(caught.value.failure.code, {"select_degree": selector})
    assert capsys.readouterr().out == "5\n"
