"""Running a learner's file, one top-level statement at a time, into a module.

A statement that raises, hangs or crashes is skipped with a note. Once the top-level code has used
its time, or has been abandoned too often, only imports, definitions and constants are run.
"""

import ast
import builtins
import inspect
import linecache
import os
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from ..course import Course, load
from ..failure import describe
from ..supervision.journal import Journal
from ..supervision.pulse import CHECKED_MODULE as MODULE
from ..supervision.watch import Watch
from . import imports
from .data_files import copy_mentioned
from .definitions import is_definition, is_worth_a_note
from .shell import SETS_UP, Shell
from .source import Cell, compiled, defines, magic, read_cells

PER_IMPORT = 6  # time limits; matplotlib's first import builds a list of fonts
TOP_LEVEL = 6  # time limits, for all the statements that are not definitions
MAX_ABANDONED = 3  # after so many hangs or crashes, as after TOP_LEVEL, only definitions are run
PATIENCE = 4  # times as much of both, before constants are skipped too
_DECLARATIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_UNDER_WAY = "OVERFIT_STATEMENT"  # tells a child process how far its parent had got
_LIBRARIES = list(sys.path)  # before pytest adds the folders of the teacher's laws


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
        self.ran: list[tuple[Cell, ast.stmt]] = []  # without error, those of %run among them
        self.module = ModuleType(MODULE)
        vars(self.module).update(__file__=str(self.path), __getattr__=_unwritten)
        self._functions: dict[str, Any] = {}
        self._abandoned = 0
        self._spent = {False: 0.0, True: 0.0}  # time limits, by whether a statement looks needed
        self._is_child, self._finished = False, False
        self._last: str | None = None  # the statement at which a child stops

    def load(self, work: Path) -> None:
        """Run the file in the folder `work`. A statement that fails is noted and skipped."""
        here = copy_mentioned(self.cells, self.path.parent, work)
        os.chdir(here)
        self.watch.folders = [self.path.parent, here, work]
        # A process that joblib or multiprocessing spawns finds a function by importing its module.
        modules = work / ".modules"
        modules.mkdir(exist_ok=True)
        given = str(self.path), str(self.course.path), [*self.wanted], str(self.journal.path)
        stub = f"from {__name__} import load_in_child\nload_in_child(__file__, *{given!a})\n"
        (modules / f"{MODULE}.py").write_text(stub, "ascii")
        own = [str(modules), str(self.path.parent), ""]
        sys.path[:] = dict.fromkeys([*_LIBRARIES, *own, *sys.path])
        self._run_file(modules)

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

    def _run_file(self, modules: Path) -> None:
        namespace = vars(self.module)
        self._shell = Shell(namespace, self.path.parent, modules, self._run)
        vars(builtins).update(display=print, get_ipython=lambda: self._shell)
        sys.modules[MODULE] = self.module
        sys.dont_write_bytecode = True
        imports.install(self.course)
        self._run(self.cells, namespace)
        namespace |= self._functions  # undoes lines such as `mse = mse(y, predicted)`
        os.environ.pop(_UNDER_WAY, None)

    def _run(self, cells: list[Cell], namespace: dict[str, Any]) -> None:
        """A file that %%writefile saves is run as well if it holds a function to be judged."""
        judged = {cell.written for cell in cells if not _bound(cell).isdisjoint(self.wanted)}
        for cell in cells:
            if cell.error:
                self.journal.write("notes", {cell.label: f"A cell was skipped. {cell.error}"})
            elif not cell.written or cell.written in judged:
                self.watch.labels.add(cell.label)
                lines = cell.text.splitlines(keepends=True)
                linecache.cache[cell.label] = (len(cell.text), None, lines, cell.label)
                for statement in filter(self._may_run, cell.tree.body):
                    self._attempt(cell, statement, namespace)

    def _may_run(self, statement: ast.stmt) -> bool:
        return not self.course.only_definitions or is_definition(statement) or _sets_up(statement)

    def _attempt(self, cell: Cell, statement: ast.stmt, namespace: dict[str, Any]) -> None:
        key = (cell.label, statement.lineno, statement.col_offset)
        if self._last == ascii(key):
            self._finished = True
        if self._finished or (self._is_child and key in self.journal.notes):
            return
        declares = isinstance(statement, _DECLARATIONS)
        needed = defines(statement, self.wanted) or _sets_up(statement)
        if key in self.journal.endings:
            self._abandoned += 1
            cause = self.journal.endings[key].cause
        elif not declares and self._is_late(needed):
            cause = "the lines before it have used up the time"
        else:
            started = self.watch.limits_used()
            self.journal.write("facts", {"under way": key})
            os.environ[_UNDER_WAY] = ascii(key)
            cause = self._execute(cell, statement, namespace)
            self._spent[needed] += 0 if declares else self.watch.limits_used() - started
        if cause and (is_worth_a_note(statement) or not self.course.only_definitions):
            note = f"{cell.label}, line {statement.lineno} was skipped: {cause}"
            self.journal.write("notes", {key: note})
        own = vars(self.module)
        self._functions |= {name: own[name] for name in self.wanted if callable(own.get(name))}

    def _is_late(self, needed: bool) -> bool:
        used = max(self._abandoned / MAX_ABANDONED, self._spent[needed] / TOP_LEVEL)
        return used >= (PATIENCE if needed else 1)

    def _execute(self, cell: Cell, statement: ast.stmt, namespace: dict[str, Any]) -> str:
        """Run one statement, and return what went wrong, if anything."""
        limits = PER_IMPORT if isinstance(statement, ast.Import | ast.ImportFrom) else 1
        code = compiled(cell, [statement])
        namespace.setdefault("__builtins__", vars(builtins))
        try:
            with self.watch.call(limits):
                result = self.watch.run(eval, code, namespace)
                if code.co_flags & inspect.CO_COROUTINE:
                    self.watch.run(self._shell.loop.run_until_complete, result)
        except BaseException as error:
            self.watch.raised(error)
            return f"{describe(error)}{self.watch.in_helper(error)}"
        self.ran.append((cell, statement))
        return ""


def load_in_child(stub: str, path: str, course: str, wanted: list[str], journal: str) -> None:
    """Run the checked file again, as far as the parent process had got, and skip what it did."""
    record = Journal(Path(journal))
    record.catch_up()
    record.path = None
    again = Submission(Path(path), load(course), wanted, record, Watch())
    again._is_child, again._last = True, os.environ.get(_UNDER_WAY)
    again._run_file(Path(stub).parent)


def _unwritten(name: str) -> None:
    raise Unwritten(name)


def _sets_up(statement: ast.stmt) -> bool:
    return any(name in SETS_UP for name in magic(statement)[:1])


def _bound(cell: Cell) -> set[str]:
    """The names that a cell defines or assigns at its top level."""
    targets = (target for node in cell.tree.body for target in getattr(node, "targets", [node]))
    return {getattr(node, "name", getattr(node, "id", "")) for node in targets}
