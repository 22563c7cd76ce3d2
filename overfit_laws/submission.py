"""Running a learner's file, one top-level statement at a time, into a module."""

import ast
import builtins
import linecache
import os
import shutil
import sys
import time
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from . import imports
from .course import Course
from .definitions import is_definition, is_worth_a_note
from .failure import describe
from .journal import Journal
from .pulse import CHECKED_MODULE as MODULE
from .source import Cell, compiled, defines, read_cells
from .watch import Watch

PER_IMPORT = 6  # time limits; matplotlib's first import builds a list of fonts
TOP_LEVEL = 6  # time limits, for all the statements that are not definitions
MAX_ABANDONED = 3  # after so many hangs or crashes, as after TOP_LEVEL, only definitions are run


class Unwritten(AttributeError, NotImplementedError):
    """A name that the learner has not defined."""

    def __init__(self, missing: str) -> None:
        super().__init__(f"{missing} is not defined")
        self.missing = missing


class Submission:
    """A checked file. `wanted` are the top-level names that will be judged."""

    def __init__(
        self, path: Path, course: Course, wanted: Collection[str], journal: Journal, watch: Watch
    ) -> None:
        self.path, self.course, self.wanted = path.resolve(), course, wanted
        self.journal, self.watch = journal, watch
        self.cells = read_cells(path)
        self.module = ModuleType(MODULE)
        vars(self.module).update(__file__=str(self.path), __getattr__=_unwritten)

    def load(self, work: Path, time_limit: float) -> None:
        """Run the file in the folder `work`. A statement that fails is noted and skipped."""
        self._prepare(work)
        namespace = vars(self.module)
        functions: dict[str, Any] = {}
        abandoned, spent = 0, 0.0
        for cell in self.cells:
            for statement in cell.tree.body:
                key = (cell.label, statement.lineno, statement.col_offset)
                optional = not defines(statement, self.wanted)
                if self.course.only_definitions and not is_definition(statement):
                    continue
                if key in self.journal.endings:
                    abandoned, cause = abandoned + 1, self.journal.endings[key].cause
                elif optional and (abandoned >= MAX_ABANDONED or spent > TOP_LEVEL * time_limit):
                    cause = "the lines before it have used up the time"
                else:
                    started = time.monotonic()
                    self.journal.write("facts", {"under way": key})
                    cause = self._execute(cell, statement)
                    spent += (time.monotonic() - started) * optional
                if cause and (is_worth_a_note(statement) or not self.course.only_definitions):
                    note = f"{cell.label}, line {statement.lineno} was skipped: {cause}"
                    self.journal.write("notes", {key: note})
                functions |= {k: namespace[k] for k in self.wanted if callable(namespace.get(k))}
        namespace |= functions  # undoes lines such as `mse = mse(y, predicted)`

    def has(self, name: str) -> bool:
        """Whether the file has this function, or this `Class.method`."""
        with suppress(AttributeError):
            return callable(attrgetter(name)(self.module))
        return False

    @contextmanager
    def with_helpers(self, helpers: Mapping[str, Any]) -> Iterator[None]:
        """Put these versions in for the learner's, wherever the learner's code would find them."""
        namespaces = [getattr(value, "__globals__", {}) for value in vars(self.module).values()]
        namespaces += [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
        own = [
            namespace
            for namespace in namespaces
            if isinstance(namespace, dict) and self._is_own(namespace)
        ]
        with pytest.MonkeyPatch.context() as patch:
            for name, right in helpers.items():
                owner, _, attribute = name.rpartition(".")
                if owner and self.has(name):
                    patch.setattr(attrgetter(owner)(self.module), attribute, right)
                for namespace in (each for each in own if name in each):
                    patch.setitem(namespace, name, right)
            yield

    def _is_own(self, namespace: Mapping[str, Any]) -> bool:
        """Functions that came from a notebook's memory have globals that are no module's."""
        module = sys.modules.get(namespace.get("__name__", ""))
        detached = getattr(module, "__dict__", None) is not namespace
        return detached or self.watch.is_learners(namespace.get("__file__") or "")

    def _prepare(self, work: Path) -> None:
        work.mkdir(exist_ok=True)
        _copy_named_files(self.cells, self.path.parent, work)
        os.chdir(work)
        self.watch.folder = self.path.parent
        self.watch.labels = texts = {cell.label: cell.text for cell in self.cells}
        for label, text in texts.items():
            linecache.cache[label] = (len(text), None, text.splitlines(keepends=True), label)
        vars(builtins)["display"] = print  # a notebook has it without an import
        # The workers of joblib and multiprocessing find a function by importing its module.
        copy = work / ".modules" / f"{MODULE}.py"
        copy.parent.mkdir(exist_ok=True)
        copy.write_text("\n".join(texts.values()), "utf-8")
        sys.modules[MODULE] = self.module
        sys.path += [str(copy.parent), str(self.path.parent)]
        sys.dont_write_bytecode = True
        imports.install(self.course)

    def _execute(self, cell: Cell, statement: ast.stmt) -> str:
        """Run one statement, and return what went wrong, if anything."""
        limits = PER_IMPORT if isinstance(statement, ast.Import | ast.ImportFrom) else 1
        try:
            with self.watch.call(limits), warnings.catch_warnings():
                exec(compiled(cell, [statement]), vars(self.module))
        except BaseException as error:
            self.watch.raised(error)
            return describe(error)
        return ""


def _unwritten(name: str) -> None:
    raise Unwritten(name)


def _copy_named_files(cells: list[Cell], folder: Path, scratch: Path) -> None:
    """Copy the files beside the code that it names, so that it can read them and spoil nothing."""
    nodes = (node for cell in cells for node in ast.walk(cell.tree))
    for text in {node.value for node in nodes if isinstance(node, ast.Constant)}:
        if not isinstance(text, str) or Path(text).anchor or ".." in Path(text).parts:
            continue
        with suppress(OSError):  # most strings name no file, and some could not
            if (folder / text).is_file() and (folder / text).stat().st_size < 100_000_000:
                (scratch / text).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(folder / text, scratch / text)
