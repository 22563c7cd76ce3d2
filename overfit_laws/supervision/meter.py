"""Measuring a worker, and the processes that it starts, from outside.

Time spent waiting for a busy processor is not counted, so that no mark depends on the load.
"""

import sys
import time
from contextlib import suppress

import psutil

from . import pulse

CENSUS = 0.25  # seconds between searches for new processes, which read the whole process table
_TOO_SLOW = "Look for a loop that never ends. If it is just slow, raise --time-limit."
TOO_LARGE = "Look for a list that grows, or a huge array. If it needs more, raise --memory-limit."


class Meter:
    """Keeps the clocks in the pulse, and says when the code under way must be stopped."""

    def __init__(self, pid: int, shared: pulse.Pulse) -> None:
        self.pulse, self.numbers = shared, shared.numbers
        self.family = [psutil.Process(pid)]
        self._read = self._counted = time.monotonic()
        self._cpu, self._beats = 0.0, -1.0
        self._start = self._clocks()

    def overrun(self) -> tuple[str, str] | None:
        """The cause and a hint, if the worker has passed a limit."""
        beats, allowed = self.numbers[pulse.BEATS], self.numbers[pulse.ALLOWED]
        memory = self._measure()
        if memory > self.numbers[pulse.MEMORY_LIMIT]:
            return self.out_of_memory()
        if beats != self._beats or beats != self.numbers[pulse.BEATS] or not allowed:
            self._beats, self._start = beats, self._clocks()
            return None
        seconds = allowed * self.numbers[pulse.TIME_LIMIT]
        computed, waited = (
            now - then for now, then in zip(self._clocks(), self._start, strict=True)
        )
        if computed + waited / pulse.ASLEEP <= seconds:
            return None
        if computed > waited / pulse.ASLEEP:
            return f"still running after {seconds:.3g} s of processor time", _TOO_SLOW
        return f"still running after {pulse.ASLEEP * seconds:.3g} s of waiting time", _TOO_SLOW

    def out_of_memory(self) -> tuple[str, str]:
        gigabytes = self.numbers[pulse.MEMORY_LIMIT] / pulse.GIGABYTE
        return f"it needed more than {gigabytes:g} GB of memory", TOO_LARGE

    def _clocks(self) -> tuple[float, float]:
        return self.numbers[pulse.COMPUTED], self.numbers[pulse.WAITED]

    def _measure(self) -> int:
        """Advance the clocks, and return the bytes in use."""
        now, worker = time.monotonic(), self.family[0]
        if now > self._counted + CENSUS:
            with suppress(psutil.Error):
                self.family, self._counted = [worker, *worker.children(recursive=True)], now
        cpu, memory, ready = 0.0, 0, False
        for process in self.family:  # parents first, so that no time is counted twice
            with suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss
                ready = ready or _is_ready(process)
        computed = max(0.0, cpu - self._cpu)
        self.numbers[pulse.COMPUTED] += computed
        waited = min(now - self._read - computed, 1.0)  # any longer, and we were suspended
        self.numbers[pulse.WAITED] += 0.0 if ready else max(0.0, waited)
        self._cpu, self._read = self._cpu + computed, now
        if len(self.family) > 1 and memory > self.numbers[pulse.MEMORY_LIMIT]:
            return sum(map(_unshared_memory, self.family))
        return memory


def _is_ready(process: psutil.Process) -> bool:
    """Whether it has a processor or is waiting for one. Only Linux tells that from sleep."""
    if sys.platform != "linux":
        return False
    threads = (psutil.Process(thread.id) for thread in process.threads())
    return process.status() == psutil.STATUS_RUNNING or any(
        thread.status() == psutil.STATUS_RUNNING for thread in threads
    )


def _unshared_memory(process: psutil.Process) -> int:
    """Forked processes share most of their pages, which takes longer to find out."""
    with suppress(psutil.Error):
        memory = process.memory_full_info()
        return int(getattr(memory, "pss", memory.uss))
    return 0
