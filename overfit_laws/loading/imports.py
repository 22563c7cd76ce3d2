"""What a checked file's imports find under a course.

A stand-in supplies whatever the learner's folder lacks of a module that the course hands out, or
all of one that is `replaced`. If the course runs only definitions, that holds for the learner's own
modules too.
"""

import ast
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from ..course import Course
from .definitions import is_definition

_INSTALLED = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
_OURS = ("overfit", "overfit_laws")


class Inert:
    """Takes any use and does nothing: what a stand-in has in place of a plot."""

    def __getattr__(self, name: str) -> Self:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **keywords: Any) -> Self:
        return self

    def __getitem__(self, key: Any) -> Self:
        return self

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def __iter__(self) -> Iterator[Self]:
        return iter((self, self))  # a figure and its axes


def install(course: Course) -> None:
    """Put the course's stand-ins and its rule on definitions in front of every later import."""
    for name, contents in course.stand_ins.items():
        if name in sys.modules:
            vars(sys.modules[name]).update({**contents, **vars(sys.modules[name])})
    if course.stand_ins or course.only_definitions:
        first = sys.meta_path.index(PathFinder)
        sys.meta_path.insert(first, _Finder(course))


class _Finder(MetaPathFinder, Loader):
    def __init__(self, course: Course) -> None:
        self.course = course

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        stood_in = any(_related(name, other) for other in self.course.stand_ins)
        if name.partition(".")[0] in _OURS or not (stood_in or self.course.only_definitions):
            return None
        spec = None if name in self.course.replaced else PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, SourceFileLoader) and _is_learners(spec):
            spec.loader = self
            return spec
        return ModuleSpec(name, self, is_package=True) if stood_in else None

    def exec_module(self, module: ModuleType) -> None:
        namespace = vars(module)
        if file := namespace.get("__file__"):
            self._run(file, namespace)
        else:
            namespace["__getattr__"] = Inert().__getattr__
        namespace |= {**self.course.stand_ins.get(module.__name__, {}), **namespace}

    def _run(self, file: str, namespace: dict[str, Any]) -> None:
        tree = ast.parse(decode_source(Path(file).read_bytes()), file)
        if not self.course.only_definitions:
            exec(compile(tree, file, "exec"), namespace)
            return
        for statement in filter(is_definition, tree.body):
            with suppress(Exception):  # as in the checked file, one line spoils no other
                exec(compile(ast.Module([statement], []), file, "exec"), namespace)


def _related(name: str, other: str) -> bool:
    """Whether two modules are the same, or one lies within the other."""
    return f"{name}.".startswith(f"{other}.") or other.startswith(f"{name}.")


def _is_learners(spec: ModuleSpec) -> bool:
    path = Path(spec.origin or "")
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not (installed or any(map(path.is_relative_to, _INSTALLED)))
