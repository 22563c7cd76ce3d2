"""The worker's side of the limits: it tells the supervisor when a learner's code is running.

The laws run in the same process as that code, so a call costs no round trip. The supervisor
watches a few bytes of shared memory from outside, where no loop or crash can reach it.
"""

import faulthandler
import os
import pickle
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..failure import OutOfTime
from ..judging.pace import Pace
from . import pulse
from .patches import Patches

if TYPE_CHECKING:
    from ..subject import Call, Subject

BETWEEN_CALLS = 12.0  # time limits, for the laws' own work and for a teacher's plain test
_PACKAGE = Path(__file__).parents[1]
_NOT_LEARNERS = (_PACKAGE, _PACKAGE.with_name("overfit"), Path(os.__file__).parent)


class Watch:
    """No limits: what watches our own code."""

    def __init__(self) -> None:
        self.folders: list[Path] = []  # the learner's, and those that it works in
        self.labels: set[str] = set()  # the file names that the learner's cells run under
        self.pace = Pace()

    def call(self, limits: float = 1.0) -> AbstractContextManager[object]:
        """The block runs a learner's code or reads its result, in so many time limits."""
        return nullcontext()

    def run(self, target: Callable[..., Any], *arguments: Any) -> Any:
        """Within such a block, call a learner's code."""
        return target(*arguments)

    def run_call(self, subject: "Subject", call: "Call", target: Any, *arguments: Any) -> Any:
        """The same, for a call that a law makes."""
        return target(*arguments)

    def limits_used(self) -> float:
        """A clock that counts in time limits."""
        return 0.0

    def raised(self, error: BaseException) -> None:
        """Return only if the run can go on after this error."""
        if isinstance(error, KeyboardInterrupt):
            raise error

    def is_learners(self, filename: str) -> bool:
        """Whether code is in the checked file or a module beside it, and not in a library there."""
        path = Path(filename)
        return filename in self.labels or (
            any(map(path.is_relative_to, self.folders))
            and not any(map(path.is_relative_to, _NOT_LEARNERS))
            and not {"site-packages", "dist-packages"} & set(path.parts)
        )

    def place(self, filename: str, line: int | None) -> str:
        """A line of the learner's, as they would look for it."""
        for folder in sorted(self.folders, key=lambda folder: -len(folder.parts)):
            if Path(filename).is_relative_to(folder):
                name = Path(filename).relative_to(folder).as_posix().removeprefix(".modules/")
                return f"{name}, line {line}"
        return f"{filename}, line {line}"

    def in_helper(self, error: BaseException) -> str:
        """Where an error arose, if that is in another module of the learner's."""
        places = [
            p for p in traceback.extract_tb(error.__traceback__) if self.is_learners(p.filename)
        ]
        if not places or places[-1].filename in self.labels:
            return ""
        return f" (at {self.place(places[-1].filename, places[-1].lineno)})"


class Watched(Watch):
    """The limits of a worker whose supervisor shares the folder `scratch`."""

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        self.pulse, self._patches = pulse.Pulse(scratch), Patches()
        self._numbers, self._process = self.pulse.numbers, os.getpid()
        # A process may inherit its parent's peak.
        self._most_memory = max(self._numbers[pulse.MEMORY_LIMIT], _peak_memory())
        self._imported: set[str] = set()
        self._called: set[str] = set()
        sys.meta_path.insert(0, self)
        self._stack = os.open(scratch / "stack", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        faulthandler.enable(self._stack, all_threads=False)
        if sys.platform != "win32" and pulse.ASK_FOR_STACK:
            faulthandler.register(pulse.ASK_FOR_STACK, self._stack, all_threads=False)

    @contextmanager
    def call(self, limits: float = 1.0) -> Iterator[None]:
        self._beat(limits)
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            self.between_calls()

    def between_calls(self) -> None:
        self._beat(BETWEEN_CALLS)

    def run(self, target: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._patches.run(target, *arguments)
        finally:
            if os.getpid() != self._process:  # a fork must not go on to run the laws
                os._exit(0)
            if _peak_memory() > self._most_memory:  # the supervisor may have missed it
                os._exit(pulse.OUT_OF_MEMORY)

    def run_call(self, subject: "Subject", call: "Call", target: Any, *arguments: Any) -> Any:
        task = subject.task
        self._called.add(task.name)
        self._numbers[pulse.FUNCTIONS] = float(len(self._called))
        with self.pace.call() as limits:
            with suppress(Exception):  # a teacher's law may pass anything
                reading = task.readings.index(subject.reading)
                self.pulse.call = pickle.dumps((task.name, task.function.name, reading, call), -1)
            self._beat(limits)
            result = self.run(target, *arguments)
        self.pulse.call = b""
        return result

    def limits_used(self) -> float:
        return self.pulse.limits_used

    def raised(self, error: BaseException) -> None:
        """What filled the memory may still hold it, so the other functions get a new worker."""
        if isinstance(error, MemoryError):
            for place in reversed(traceback.extract_tb(error.__traceback__)):
                line = f'File "{place.filename}", line {place.lineno}\n'  # as faulthandler has it
                os.write(self._stack, line.encode("ascii", "backslashreplace"))
            os._exit(pulse.OUT_OF_MEMORY)
        self.pulse.call = b""
        if isinstance(error, OutOfTime):
            raise error

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """Loading a large library is progress, one new module at a time."""
        if name not in self._imported:
            self._imported.add(name)
            self._numbers[pulse.BEATS] += 1

    def _beat(self, limits: float) -> None:
        self._numbers[pulse.BEATS] += 1
        self._numbers[pulse.ALLOWED] = float(limits)


if sys.platform == "win32":

    def _peak_memory() -> int:
        return 0

else:
    import resource

    def _peak_memory() -> int:
        """In bytes."""
        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
