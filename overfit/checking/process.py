"""Starting a worker, and asking it things."""

import contextlib
import os
import pickle
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
_QUIET = {"MPLBACKEND": "Agg", "PYTHONBREAKPOINT": "0", "PYTHONWARNINGS": "ignore"}


class Ended(Exception):
    """The worker is gone. `stack` holds the (file, line) places where its time ran out, if so."""

    def __init__(self, code: int, stack: list[tuple[str, str]]) -> None:
        self.code, self.stack = code, stack


class Process:
    """A worker, whose working folder is `scratch`."""

    def __init__(self, scratch: Path) -> None:
        self.stuck_at = scratch / ".stuck"
        paths = [str(Path(p).resolve()) for p in os.getenv("PYTHONPATH", "").split(os.pathsep) if p]
        settings = {"PYTHONIOENCODING": "utf-8:replace", "PYTHONPATH": os.pathsep.join(paths)}
        self.child = subprocess.Popen(
            [sys.executable, "-B", "-P", "-m", f"{__package__}.worker", self.stuck_at],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=scratch,
            env=os.environ | ONE_THREAD | _QUIET | settings,
        )

    def ask(self, seconds: float, method: str, *arguments: Any) -> Any:
        """The result of one of the worker's methods, which has `seconds` to return."""
        assert self.child.stdin
        assert self.child.stdout
        try:
            self.child.stdin.write(pickle.dumps((seconds, method, arguments)))
            self.child.stdin.flush()
            return pickle.load(self.child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self.close()
            dump = self.stuck_at.read_text("ascii", "replace") if self.stuck_at.exists() else ""
            stack = re.findall(r'File "(.*)", line (\d+)', dump)
            raise Ended(self.child.returncode, stack) from error

    def close(self) -> None:
        """The end of its input tells the worker to leave. One that does not is killed."""
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            self.child.communicate(timeout=1)
        self.child.kill()
        self.child.wait()
