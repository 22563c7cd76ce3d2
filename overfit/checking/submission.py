"""A learner's file as the laws see it: functions that always come back."""

import ast
import itertools
import marshal
import shutil
import tempfile
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .contract import CONTRACT, Broken, Failure, Settled
from .guard import PREDICTOR
from .process import Ended, Process
from .source import Cell, compiled, defines, names_taken

# Allowances, as multiples of the time limit.
PER_LAW = 12  # for all the calls of one law
PER_IMPORT = 6  # matplotlib's first import builds a list of fonts
TOP_LEVEL = 6  # for the statements that are not definitions
MAX_STRETCH = 12  # for a numerics call to a function that is slow but has always answered
MAX_ABANDONED = 3  # after so many hangs or crashes, as after TOP_LEVEL, only definitions are run


class Submission:
    """A file, and perhaps an adapter, loaded into a worker that is replaced when it dies.

    `modules` maps "submission" and "adapter" to a path and its cells. `depth` is how many times
    the usual number of examples a law will try.
    """

    def __init__(
        self, modules: dict[str, tuple[Path, list[Cell]]], time_limit: float, depth: float = 1
    ) -> None:
        self.modules, self.time_limit = modules, time_limit
        self.law_limit = PER_LAW * time_limit * depth
        self.names: list[str] = []
        self.notes: dict[ast.stmt, str] = {}  # on the top-level statements that failed
        self._abandoned: set[ast.stmt] = set()
        self._finished: set[ast.stmt] = set()
        self._top_level_seconds = 0.0
        self._stopped: dict[tuple[str, str], Failure] = {}
        self._scratch = tempfile.TemporaryDirectory(prefix="overfit-", ignore_cleanup_errors=True)
        self._process: Process | None = None
        self._handles = itertools.count()
        self._dropped: list[int] = []
        self._slowest: dict[str, float] = {}
        self._law_started = 0.0

    def load(self) -> None:
        """Run the file for the first time. It is a ValueError if nothing in it can be judged."""
        for path, cells in self.modules.values():
            _copy_named_files(cells, path.parent, Path(self._scratch.name))
        process = self._running()
        problem = self._nothing_to_adapt(process) if self.names else self._nothing_found()
        if problem:
            raise ValueError("\n".join([problem, *self.notes.values()]))

    def function(self, name: str, tier: str) -> Callable[..., Any] | None:
        """The function, for the use of one law. One that has hung or crashed is not tried again."""
        if name not in self.names:
            return None
        self._law_started = 0.0
        return partial(self._call, name, tier, name)

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None
        self._scratch.cleanup()

    def _running(self) -> Process:
        while self._process is None:
            self._process = Process(Path(self._scratch.name))
            if not all(self._run_module(self._process, name) for name in self.modules):
                self._process = None
        return self._process

    def _run_module(self, process: Process, name: str) -> bool:
        """Run each top-level statement. False if one took the worker with it."""
        path, cells = self.modules[name]
        texts = {cell.label: cell.text for cell in cells}
        process.ask(self.time_limit, "create", name, str(path.resolve()), texts)
        for cell in cells:
            for statement in cell.tree.body:
                if statement not in self._abandoned and not self._run(
                    process, name, cell, statement
                ):
                    return False
        self.names = process.ask(self.time_limit, "finish", name)
        return True

    def _run(self, process: Process, name: str, cell: Cell, statement: ast.stmt) -> bool:
        place = f"{cell.label}, line {statement.lineno} was skipped"
        optional = not (statement in self._finished or name == "adapter" or defines(statement))
        slow = self._top_level_seconds > TOP_LEVEL * self.time_limit
        if optional and (slow or len(self._abandoned) >= MAX_ABANDONED):
            self.notes[statement] = f"{place}: the lines before it have used up the time"
            return True
        imports = isinstance(statement, ast.Import | ast.ImportFrom)
        seconds = self.time_limit * (PER_IMPORT if imports else 1)
        code, started = marshal.dumps(compiled(cell, [statement])), time.monotonic()
        try:
            if error := process.ask(seconds, "execute", name, code):
                self.notes[statement] = f"{place}: {error}"
        except Ended as ended:
            cause = f"still running after {seconds:g} s" if ended.stack else _crash(ended)
            self.notes[statement] = f"{place}: {cause}"
            self._abandoned.add(statement)
            return False
        self._finished.add(statement)
        self._top_level_seconds += (time.monotonic() - started) * optional
        return True

    def _call(self, name: str, tier: str, target: str | int, *arguments: Any) -> Any:
        for key in ((name, "mathematics"), (name, tier)):
            if key in self._stopped:
                raise Settled(self._stopped[key])
        process, handle = self._running(), next(self._handles)
        called = name if target == name else PREDICTOR
        stretch = self._stretch(name, tier)
        seconds, law_seconds = self.time_limit * stretch, self.law_limit * stretch
        started = time.monotonic()
        self._law_started = self._law_started or started
        if started - self._law_started > law_seconds:
            observed = f"the calls of one law took more than {law_seconds:.3g} s"
            hint = "A law makes up to thousands of small calls. Speed up, or raise --time-limit."
            failure = Failure(f"the speed of {name}", "a result", observed, hint=hint)
            raise self._stop(name, tier, failure)
        dropped = [self._dropped.pop() for _ in range(len(self._dropped))]
        try:
            kind, reply = process.ask(seconds, "call", target, arguments, handle, dropped)
        except Ended as ended:
            self._process = None
            raise self._stop(name, tier, self._ending(called, ended, seconds)) from None
        self._slowest[name] = max(self._slowest.get(name, 0), time.monotonic() - started)
        if kind == "broken":
            raise Broken(reply)
        if kind == "not attempted":
            raise NotImplementedError
        if kind == "predictor":
            predictor = partial(self._call, name, tier, handle)
            weakref.finalize(predictor, self._dropped.append, handle)
            return SimpleNamespace(predict=predictor) if reply else predictor
        result, progress = reply
        if progress:  # the worker drew from a copy of the generator, so bring ours level
            bits = arguments[2].bit_generator
            bits.state, spawned = progress
            bits.seed_seq.spawn(spawned - bits.seed_seq.n_children_spawned)
        return result

    def _stretch(self, name: str, tier: str) -> float:
        """Exact fractions get slower and slower with the degree. A hang gives no such warning."""
        if tier != "numerics":
            return 1
        return min(max(1, 30 * self._slowest.get(name, 0) / self.time_limit), MAX_STRETCH)

    def _stop(self, name: str, tier: str, failure: Failure) -> Settled:
        self._stopped[name, tier] = failure
        return Settled(failure)

    def _ending(self, called: str, ended: Ended, seconds: float) -> Failure:
        if not ended.stack:
            hint = "Look for os._exit, for compiled code that crashes, or for memory running out."
            return Failure(f"calling {called}", "a result", _crash(ended), hint=hint)
        labels = {cell.label for _, cells in self.modules.values() for cell in cells}
        places = [f"\nat {file}, line {line}" for file, line in ended.stack if file in labels]
        observed = f"still running after {seconds:.3g} s{''.join(places[:1])}"
        hint = "Look for a loop that never ends. If the code is only slow, raise --time-limit."
        return Failure(f"calling {called}", "a result", observed, hint=hint)

    def _nothing_to_adapt(self, process: Process) -> str:
        """An adapter has its functions whatever the file holds, so the file is asked itself."""
        if "adapter" not in self.modules:
            return ""
        (path, _), (adapter, cells) = self.modules["submission"], self.modules["adapter"]
        defined, wanted = process.ask(self.time_limit, "defined"), names_taken(cells, "submission")
        if defined & {*(wanted or defined), *CONTRACT}:
            return ""
        listed = f": {', '.join(sorted(wanted))}" if wanted else ""
        return f"{path} defines none of the functions or classes that {adapter} uses{listed}."

    def _nothing_found(self) -> str:
        path, cells = self.modules["submission"]
        own = [n.name for c in cells for n in c.tree.body if isinstance(n, ast.FunctionDef)]
        guesses = [
            f" Is {name} meant to be {match}?"
            for name in own
            if name not in CONTRACT
            for match in get_close_matches(name.lower(), CONTRACT, 1, 0.75)
        ]
        return (
            f"{path} defines none of the functions {', '.join(CONTRACT)}.{''.join(guesses)} "
            "`overfit starter FILE` writes them out; --adapter maps other signatures to them."
        )


def _crash(ended: Ended) -> str:
    return f"Python itself ended, with exit code {ended.code}"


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
