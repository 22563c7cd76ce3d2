"""Running the laws on a file in a worker, which is replaced if the file hangs or crashes it."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from .journal import Ending, Journal
from .pulse import ASK_FOR_STACK, OUT_OF_MEMORY, PULSE
from .results import Run

USAGE_ERROR, NO_TESTS = 4, 5  # pytest's exit codes
TICK = 0.05  # seconds
ASLEEP = 4  # time limits that a call may spend waiting
_SETTINGS = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")},
    "MPLBACKEND": "Agg",
    "PYTHONBREAKPOINT": "0",
    "PYTHONWARNINGS": "ignore",
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}


def check(
    path: Path,
    options: Sequence[str],
    time_limit: float,
    on_progress: Callable[[Run], object] = lambda run: None,
) -> Run:
    """Run the laws on one file. Wrong options are a ValueError; a wrong file is in the result."""
    with tempfile.TemporaryDirectory(prefix="overfit-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        journal = Journal(scratch / "journal")
        (scratch / "pytest.ini").write_text("[pytest]\n")
        words = ["-c", str(scratch / "pytest.ini"), "--rootdir=.", "--noconftest", "-s"]
        words += ["--assert=plain", "-p", "hypothesispytest"]
        words += [
            f"-pno:{name}" for name in ("cacheprovider", "faulthandler", "warnings", "logging")
        ]
        words += [f"--implementation={path}", *options]
        while True:
            ending = _Worker(scratch, words).watch(journal, time_limit, on_progress)
            journal.drop_unfinished()
            under_way = journal.facts.get("under way")
            if "exit code" in journal.facts or under_way is None or under_way in journal.endings:
                break
            journal.write("endings", {under_way: ending})
        report = (scratch / "report").read_text("utf-8") if (scratch / "report").exists() else ""
    return _finished(path, journal, report, ending)


def _finished(path: Path, journal: Journal, report: str, ending: Ending) -> Run:
    code, run = journal.facts.get("exit code"), journal.run
    if code == USAGE_ERROR:  # argparse puts the usage before its "error:"
        raise ValueError(
            report.rpartition(": error: ")[2]
            .partition("\n  inifile:")[0]
            .removeprefix("ERROR: ")
            .strip()
        )
    if code == NO_TESTS:
        raise ValueError("the options choose no law that judges a function")
    if "plan" not in journal.facts:
        raise ValueError(f"the laws could not be run: {report or ending.cause}")
    if code not in (0, 1) and not run.problem:
        run = replace(run, problem=f"{path}: the check ended early: {ending.cause}")
    return run if run.internals is None else replace(run, internals=report)


class _Worker:
    def __init__(self, scratch: Path, words: Sequence[str]) -> None:
        self.scratch = scratch
        (scratch / "pulse").write_bytes(bytes(PULSE.size))
        own = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "HYPOTHESIS_"))}
        paths = [str(Path(p).resolve()) for p in own.get("PYTHONPATH", "").split(os.pathsep) if p]
        own |= {"PYTHONPATH": os.pathsep.join(paths), "HYPOTHESIS_STORAGE_DIRECTORY": str(scratch)}
        self.process = psutil.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.worker", str(scratch), *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=own | _SETTINGS,
            start_new_session=True,
        )

    def watch(self, journal: Journal, limit: float, on_progress: Callable[[Run], object]) -> Ending:
        """Wait until the worker ends, or one call has used up its time."""
        clock = _Clock(self)
        try:
            while (code := self._exit_code()) is None:
                if journal.catch_up():
                    on_progress(journal.run)
                if cause := clock.overrun(limit):
                    if ASK_FOR_STACK:
                        self.process.send_signal(ASK_FOR_STACK)
                        time.sleep(4 * TICK)
                    hint = (
                        "Look for a loop that never ends. If it is just slow, raise --time-limit."
                    )
                    return Ending(cause, hint, self._stack())
        finally:
            self._kill()
        if code == OUT_OF_MEMORY:
            return Ending("it ran out of memory", "Look for a list that grows, or a huge array.")
        hint = "Look for os._exit, for compiled code that crashes, or for memory running out."
        return Ending(f"Python itself ended, with exit code {code}", hint, self._stack())

    def _exit_code(self) -> int | None:
        with suppress(psutil.TimeoutExpired):
            return int(self.process.wait(TICK))
        return None

    def family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def _kill(self) -> None:
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":  # the group holds the orphans too
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def _stack(self) -> tuple[tuple[str, int], ...]:
        path = self.scratch / "stack"
        dump = path.read_text("ascii", "replace") if path.exists() else ""
        return tuple(
            (file, int(line)) for file, line in re.findall(r'File "(.*)", line (\d+)', dump)
        )


class _Clock:
    """Times the call under way. Time spent waiting for a busy processor does not count."""

    def __init__(self, worker: _Worker) -> None:
        self.worker = worker
        self.count, self.asleep, self.last = -1, 0.0, time.monotonic()
        self.cpu_at_start: float | None = None

    def overrun(self, limit: float) -> str:
        """Why the call must be stopped, if it must."""
        count, limits = PULSE.unpack((self.worker.scratch / "pulse").read_bytes())
        waited, self.last = time.monotonic() - self.last, time.monotonic()
        if count != self.count or not limits:
            self.count, self.asleep, self.cpu_at_start = count, 0.0, None
            return ""
        cpu, running = 0.0, False
        for process in self.worker.family():
            with suppress(psutil.Error):
                cpu += sum(process.cpu_times()[:4])
                running = running or process.status() == psutil.STATUS_RUNNING
        self.cpu_at_start = cpu if self.cpu_at_start is None else self.cpu_at_start
        self.asleep += 0 if running else waited
        if cpu - self.cpu_at_start > limits * limit:
            return f"still running after {limits * limit:.3g} s of processor time"
        if self.asleep > ASLEEP * limits * limit:
            return f"still running after {ASLEEP * limits * limit:.3g} s of waiting time"
        return ""
