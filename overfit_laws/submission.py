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

from .course import Course
from .failure import describe
from .journal import Journal
from .source import Cell, compiled, defines, read_cells
from .watch import Watch

MODULE = "checked_file"  # not "submission", which a course may have a module of its own for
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
                if optional and self.course.only_definitions:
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
                if cause:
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
        modules = [
            module
            for module in list(sys.modules.values())
            if module is self.module or self.watch.is_learners(vars(module).get("__file__") or "")
        ]
        replaced = []
        for name, right in helpers.items():
            owner, _, attribute = name.rpartition(".")
            homes = [attrgetter(owner)(self.module)] if owner and self.has(name) else []
            for home in homes if owner else modules:
                if attribute in vars(home):
                    replaced.append((home, attribute, vars(home)[attribute]))
                    setattr(home, attribute, right)
        try:
            yield
        finally:
            for home, attribute, original in replaced:
                setattr(home, attribute, original)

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
        for name, contents in self.course.stand_ins.items():
            sys.modules[name] = ModuleType(name)
            vars(sys.modules[name]).update(contents)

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
