"""The process in which a learner's code runs. It answers one pickled request at a time.

Whatever that code does to its process (exit, crash, loop, change a global setting), the laws
in the parent are untouched.
"""

import builtins
import faulthandler
import linecache
import marshal
import multiprocessing
import os
import pickle
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from time import sleep
from types import ModuleType
from typing import Any, BinaryIO

from . import guard
from .contract import CONTRACT, FITS, Broken

TICK = 0.1  # seconds


class Unwritten(AttributeError, NotImplementedError):
    """An adapter asked for a name that the learner has not defined."""


class Clock:
    """Ends the process when one request takes too long.

    The alarm is faulthandler's watchdog, a C thread that needs neither signals nor the
    interpreter's lock, and that writes down where the code was. Setting it costs more than a small
    fit, so a second thread winds it now and then, for as long as it sees progress.
    """

    def __init__(self, stuck_at: str) -> None:
        self.file = os.open(stuck_at, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        self.seconds = 0.0
        self.waiting = self.progressed = True
        self.imported: set[str] = set()
        sys.addaudithook(self._excuse_imports)
        threading.Thread(target=self._keep_winding, daemon=True).start()

    def start(self, seconds: float) -> None:
        self.waiting, self.progressed = False, True
        if seconds != self.seconds:
            self.seconds = seconds
            self._wind()

    def _wind(self) -> None:
        faulthandler.dump_traceback_later(self.seconds + TICK, exit=True, file=self.file)

    def _keep_winding(self) -> None:
        while True:
            sleep(TICK)
            if self.seconds and (self.waiting or self.progressed):
                self.progressed = False
                self._wind()

    def _excuse_imports(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Loading a large library is progress, one new module at a time."""
        if event == "import" and arguments[0] not in self.imported:
            self.imported.add(arguments[0])
            self.progressed = True


class Worker:
    def __init__(self) -> None:
        self.functions: dict[str, Callable[..., Any]] = {}
        self.predictors: dict[int, Callable[..., Any]] = {}

    def serve(self, requests: BinaryIO, replies: BinaryIO, clock: Clock) -> None:
        while True:
            seconds, method, arguments = pickle.load(requests)
            clock.start(seconds)
            reply = getattr(self, method)(*arguments)
            clock.waiting = True
            replies.write(pickle.dumps(reply))
            replies.flush()

    def create(self, name: str, path: str, texts: dict[str, str]) -> None:
        """Make an empty module, with its source at hand for error messages."""

        def unwritten(attribute: str) -> None:
            raise Unwritten(f"{attribute} is not defined")

        module = sys.modules[name] = ModuleType(name)
        vars(module).update(__file__=path, __getattr__=unwritten, __overfit_source__=True)
        vars(builtins)["display"] = print  # a notebook has it without an import
        # The workers of joblib and multiprocessing find a function by importing its module.
        copy = Path(".modules", f"{name}.py").absolute()
        copy.parent.mkdir(exist_ok=True)
        copy.write_text("\n".join(texts.values()), "utf-8")
        sys.path += [str(copy.parent), str(Path(path).parent)]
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

    def defined(self) -> set[str]:
        """The names that the checked file has bound."""
        return {name for name in vars(sys.modules["submission"]) if not name.startswith("__")}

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
        Worker().serve(requests, replies, Clock(sys.argv.pop()))
    finally:
        for child in multiprocessing.active_children():
            child.terminate()
        os._exit(1)  # without waiting for any thread that the learner started


if __name__ == "__main__":
    main()
