"""Running the installed laws in a pytest of their own, which knows nothing of the user's."""

import os
import pickle
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from .process import ONE_THREAD
from .results import Run

USAGE_ERROR, NO_TESTS = 4, 5  # pytest's exit codes


def check(path: Path, options: Sequence[str]) -> Run:
    """Run the laws on one file. Wrong options are a ValueError; a wrong file is in the result."""
    laws = Path(str(files("overfit_laws")))
    with tempfile.TemporaryDirectory(prefix="overfit-", ignore_cleanup_errors=True) as folder:
        saved, settings = Path(folder, "run.pickle"), Path(folder, "pytest.ini")
        settings.write_text("[pytest]\n")
        command = [sys.executable, "-P", "-m", "pytest", "-c", str(settings)]
        command += [str(laws / "properties"), str(laws / "statistics"), "--assert=plain"]
        command += [f"--rootdir={laws}", f"--confcutdir={laws}"]
        command += ["-p", "no:cacheprovider", "-p", "hypothesispytest"]
        command += [f"--implementation={path}", f"--save-run={saved}", *options]
        child = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=_environment(folder),
            check=False,
        )
        if child.returncode == USAGE_ERROR:
            usage = re.search(r"ERROR: usage:(?s:.*?): error: (.*)", child.stderr)
            raise ValueError(usage[1] if usage else child.stderr.strip().removeprefix("ERROR: "))
        if child.returncode == NO_TESTS:
            raise ValueError("the options choose no law that judges a function")
        if not saved.exists():
            raise ValueError(f"the laws could not be run:\n{child.stdout}{child.stderr}")
        run: Run = pickle.loads(saved.read_bytes())
    return run if run.internals is None else replace(run, internals=child.stdout)


def _environment(scratch: str) -> dict[str, str]:
    own = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "HYPOTHESIS_"))}
    return (
        own
        | ONE_THREAD
        | {
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "HYPOTHESIS_STORAGE_DIRECTORY": scratch,
            "PYTHONIOENCODING": "utf-8:backslashreplace",
        }
    )
