"""A course: which functions are set, in which signatures, and under which conventions."""

import itertools
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.util import module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from typing import Any

from .catalogue import Convention, known_conventions
from .declaration import F, Function, declared
from .failure import describe
from .options import chosen

FOLDER = Path(__file__).with_name("courses")
DEFAULT = "polynomials"


@dataclass(frozen=True)
class Reading:
    """One way in which a task may be done. `mapping(submission, *arguments)` calls the learner."""

    mapping: Callable[..., Any]
    conventions: tuple[Convention, ...] = ()
    when: Callable[[Any], bool] | None = None  # of the submission: whether it may be read so


@dataclass(frozen=True)
class Helper:
    """A right version of the learner's `name`, to put in while its `callers` are judged."""

    name: str
    right: Any
    callers: tuple[str, ...]


@dataclass(eq=False)
class Task:
    """A declared function, as a course sets it under a name of its own."""

    name: str
    function: Function
    readings: list[Reading]
    stub: Callable[..., bool] | None = None
    owed: bool | Callable[[Any], bool] = True
    tiers: Collection[str] | None = None

    @classmethod
    def plain(cls, name: str) -> "Task":
        """The function under its declared name and signature."""
        return cls(name, declared()[name], [Reading(partial(call_by_name, name))])


@dataclass(eq=False)
class Course:
    """What a course file binds to the name `course`. docs/teaching.md describes each field."""

    functions: Sequence[str] = ()
    conventions: Sequence[str] = ()
    points: Mapping[str, float] = field(default_factory=dict)
    tiers: Collection[str] | None = None
    skipped_chapters: Collection[str] = ()
    files: Sequence[str] = ()
    forbidden: Sequence[str] = ()
    stand_ins: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    replaced: Collection[str] = ()
    only_definitions: bool = False
    stub: Callable[..., bool] | None = None
    tasks: list[Task] = field(default_factory=list, init=False)
    helpers: list[Helper] = field(default_factory=list, init=False)
    path: Path | None = field(default=None, init=False)
    module: str = field(default="", init=False)

    def __post_init__(self) -> None:
        for name in self.functions:
            self.sets(name, name)(partial(call_by_name, name))

    def sets(
        self,
        name: str,
        function: str,
        *,
        conventions: Sequence[str] = (),
        stub: Callable[..., bool] | None = None,
        owed: bool | Callable[[Any], bool] = True,
        when: Callable[[Any], bool] | None = None,
    ) -> Callable[[F], F]:
        """Judge the learner's `name` by the laws of `function`, through the decorated mapping.

        The mapping takes the learner's module and then the declared function's arguments.
        Setting the same pair again allows a second mapping, and listing two conventions for one
        option allows either. A function must keep to one such reading in all of its laws.
        `when(submission)` limits a reading to some files, such as those of one year's template.

        `stub(result, *arguments)` tells what the template's own body returns. With `owed=False`
        a file need not have the function; `owed(submission)` can decide that for each file.
        """
        (function,) = chosen([function], declared(), "the course's functions")
        judged = declared()[function]
        allowed = _by_option(self.conventions) | _by_option(conventions)
        if idle := set(_by_option(conventions)) - set(judged.options):
            raise ValueError(
                f"the convention {allowed[min(idle)][0].name} is not one of {function}"
            )
        choices = list(itertools.product(*(allowed[o] for o in judged.options if o in allowed)))

        def record(mapping: F) -> F:
            task = next((t for t in self.tasks if (t.name, t.function) == (name, judged)), None)
            if task is None:
                task = Task(name, judged, [], stub or self.stub, owed, self.tiers)
                self.tasks.append(task)
            task.readings += [Reading(mapping, each, when) for each in choices]
            return mapping

        return record

    def helper(self, name: str, *callers: str) -> Callable[[F], F]:
        """Give a right version of the learner's `name`, so that its callers do not fail for it.

        Each passes if it is right as it stands, or with its helpers put in.
        """

        def record(right: F) -> F:
            self.helpers.append(Helper(name, right, callers))
            return right

        return record

    def helpers_of(self, caller: str) -> list[dict[str, Any]]:
        """Each way to put in all of a function's helpers. One may have several right versions."""
        versions: dict[str, list[Any]] = {}
        for each in self.helpers:
            if caller in each.callers:
                versions.setdefault(each.name, []).append(each.right)
        ways = itertools.product(*versions.values()) if versions else ()
        return [dict(zip(versions, way, strict=True)) for way in ways]


def call_by_name(name: str, submission: Any, /, *arguments: Any) -> Any:
    return attrgetter(name)(submission)(*arguments)


def names() -> list[str]:
    """The courses that come with the package."""
    return sorted(path.stem.replace("_", "-") for path in FOLDER.glob("[!_]*.py"))


def load(name: str | None) -> Course:
    """One of our courses by its name, or a teacher's by its path."""
    name = name or DEFAULT
    if name.lower().endswith(".py") or (Path(name).is_file() and name not in names()):
        path = Path(name).resolve()
        if not path.is_file():
            raise ValueError(f"--course: there is no file {name}")
    else:
        (name,) = chosen([name.lower().replace("_", "-")], names(), "--course")
        path = FOLDER / f"{name.replace('-', '_')}.py"
    return _loaded(name, path, path.stat().st_mtime_ns)


@cache
def _loaded(name: str, path: Path, modified: int) -> Course:
    try:
        module = _run(path)
    except Exception as error:
        raise ValueError(f"--course: {name}: {describe(error)}") from error
    if not isinstance(course := getattr(module, "course", None), Course):
        raise ValueError(f"--course: {name} needs the line `course = Course(...)`")
    course.path, course.module = path, module.__name__
    return course


def _run(path: Path) -> Any:
    ours = path.parent == FOLDER
    spec = spec_from_file_location(f"{__package__}.courses.{path.stem if ours else '_own'}", path)
    if not (spec and spec.loader):
        raise ValueError("it is not a Python file")
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _by_option(conventions: Iterable[str]) -> dict[str, list[Convention]]:
    grouped: dict[str, list[Convention]] = {}
    for name in chosen(conventions, known_conventions(), "the course's conventions"):
        each = known_conventions()[name]
        grouped.setdefault(each.option, []).append(each)
    return grouped
