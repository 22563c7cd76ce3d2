"""An adapter: a file that defines the declared functions in terms of the module `submission`."""

import ast
import builtins
import linecache
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..course import Task
from ..failure import describe
from .source import compiled, read_cells


class Adapter:
    """The file is run once for each thing that stands for the submission."""

    def __init__(self, path: Path) -> None:
        self.path, self.file, self.cells = path, str(path.resolve()), read_cells(path)
        self._namespaces: list[tuple[object, dict[str, Any]]] = []
        self.errors: list[str] = []

    @property
    def hidden(self) -> set[str]:
        """The names that it sets to None. They are known even if no submission can be run."""
        return {
            target.id
            for cell in self.cells
            for node in cell.tree.body
            if isinstance(node, ast.Assign) and ast.unparse(node.value) == "None"
            for target in node.targets
            if isinstance(target, ast.Name)
        }

    @property
    def names_taken(self) -> set[str]:
        """The names that it takes from the submission. Empty if only running it could tell."""
        nodes = [node for cell in self.cells for node in ast.walk(cell.tree)]
        imports = [n for n in nodes if isinstance(n, ast.alias) and n.name == "submission"]
        aliases = {alias.asname or alias.name for alias in imports}
        attributes = {n.value: n.attr for n in nodes if isinstance(n, ast.Attribute)}
        uses = [n for n in nodes if isinstance(n, ast.Name) and n.id in aliases]
        names = {attributes.get(use, "*") for use in uses}
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module == "submission":
                names |= {alias.name for alias in node.names}
        return set() if any(name.startswith(("*", "__")) for name in names) else names

    def names_behind(self, function: str) -> set[str]:
        """Those of the names taken that one function mentions, itself or through another."""
        bodies = {getattr(node, "name", ""): node for cell in self.cells for node in cell.tree.body}
        names = [function] if function in bodies else list(self.names_taken)
        for name in names:
            for node in ast.walk(bodies[name]) if name in bodies else ():
                word = getattr(node, "attr", getattr(node, "id", ""))
                names += [word] if word and word not in names else []
        return self.names_taken.intersection(names)

    def adapt(self, task: Task, submission: object) -> bool:
        """Send a task through the adapter, if that defines its function."""
        if not callable(self._namespace(submission).get(task.name)):
            return False
        mapping = partial(self._call, task.name)
        task.readings = [replace(reading, mapping=mapping) for reading in task.readings]
        return True

    def _call(self, name: str, submission: object, *arguments: Any) -> Any:
        return self._namespace(submission)[name](*arguments)

    def _namespace(self, submission: object) -> dict[str, Any]:
        for known, namespace in self._namespaces:
            if known is submission:
                return namespace

        def import_(name: str, *rest: Any, **keywords: Any) -> Any:
            return submission if name == "submission" else __import__(name, *rest, **keywords)

        namespace = {"__name__": "adapter", "__file__": self.file}
        namespace |= {"__builtins__": vars(builtins) | {"__import__": import_}}
        self._namespaces.append((submission, namespace))
        for cell in self.cells:
            lines = cell.text.splitlines(keepends=True)
            linecache.cache[cell.label] = (len(cell.text), None, lines, cell.label)
            for statement in cell.tree.body:
                try:
                    exec(compiled(cell, [statement]), namespace)
                except Exception as error:
                    place = f"{cell.label}, line {statement.lineno}"
                    self.errors.append(f"{place} was skipped: {describe(error)}")
        return namespace
