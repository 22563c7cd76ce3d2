"""Which library names a learner's function uses, itself or through its helpers.

The code is read and not watched, so that the answer is the same on every example and seed.
"""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from ..failure import Failure
from ..supervision.journal import TAKEN
from .source import read_cells
from .submission import Submission

_OURS = ("overfit", "overfit_laws")

Use = tuple[str, str]  # a dotted name, and the place that mentions it


@dataclass
class _Module:
    """What each top-level name stands for: an import's dotted name, or the code that binds it."""

    package: str
    names: dict[str, str | tuple[str, ast.AST]] = field(default_factory=dict)
    starred: list[str] = field(default_factory=list)

    def add(self, label: str, node: ast.AST) -> None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported = _imported(node, self.package)
            self.starred += [imported.pop("*").removesuffix(".*")] if "*" in imported else []
            self.names |= imported
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            self.names[node.name] = label, node
            for part in node.body if isinstance(node, ast.ClassDef) else ():
                if isinstance(part, ast.FunctionDef):
                    self.names[f"{node.name}.{part.name}"] = label, part
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
            read = {each.id for each in names if isinstance(each.ctx, ast.Load)}
            # After `f = decorated(f)`, the name still leads to its `def`.
            self.names |= {each.id: (label, node) for each in names if each.id not in read}
        else:
            for child in ast.iter_child_nodes(node):
                self.add(label, child)


class Uses:
    """`roots` are the learner's own names through which a function is called."""

    def __init__(self, submission: Submission) -> None:
        self.submission, self._main = submission, _Module("")
        self._helpers: dict[str, _Module | None] = {}
        for cell, statement in submission.ran:
            assigned = {ast.unparse(target) for target in getattr(statement, "targets", ())}
            if not any(self._is_result(name) for name in assigned):
                self._main.add(cell.label, statement)

    def taken(self, function: str, roots: list[str]) -> str:
        """A note, if the function comes from this project."""
        uses = [f"{name}, at {place}" for name, place in self._of(roots) if _within(name, _OURS)]
        for root in filter(self.submission.has, roots):
            home = str(getattr(attrgetter(root)(self.submission.module), "__module__", ""))
            uses += [home] * _within(home, _OURS)
        return f"{function} {TAKEN}: {uses[0]}." if uses else ""

    def forbidden(self, function: str, roots: list[str]) -> Failure | None:
        """A failure, if the function uses what the course forbids."""
        names = self.submission.course.forbidden
        for name, place in self._of(roots) if names else ():
            if _within(name, names):
                observed = f"{name}, which the course forbids\nat {place}"
                hint = "Write that part yourself. Code that no judged function calls may use it."
                return Failure(
                    f"what {function} uses", f"none of {', '.join(names)}", observed, hint
                )
        return None

    def _is_result(self, name: str) -> bool:
        """Whether a judged name is still its `def`, whatever was assigned to it afterwards."""
        code = getattr(vars(self.submission.module).get(name), "__code__", None)
        bound = self._main.names.get(name)
        return bool(code and isinstance(bound, tuple) and code.co_name == name) and (
            getattr(code, "co_filename", "") in self.submission.watch.labels
        )

    def _of(self, roots: Iterable[str]) -> Iterator[Use]:
        seen: set[object] = set()
        for root in roots:
            yield from self._behind(self._main, root, self.submission.path.name, seen)

    def _behind(self, module: _Module, name: str, place: str, seen: set[object]) -> Iterator[Use]:
        """What a dotted name leads to, from the top level of a module."""
        head = next((each for each in _prefixes(name) if each in module.names), None)
        if head is None:
            for star in module.starred:
                if self._helper(star) or hasattr(sys.modules.get(star), name.partition(".")[0]):
                    yield from self._absolute(f"{star}.{name}", place, seen)
        elif isinstance(bound := module.names[head], str):
            yield from self._absolute(bound + name.removeprefix(head), place, seen)
        elif bound[1] not in seen:
            seen.add(bound[1])
            yield from self._in_code(module, *bound, head.rpartition(".")[0], seen)

    def _absolute(self, name: str, place: str, seen: set[object]) -> Iterator[Use]:
        for home in _prefixes(name):
            if helper := self._helper(home):
                if (key := (home, name)) not in seen:  # modules may import from each other
                    seen.add(key)
                    yield from self._behind(helper, name.removeprefix(f"{home}."), place, seen)
                return
        yield name, place

    def _in_code(
        self, module: _Module, label: str, code: ast.AST, owner: str, seen: set[object]
    ) -> Iterator[Use]:
        nodes = list(ast.walk(code))
        imported: dict[str, str] = {}
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported |= _imported(node, module.package)
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}
        local |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        local |= {node.name for node in nodes[1:] if isinstance(node, ast.FunctionDef)}
        inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
        for node in nodes:
            if node in inner or not isinstance(node, ast.expr) or not (name := _dotted(node)):
                continue
            head, place = name.partition(".")[0], self.submission.watch.place(label, node.lineno)
            if head in imported:
                yield from self._absolute(imported[head] + name.removeprefix(head), place, seen)
            elif head == "self" and (method := f"{owner}.{name.partition('.')[2]}") in module.names:
                yield from self._behind(module, method, place, seen)
            elif head not in local:
                yield from self._behind(module, name, place, seen)

    def _helper(self, name: str) -> _Module | None:
        """One of the learner's modules, whether or not it has been imported yet."""
        if name not in self._helpers:
            self._helpers[name] = None
            watch, stem = self.submission.watch, name.replace(".", "/")
            files = [str(watch.folders[0] / f"{stem}{end}") for end in (".py", "/__init__.py")]
            if name in sys.modules:
                files = [str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))]
            for file in filter(watch.is_learners, files):
                with suppress(OSError, ValueError):
                    cells = read_cells(Path(file))
                    package = name if file.endswith("__init__.py") else name.rpartition(".")[0]
                    helper = self._helpers[name] = _Module(package)
                    for cell in cells:
                        helper.add(file, cell.tree)
        return self._helpers[name]


def _imported(node: ast.Import | ast.ImportFrom, package: str) -> dict[str, str]:
    """The dotted name behind each name that an import binds."""
    if isinstance(node, ast.Import):
        tops = {alias: alias.name.partition(".")[0] for alias in node.names}
        return {a.asname or top: a.name if a.asname else top for a, top in tops.items()}
    base = package.rsplit(".", node.level - 1)[0] if node.level else ""
    home = ".".join(filter(None, [base, node.module]))
    return {alias.asname or alias.name: f"{home}.{alias.name}" for alias in node.names}


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{owner}.{node.attr}" if (owner := _dotted(node.value)) else ""
    return node.id if isinstance(node, ast.Name) else ""


def _prefixes(name: str) -> list[str]:
    """The name and those that hold it, the longest first."""
    return [name.rsplit(".", cut)[0] for cut in range(name.count(".") + 1)]


def _within(name: str, others: Iterable[str]) -> bool:
    return not set(_prefixes(name)).isdisjoint(others)
