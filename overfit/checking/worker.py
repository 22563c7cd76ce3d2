"""The process in which a learner's code runs. It answers one pickled request at a time.

Whatever that code does to its process (exit, crash, loop, change a global setting), the laws
in the parent are untouched. The clock is faulthandler's watchdog: a C thread that needs neither
signals nor the interpreter's lock, writes down where the code was, and ends the process.
"""

import builtins
import faulthandler
import linecache
import marshal
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

from . import guard
from .contract import CONTRACT, FITS, Broken


class Unwritten(AttributeError, NotImplementedError):
    """An adapter asked for a name that the learner has not defined."""


class Worker:
    def __init__(self, stuck_at: str) -> None:
        self.stuck_at = os.open(stuck_at, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        self.seconds = 0.0
        self.imported: set[str] = set()
        self.functions: dict[str, Callable[..., Any]] = {}
        self.predictors: dict[int, Callable[..., Any]] = {}

    def serve(self, requests: BinaryIO, replies: BinaryIO) -> None:
        sys.addaudithook(self._excuse_imports)
        while True:
            self.seconds, method, arguments = pickle.load(requests)
            self._start_clock()
            reply = getattr(self, method)(*arguments)
            self.seconds = 0.0
            faulthandler.cancel_dump_traceback_later()
            pickle.dump(reply, replies)
            replies.flush()

    def _start_clock(self) -> None:
        faulthandler.dump_traceback_later(self.seconds, exit=True, file=self.stuck_at)

    def _excuse_imports(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Loading a large library is progress: each new module restarts the clock."""
        if event == "import" and self.seconds and arguments[0] not in self.imported:
            self.imported.add(arguments[0])
            self._start_clock()

    def create(self, name: str, path: str, texts: dict[str, str]) -> None:
        """Make an empty module, with its source at hand for error messages."""

        def unwritten(attribute: str) -> None:
            raise Unwritten(f"{attribute} is not defined")

        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=path, __getattr__=unwritten, __overfit_source__=True)
        vars(builtins)["display"] = print  # a notebook has it without an import
        sys.path.append(str(Path(path).parent))
        for label, text in texts.items():
            linecache.cache[label] = (len(text), None, text.splitlines(keepends=True), label)

    def execute(self, name: str, code: bytes) -> str:
        """Run one top-level statement, and return what went wrong, if anything."""
        namespace = vars(sys.modules[name])
        try:
            exec(marshal.loads(code), namespace)
        except BaseException as error:
            return guard.describe(error)
        finally:
            self.functions |= {
                key: namespace[key] for key in CONTRACT if callable(namespace.get(key))
            }
        return ""

    def finish(self, name: str) -> list[str]:
        """Undo lines such as `mse = mse(y, predicted)`, and list the functions found so far."""
        namespace = vars(sys.modules[name])
        if name == "submission":
            namespace |= self.functions
        else:  # an adapter hides a function by setting its name to None
            self.functions = {k: f for k, f in self.functions.items() if namespace.get(k, f)}
        return list(self.functions)

    def call(
        self, target: str | int, arguments: list[Any], handle: int, dropped: list[int]
    ) -> tuple[str, Any]:
        """Call a function by name or a predictor by handle. A new predictor stays here."""
        for old in dropped:
            self.predictors.pop(old, None)
        try:
            if isinstance(target, str):
                result = guard.call(target, self.functions[target], arguments)
            else:
                result = guard.call(guard.PREDICTOR, self.predictors[target], arguments)
        except Broken as broken:
            return "broken", broken.failure
        except NotImplementedError:
            return "not attempted", None
        if target in FITS:
            self.predictors[handle] = result
            return "predictor", hasattr(result, "predict")
        return "value", (result, _progress(arguments[2]) if target == "folds" else None)


def _progress(rng: Any) -> tuple[dict[str, Any], int]:
    """How far a generator has been used, by drawing from it or by spawning others."""
    return rng.bit_generator.state, rng.bit_generator.seed_seq.n_children_spawned


def main() -> None:
    """Keep the pipes for requests and replies, so that print() and input() reach nobody."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    if hasattr(os, "register_at_fork"):  # or a forked child would hold the pipe open
        os.register_at_fork(after_in_child=lambda: os.dup2(nowhere, replies.fileno()))
    try:
        Worker(sys.argv.pop()).serve(requests, replies)
    finally:
        os._exit(1)  # without waiting for any thread that the learner started


if __name__ == "__main__":
    main()
