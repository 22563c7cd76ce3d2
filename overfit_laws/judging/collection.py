"""The pytest hooks that find the laws, pair each with its tasks, and put them in teaching order."""

import re
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from ..chapters import FOLDERS, chapter_name, is_chapter, order, quoted_names
from ..course import Task
from ..laws import Law, law_of
from ..options import chosen
from ..results import TIERS, Lesson, Result, Status, case_id
from .judge import Case, seed_for
from .scope import Scope

NUMERICS_HINT = (
    "Formulas that are right on paper can lose their digits in a computer. Look at the type and "
    "the size of the inputs in the example. Do their powers and squares fit that type?"
)


@contextmanager
def usage_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise pytest.UsageError(str(error)) from error


class Collection:
    """Plans a result for each law, demonstration and teacher's test, by pytest's node id."""

    def __init__(self, config: pytest.Config) -> None:
        self.options = config.option
        self.checking = bool(self.options.implementation)
        with usage_errors():
            self.scope = Scope(self.options)
        self.planned: dict[str, Result] = {}
        self.cases: dict[str, Case] = {}
        self._chapters: dict[str, None] = {}
        self._laws: set[str] = set()
        self._without_laws: set[Path] = set()  # of the files that follow the checked one
        if self.checking:
            given = config.args if config.args_source is config.ArgsSource.ARGS else []
            self._without_laws = {Path(word).resolve() for word in given if Path(word).is_file()}
            ours = [] if given and self.options.only_these_laws else [*FOLDERS]
            config.args = [*map(str, ours), str(self.scope.course.path), *given]

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """A learner need not wait for the import of chapters that would print nothing."""
        scope, path = self.scope, collection_path
        names_laws = self.options.all or scope.chapters or scope.expected
        if not self.checking or names_laws or path.suffix != ".py" or not is_chapter(path):
            return None
        wanted = {*scope.functions, *(task.function.name for task in scope.course.tasks)}
        return True if wanted.isdisjoint(quoted_names(path)) else None

    def pytest_pycollect_makemodule(self, module_path: Path, parent: Any) -> pytest.Module | None:
        """The course file has been run already."""
        if module_path.resolve() != self.scope.course.path:
            return None
        module = pytest.Module.from_parent(parent, path=module_path)
        module.obj = sys.modules[self.scope.course.module]
        return module

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str, obj: object) -> list[Any] | None:
        if not (name.startswith("test") and callable(obj)):
            return None
        self._without_laws.discard(collector.path.resolve())
        law, ours = law_of(obj), is_chapter(collector.path)
        if not (law or ours or self.checking):
            return None
        self._chapters[chapter_name(collector.path)] = None
        self._laws.add(name.removeprefix("test_"))
        if law:
            wanted = bool(self._pairs(law, ours))
        else:
            wanted = not (ours and (self.scope.functions or self.options.course))
        return None if wanted and self.scope.includes(chapter_name(collector.path)) else []

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if law := law_of(metafunc.function):
            cases = [
                pytest.param(
                    (task, tier),
                    id=case_id(task.name, tier),
                    marks=[pytest.mark.numerics] * (tier == "numerics"),
                )
                for task, tier in self._pairs(law, is_chapter(metafunc.definition.path))
            ]
            metafunc.parametrize("judge", cases, indirect=True)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[Any]
    ) -> Generator[None, None, None]:
        if self.checking and not session.testsfailed:
            self._validate_words(items)
        listed = {item: None for item in items if self._is_listed(item)}
        laws = sorted(listed, key=lambda item: (order(item.module), item.path))
        planned = {item.nodeid: self._plan(position, item) for position, item in enumerate(laws)}
        with usage_errors():
            self.scope.validate(self._chapters, self._laws, {r.function for r in planned.values()})
        items[:] = laws + [item for item in items if item not in listed]
        yield  # -k and -m choose here
        self.planned = {item.nodeid: planned[item.nodeid] for item in items if item in listed}
        self.cases = {key: case for key, case in self.cases.items() if key in self.planned}
        if self.checking:
            items[:] = sorted(filter(self._is_run, items), key=self._turn)

    def _validate_words(self, items: list[pytest.Item]) -> None:
        """pytest would pass over a file with no tests, and a misspelt marker, in silence."""
        for path in sorted(self._without_laws):
            raise pytest.UsageError(
                f"{path.name} holds no laws; to check several files, name their folder"
            )
        markers = {"numerics", *(mark.name for item in items for mark in item.iter_markers())}
        words = set(re.findall(r"\w+", self.options.markexpr)) - {"not", "and", "or"}
        with usage_errors():
            chosen(sorted(words), sorted(markers - {"parametrize"}), "-m")

    def _pairs(self, law: Law, ours: bool) -> list[tuple[Task, str]]:
        with usage_errors():
            tasks = [task for name in law.functions for task in self.scope.tasks(name, ours)]
        return [(t, tier) for tier in law.tiers for t in tasks if tier in (t.tiers or TIERS)]

    def _is_listed(self, item: Any) -> bool:
        function = getattr(item, "function", None)
        return bool(function and (law_of(function) or self.checking or is_chapter(item.path)))

    def _is_run(self, item: pytest.Item) -> bool:
        planned = self.planned.get(item.nodeid)
        return not planned or planned.status is not Status.DEMONSTRATION

    def _turn(self, item: pytest.Item) -> tuple[int, int]:
        """One function after another, so that a run which is cut short has whole marks."""
        case, names = self.cases.get(item.nodeid), self.scope.names
        return (TIERS.index(case.tier), names.index(case.task.name)) if case else (len(TIERS), 0)

    def _plan(self, position: int, item: Any) -> Result:
        name, lesson = item.originalname.removeprefix("test_"), Lesson.of(item.function)
        chapter = Lesson.of(item.module).claim.rstrip(".") or item.path.name
        claim = lesson.claim or item.originalname
        result = Result(position, chapter, name, claim, lesson.hint, "", TIERS[0])
        if not (law := law_of(item.function)):
            shown = self.checking and is_chapter(item.path)
            return replace(result, status=Status.DEMONSTRATION) if shown else result
        task, tier = item.callspec.params["judge"]
        seed = seed_for(self.options.hypothesis_seed, item.name)
        self.cases[item.nodeid] = Case(law, task, tier, seed)
        # A law of both tiers hints at its mathematics, which a numerics failure is past.
        hint = NUMERICS_HINT if tier != law.tiers[0] else lesson.hint
        return replace(result, function=task.name, tier=tier, hint=hint)
