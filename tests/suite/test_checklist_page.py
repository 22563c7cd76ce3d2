"""The laws are documented well enough to be printed, and the printed page is current."""

from overfit.checking.results import Lesson, judged

from ..support.chapters import CHAPTERS, ROOT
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
            assert not judged(law) or (lesson.catches and lesson.hint), law.__name__


def test_stable_names_are_unique():
    names = [law.__name__ for _, laws in chapters() for law in laws]
    assert len(set(names)) == len(names)


def test_every_listed_chapter_exists():
    assert [name for name in CHAPTERS if not (ROOT / name).is_file()] == []
