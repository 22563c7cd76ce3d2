"""The process in which pytest runs the laws on a learner's code: `worker SCRATCH OPTION...`."""

import os
import sys
from pathlib import Path

import pytest

from . import plugin
from .journal import Journal
from .watch import Watched


class Supervised:
    """Hands the journal and the watch to the plugin, and keeps print() out of pytest's report."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        journal = Journal(self.scratch / "journal")
        journal.catch_up()
        config.stash[plugin.SUPERVISION] = journal, Watched(self.scratch), self.scratch / "work"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> None:
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__


def main() -> None:
    scratch, *options = sys.argv[1:]
    del sys.argv[1:]  # a learner's script may parse its arguments
    with Path(scratch, "report").open("w", 1, "utf-8", "backslashreplace") as report:
        sys.stdout = sys.stderr = report
        code = pytest.main(options, [Supervised(Path(scratch)), plugin])
    Journal(Path(scratch, "journal")).write("facts", {"exit code": int(code)})
    os._exit(0)  # without waiting for any thread that the learner started


if __name__ == "__main__":
    main()
