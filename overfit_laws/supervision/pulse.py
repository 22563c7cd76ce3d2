"""The memory that a worker and its supervisor share."""

import mmap
import signal
from pathlib import Path

OUT_OF_MEMORY = 86  # an exit code
ASK_FOR_STACK = getattr(signal, "SIGUSR1", None)  # Windows has none
CHECKED_MODULE = "checked_file"  # not "submission", which a course may have its own module for
ASLEEP = 4  # so many seconds of waiting count as one of processor time
GIGABYTE = 2**30

# The places of the numbers. The worker writes the first four, and the supervisor the others.
BEATS = 0  # rises with progress
ALLOWED = 1  # the time limits that the code under way may take
FUNCTIONS = 2  # how many this worker has called
CALL_SIZE = 3
COMPUTED, WAITED = 4, 5  # seconds, by all of this file's workers
TIME_LIMIT, MEMORY_LIMIT = 6, 7  # seconds, and bytes
_HEAD, _SIZE = 8 * 8, 2**16


class Pulse:
    """A few `numbers`, each written in one step, and then the call that is under way."""

    def __init__(self, scratch: Path) -> None:
        with (scratch / "pulse").open("a+b") as file:
            if not file.tell():
                file.truncate(_SIZE)
            self._memory = mmap.mmap(file.fileno(), _SIZE)
        self.numbers = memoryview(self._memory)[:_HEAD].cast("d")

    @property
    def limits_used(self) -> float:
        """The clock by which code is stopped, in time limits."""
        return (self.numbers[COMPUTED] + self.numbers[WAITED] / ASLEEP) / self.numbers[TIME_LIMIT]

    @property
    def call(self) -> bytes:
        return self._memory[_HEAD : _HEAD + int(self.numbers[CALL_SIZE])]

    @call.setter
    def call(self, pickled: bytes) -> None:
        """One that does not fit would be too long to read as an example."""
        size = len(pickled) if len(pickled) <= _SIZE - _HEAD else 0
        self._memory[_HEAD : _HEAD + size] = pickled[:size]
        self.numbers[CALL_SIZE] = float(size)

    def close(self) -> None:
        self.numbers.release()
        self._memory.close()
