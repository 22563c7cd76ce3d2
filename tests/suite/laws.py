"""Running laws in this process, on any version of a function."""

import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from overfit_laws import chapters, course, evidence
from overfit_laws.catalogue import known_conventions
from overfit_laws.failure import LawFailed
from overfit_laws.laws import Effort, law_of
from overfit_laws.subject import Subject

TESTS = Path(__file__).parents[1]
CHAPTERS = sorted(
    (
        import_module(f"..{folder.name}.{path.stem}", __package__)
        for folder in (TESTS / each.name for each in chapters.FOLDERS)
        for path in sorted(folder.glob("test_*.py"))
    ),
    key=chapters.order,
)
COURSES = [sys.modules[course.load(name).module] for name in course.names()]
LAWS = {
    name.removeprefix("test_"): law
    for module in CHAPTERS + COURSES
    for name, test in vars(module).items()
    if (law := law_of(test))
}


def laws_of(name, tier="mathematics"):
    """The names of the laws that judge one function in one tier."""
    return [key for key, law in LAWS.items() if name in law.functions and tier in law.tiers]


def under(conventions, name, version, tier="mathematics"):
    """A version of a function, in a course that declares these conventions."""
    subject = Subject.of(name, version, tier)
    declared = tuple(known_conventions()[each] for each in conventions)
    return replace(subject, reading=replace(subject.reading, conventions=declared))


def counterexample(law, name, tier, version, rng, examples=0, shrink=False, conventions=()):
    """What a law finds on its anchors, and on so many drawn examples."""
    effort = Effort(rng.integers(2**32, size=2).tolist(), examples, shrink)
    with evidence.unbudgeted():  # the budget is that of one run on one implementation
        return LAWS[law].search(under(conventions, name, version, tier), effort)


def assert_holds(law, name, tier, version, rng, examples=0):
    if found := counterexample(law, name, tier, version, rng, examples):
        raise AssertionError(f"{law}[{name}, {tier}]") from LawFailed(found.failure)
