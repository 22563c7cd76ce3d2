"""The worker's side of the limits: it tells the supervisor when a learner's code is running.

The laws run in the same process as that code, so a call costs no round trip. The supervisor
watches a few bytes of shared memory from outside, where no loop or crash can reach it.
"""

import faulthandler
import mmap
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import numpy as np

from .pulse import ASK_FOR_STACK, OUT_OF_MEMORY, PULSE

BETWEEN_CALLS = 12.0  # time limits, for the laws' own work and for a teacher's plain test


class Watch:
    """No limits: what watches our own code."""

    def __init__(self) -> None:
        self.folder: Path | None = None  # the learner's
        self.labels: Mapping[str, object] = {}  # the file names that the learner's cells run under

    def call(self, limits: float = 1.0) -> AbstractContextManager[object]:
        """The block runs a learner's code, which may take so many time limits."""
        return nullcontext()

    def raised(self, error: BaseException) -> None:
        """Return only if the run can go on after this error."""
        if isinstance(error, KeyboardInterrupt):
            raise error

    def is_learners(self, filename: str) -> bool:
        """Whether code is in the checked file or a module beside it, and not in a library there."""
        path = Path(filename)
        beside = self.folder and path.is_relative_to(self.folder)
        ours = path.is_relative_to(Path(__file__).parent) or path.is_relative_to(sys.base_prefix)
        return filename in self.labels or bool(
            beside and not ours and "site-packages" not in path.parts
        )

    def place(self, filename: str, line: int | None) -> str:
        """A line of the learner's, as they would look for it."""
        if self.folder and Path(filename).is_relative_to(self.folder):
            filename = Path(filename).relative_to(self.folder).as_posix()
        return f"{filename}, line {line}"


class Watched(Watch):
    """The limits of a worker whose supervisor shares the folder `scratch`."""

    def __init__(self, scratch: Path) -> None:
        super().__init__()
        with (scratch / "pulse").open("r+b") as file:
            self._pulse = mmap.mmap(file.fileno(), PULSE.size)
        self._count, self._limits = 0, 0.0
        self._imported: set[str] = set()
        sys.meta_path.insert(0, self)
        stack = os.open(scratch / "stack", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        faulthandler.enable(stack, all_threads=False)
        if ASK_FOR_STACK:
            faulthandler.register(ASK_FOR_STACK, stack, all_threads=False)

    @contextmanager
    def call(self, limits: float = 1.0) -> Iterator[None]:
        self._beat(limits)
        try:
            with np.errstate(all="ignore"):  # which also undoes a learner's np.seterr
                yield
        finally:
            self._beat(BETWEEN_CALLS)

    def raised(self, error: BaseException) -> None:
        """What filled the memory may still hold it, so the other functions get a new worker."""
        if isinstance(error, MemoryError):
            os._exit(OUT_OF_MEMORY)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """Loading a large library is progress, one new module at a time."""
        if name not in self._imported:
            self._imported.add(name)
            self._beat(self._limits)

    def _beat(self, limits: float) -> None:
        self._count, self._limits = self._count + 1, limits
        PULSE.pack_into(self._pulse, 0, self._count, limits)
