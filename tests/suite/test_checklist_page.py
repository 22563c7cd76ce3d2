"""The laws are documented well enough to be printed, and the printed page is current."""

from pathlib import Path

from overfit_laws.chapters import quoted_names
from overfit_laws.laws import law_of
from overfit_laws.results import Lesson

from .checklist_page import PAGE, chapters, page


def test_the_page_is_current():
    current = PAGE.read_text(encoding="utf-8") == page()
    assert current, "run: python -m tests.suite.checklist_page"


def test_every_law_has_a_lesson_and_every_judging_law_a_hint():
    for _, laws in chapters():
        for law in laws:
            lesson = Lesson.of(law)
            assert lesson.claim, law.__name__
            assert lesson.why, law.__name__
            assert not law_of(law) or (lesson.catches and lesson.hint), law.__name__


def test_stable_names_are_unique():
    names = [law.__name__ for _, laws in chapters() for law in laws]
    assert len(set(names)) == len(names)


def test_a_chapter_spells_out_the_functions_that_it_judges():
    for module, laws in chapters():
        judged = {name for law in filter(None, map(law_of, laws)) for name in law.functions}
        assert judged <= quoted_names(Path(module.__file__)), module.__name__


def test_every_chapter_has_its_own_place():
    places = [module.ORDER for module, _ in chapters()]
    assert len(set(places)) == len(places)
