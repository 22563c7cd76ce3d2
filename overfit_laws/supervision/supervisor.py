"""Running the laws on a file in a worker, which is replaced if the file hangs or crashes it."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

from ..options import MEMORY_LIMIT
from ..results import Run
from . import keeper, pulse
from .journal import Ending, Journal

USAGE_ERROR, NO_TESTS = 4, 5  # pytest's exit codes
TICK = 0.02  # seconds
PROGRESS = 0.5  # seconds between reports
_WORKER = f"import gc; gc.disable(); from {__package__}.worker import main; main()"
_SETTINGS = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")},
    "LOKY_MAX_CPU_COUNT": "2",  # starting a process for each of many cores would use up the time
    "PYTHON_CPU_COUNT": "2",
    "MPLBACKEND": "Agg",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONWARNINGS": "ignore",
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}


class Stopped(Exception):
    """A check was told to stop. `run` is what it had found."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.run = run


def check(
    path: Path,
    options: Sequence[str],
    time_limit: float,
    on_progress: Callable[[Run], object] = lambda run: None,
    *,
    memory_limit: float = MEMORY_LIMIT,
    stop: Event | None = None,
) -> Run:
    """Run the laws on one file. Wrong options are a ValueError; a wrong file is in the result."""
    with _scratch() as (scratch, tell_keeper), closing(pulse.Pulse(scratch)) as shared:
        shared.numbers[pulse.TIME_LIMIT] = float(time_limit)
        shared.numbers[pulse.MEMORY_LIMIT] = float(memory_limit * pulse.GIGABYTE)
        journal = Journal(scratch / "journal")
        (scratch / "pytest.ini").write_text("[pytest]\n")
        words = ["-c", str(scratch / "pytest.ini"), "--rootdir=.", "--noconftest", "-s"]
        words += ["--assert=plain", "-p", "hypothesispytest"]
        words += [
            f"-pno:{name}" for name in ("cacheprovider", "faulthandler", "warnings", "logging")
        ]
        words += [f"--implementation={path}", *options]
        while True:
            with closing(_Worker(scratch, shared, words)) as worker:
                tell_keeper(worker.process.pid)
                ending = worker.watch(journal, on_progress, stop or Event())
            journal.drop_unfinished()
            under_way = journal.facts.get("under way")
            if "exit code" in journal.facts or under_way is None or under_way in journal.endings:
                break
            # The memory may be held by an earlier function, so the blame waits for a fresh worker.
            if not (worker.out_of_memory and shared.numbers[pulse.FUNCTIONS] > 1):
                journal.write("endings", {under_way: ending})
        report = (scratch / "report").read_text("utf-8") if (scratch / "report").exists() else ""
    return _finished(path, journal, report, ending)


@contextmanager
def _scratch() -> Iterator[tuple[Path, Callable[[int], object]]]:
    """A temporary folder, and a way to name each worker to the keeper."""
    folder = tempfile.TemporaryDirectory(prefix="overfit-", ignore_cleanup_errors=True)
    command = [sys.executable, "-S", "-P", keeper.__file__, folder.name]
    with subprocess.Popen(
        command,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        pipe = process.stdin
        assert pipe
        try:
            with folder:
                yield Path(folder.name).resolve(), lambda pid: pipe.write(b"%d\n" % pid)
        finally:
            process.kill()


def _finished(path: Path, journal: Journal, report: str, ending: Ending) -> Run:
    code, run = journal.facts.get("exit code"), journal.run
    if code == USAGE_ERROR:  # argparse puts the usage before its "error:"
        message = re.split("^ERROR: |: error: ", report, flags=re.MULTILINE)[-1]
        raise ValueError(message.partition("\n  inifile:")[0].strip())
    if code == NO_TESTS:
        raise ValueError("the options choose no law that judges a function")
    if "plan" not in journal.facts:
        raise ValueError(f"the laws could not be run: {report or ending.cause}")
    if code not in (0, 1) and not run.problem:
        run = replace(run, problem=f"{path}: the check ended early: {ending.cause}")
    return run if run.internals is None else replace(run, internals=report)


class _Worker:
    def __init__(self, scratch: Path, shared: pulse.Pulse, words: Sequence[str]) -> None:
        self.scratch, self.pulse, self.out_of_memory = scratch, shared, False
        shared.numbers[pulse.ALLOWED] = shared.numbers[pulse.FUNCTIONS] = 0.0
        shared.call = b""
        (scratch / "tmp").mkdir(exist_ok=True)
        own = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "HYPOTHESIS_"))}
        paths = [str(Path(p).resolve()) for p in own.get("PYTHONPATH", "").split(os.pathsep) if p]
        own |= {"PYTHONPATH": os.pathsep.join(paths), "HYPOTHESIS_STORAGE_DIRECTORY": str(scratch)}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER, str(scratch), *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=own | _SETTINGS | {"TMPDIR": str(scratch / "tmp")},
            start_new_session=True,
        )

    def watch(self, journal: Journal, on_progress: Callable[[Run], object], stop: Event) -> Ending:
        """Wait until the worker is done, has ended, or has passed a limit."""
        from .meter import TOO_LARGE, Meter

        meter, news, due = Meter(self.process.pid, self.pulse), False, 0.0
        while (code := self.process.poll()) is None:
            news |= journal.catch_up()
            if "exit code" in journal.facts:
                return Ending("the laws were interrupted", "")
            if stop.is_set():
                raise Stopped(journal.run)
            if news and time.monotonic() > due:
                on_progress(journal.run)
                news, due = False, time.monotonic() + PROGRESS
            if overrun := meter.overrun():
                self.out_of_memory = overrun[1] == TOO_LARGE
                call = self.pulse.call
                self._ask_for_stack()
                return Ending(*overrun, self._stack(), call)
            time.sleep(TICK)
        self.out_of_memory = code == pulse.OUT_OF_MEMORY
        cause, hint = meter.out_of_memory() if self.out_of_memory else _crash(code)
        return Ending(cause, hint, self._stack(), self.pulse.call)

    def close(self) -> None:
        keeper.end_family(self.process.pid)
        self.process.wait()

    def _ask_for_stack(self) -> None:
        if pulse.ASK_FOR_STACK:
            self.process.send_signal(pulse.ASK_FOR_STACK)
            for _ in range(25):  # on a busy machine it may not answer at once
                answered = self._stack()
                time.sleep(TICK)
                if answered:
                    return

    def _stack(self) -> tuple[tuple[str, int], ...]:
        path = self.scratch / "stack"
        dump = path.read_text("ascii", "replace") if path.exists() else ""
        return tuple(
            (re.sub(r"\\(x\w\w|u\w{4})", _unescaped, file), int(line))
            for file, line in re.findall(r'File "(.*)", line (\d+)', dump)
        )


def _unescaped(escape: re.Match[str]) -> str:
    with suppress(ValueError):  # a Windows path has backslashes of its own
        return chr(int(escape[1][1:], 16))
    return escape[0]


def _crash(code: int) -> tuple[str, str]:
    how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    hint = "Look for os._exit, for compiled code that crashes, or for memory running out."
    return f"Python itself ended, in a crash ({how})", hint
