"""Who is in a folder, and one result for a learner who has several files."""

import re
import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from ..report import printable
from ..results import Result, Run, Status
from ..supervision.journal import REQUIRED

if TYPE_CHECKING:
    from ..course import Course

SUFFIXES = (".py", ".ipynb")


@dataclass(frozen=True)
class Learner:
    """A row of the marks, and the files that are checked for it."""

    name: str
    paths: Sequence[Path]


def in_class(folder: Path, course: "Course", others: Collection[Path]) -> list[Learner]:
    """Each script and notebook or, where the course names its files, each subfolder.

    `others` are the teacher's own files and folders.
    """
    entries, scripts = _entries(folder, others), _scripts(folder, others)
    if not scripts:
        raise ValueError(f"{folder} holds no .py or .ipynb file")
    homes = [entry for entry in entries if entry.is_dir() and course.files]
    learners = [alone(home, course, others) for home in homes]
    learners += [
        Learner(path.relative_to(folder).as_posix(), [path])
        for path in scripts
        if not homes or path.parent == folder
    ]
    marked = {path.relative_to(folder).parts[0] for path in scripts}
    if idle := [e.name for e in entries if e.name not in marked and e.suffix != ".csv"]:
        message = f"no script or notebook to mark in: {', '.join(idle)}"
        warnings.warn(printable(message), stacklevel=1)
    return sorted(learners, key=lambda learner: Path(learner.name))


def is_one_learner(folder: Path, course: "Course", others: Collection[Path]) -> bool:
    """Whether the course's files lie in the folder itself, and in none of its subfolders."""
    scripts = _scripts(folder, others)
    named = [path for path in scripts if any(_is_named(path, name) for name in course.files)]
    return {path.parent for path in named} == {folder}


def is_class(folder: Path, course: "Course", others: Collection[Path]) -> bool:
    """Whether several subfolders have their own copy of one of the course's files."""
    scripts = _scripts(folder, others)
    for name in course.files:
        homes = {
            path.relative_to(folder).parts[:-1][:1] for path in scripts if _is_named(path, name)
        }
        if len(homes) > 1 and () not in homes:
            return True
    return False


def alone(folder: Path, course: "Course", others: Collection[Path]) -> Learner:
    """The course's files at any depth or, if they were renamed, those that define its functions."""
    scripts = sorted(_scripts(folder, others), key=lambda path: len(path.parts))
    named = [path for name in course.files for path in scripts if _is_named(path, name)]
    paths = list(dict.fromkeys(named)) or [path for path in scripts if _defines(path, course)]
    return Learner(folder.resolve().name, paths or [folder / course.files[0]])


def merged(runs: Sequence[Run]) -> Run:
    """Each function as the first file that attempts it has it."""
    sound = [run for run in runs if not run.problem]
    if not sound or len(runs) == 1:
        return replace(runs[0], problem="\n".join(run.problem for run in runs if run.problem))
    versions: dict[str | int, list[list[Result]]] = {}
    for run in sound:
        groups: dict[str | int, list[Result]] = {}
        for result in run.results:
            groups.setdefault(result.function or result.position, []).append(result)
        for key, results in groups.items():
            versions.setdefault(key, []).append(results)
    results = [result for each in versions.values() for result in min(each, key=_rank)]
    notes = [note for run in runs for note in ([run.problem] if run.problem else run.notes)]
    return replace(
        sound[0],
        title=", ".join(run.title for run in sound),
        results=sorted(results, key=lambda result: result.position),
        notes=list(dict.fromkeys(notes)),
    )


def _rank(results: list[Result]) -> tuple[bool, bool]:
    """Attempted comes first, then owed. A teacher's plain test has to pass on one file only."""
    attempted = any(
        r.status is Status.PASSED or (r.function and r.failure and r.failure.observed != REQUIRED)
        for r in results
    )
    return not attempted, all(result.status is Status.DOES_NOT_APPLY for result in results)


def _is_named(path: Path, name: str) -> bool:
    return fnmatch(path.as_posix().lower(), f"*/{name.lower()}") or path.name == name


def _defines(path: Path, course: "Course") -> bool:
    names = "|".join(re.escape(task.name.partition(".")[0]) for task in course.tasks)
    with suppress(OSError):
        return bool(re.search(rf"(def|class) +({names})\b".encode(), path.read_bytes()))
    return False


def _scripts(folder: Path, others: Collection[Path]) -> list[Path]:
    found = []
    for path in _entries(folder, others):
        if path.is_dir():
            found += _scripts(path, others)
        elif path.suffix.lower() in SUFFIXES:
            found.append(path)
    return found


def _entries(folder: Path, others: Collection[Path]) -> list[Path]:
    """What is in a folder, but for the teacher's files and what tools leave."""
    return [
        path
        for path in sorted(folder.iterdir())
        if not path.name.startswith(".")
        and path.name not in ("__pycache__", "__MACOSX", "__init__.py")
        and path.resolve() not in others
        and not (path.is_dir() and (path.is_symlink() or (path / "pyvenv.cfg").exists()))
    ]
