"""Which functions and laws a run includes, which it requires, and which failures it expects."""

import argparse
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from .. import course
from ..course import Task
from ..declaration import declared
from ..loading.adapter import Adapter
from ..options import chosen, listed
from ..results import TIERS, Result, Status, case_id


class Scope:
    """The options of one run. They are checked by `validate`, once every law has been seen."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.course = course.load(options.course)
        self.adapter = _adapter(options.adapter)
        self.functions, self.required = listed(options.functions), listed(options.require)
        self.chapters = [name.lower().replace("-", "_") for name in listed(options.chapters)]
        self.expected = listed(options.expect_failure)
        self._marked = {
            "the course's points": [*self.course.points],
            "--points": options.points_for,
            "--visibility": options.visibility_of,
        }
        self._everything = not (options.implementation or options.course)
        self._hidden = self.adapter.hidden if self.adapter else set()
        self._tasks = [replace(task) for task in self.course.tasks]

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the tasks met so far, the course's own first."""
        return tuple(dict.fromkeys(task.name for task in self._tasks))

    def tasks(self, function: str, ours: bool) -> list[Task]:
        """The tasks in which a law judges this function. A teacher's law adds its own function."""
        chosen([function], declared(), "a law's functions")
        of_course = any(task.function.name == function for task in self.course.tasks)
        named = function in self.functions and function not in {t.name for t in self.course.tasks}
        wanted = of_course or named or self._everything or not ours
        if wanted and not any(task.function.name == function for task in self._tasks):
            self._tasks.append(Task.plain(function))
        return [
            task
            for task in self._tasks
            if wanted and task.function.name == function and task.name not in self._hidden
            if not self.functions or task.name in self.functions or named
        ]

    def includes(self, chapter: str) -> bool:
        if self.chapters:
            return chapter in self.chapters
        return chapter not in self.course.skipped_chapters

    def validate(self, chapters: Collection[str], laws: Iterable[str], judged: set[str]) -> None:
        """Refuse any name that means nothing."""
        names = dict.fromkeys([*self.names, *declared()])
        chosen(self.functions, names, "--functions")
        chosen(self.required, [*names, "all"], "--require")
        for option, marked in self._marked.items():
            chosen(marked, [*names, *TIERS], option)
        chosen(self.chapters, chapters, "--chapters")
        ids = [case_id(name, tier) for name in names for tier in TIERS]
        chosen([name.partition("[")[0] for name in self.expected], list(laws), "--expect-failure")
        suffixes = [name.partition("[")[2].removesuffix("]") for name in self.expected]
        chosen(suffixes, ids, "--expect-failure")
        if idle := [name for name in self.required if name not in {*judged, "all"}]:
            raise ValueError(f"--require: none of the chosen laws judges {idle[0]}")

    def requires(self, name: str) -> bool:
        return name in self.required or "all" in self.required

    def expects_failure(self, result: Result) -> bool:
        return result.law in self.expected or result.case in self.expected

    def surprises(self, results: Collection[Result]) -> list[str]:
        """Examples are random, so a pass where a failure was expected is a note and no error."""
        return [
            f"{name} was expected to fail, and passed on this seed."
            for name in self.expected
            if {r.status for r in results if name in (r.law, r.case)} == {Status.PASSED}
        ]


def _adapter(path: str | None) -> Adapter | None:
    try:
        return Adapter(Path(path)) if path else None
    except (OSError, ValueError) as error:
        raise ValueError(f"--adapter: {error}") from error
