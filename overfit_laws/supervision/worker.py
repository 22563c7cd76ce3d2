"""The process in which pytest runs the laws on a learner's code."""

import ctypes
import gc
import os
import sys
import time
from collections.abc import Generator
from pathlib import Path

import pytest
from hypothesis.internal.conjecture import providers

from .. import plugin
from .journal import Journal
from .watch import Watched

_SET_CHILD_SUBREAPER = 36  # of prctl(2)


class Supervised:
    """Hands the journal and the watch to the plugin, and keeps print() out of pytest's report."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        journal = Journal(self.scratch / "journal")
        journal.catch_up()
        config.stash[plugin.SUPERVISION] = journal, Watched(self.scratch), self.scratch / "work"

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        gc.freeze()  # it has been off since the start, as imports make no garbage
        gc.enable()
        return (yield)


def main() -> None:
    """The arguments are the scratch folder and then pytest's options."""
    scratch, *options = sys.argv[1:]
    del sys.argv[1:]  # a learner's script may parse its arguments
    if sys.platform == "linux":  # a learner's daemon then stays where the supervisor can find it
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # Hypothesis would parse every module that is not installed for numbers to try. That takes a
    # fifth of a short run, and makes a seed's examples depend on what the learner imports.
    vars(providers)["is_local_module_file"] = lambda path: False
    with Path(scratch, "report").open("w", 1, "utf-8", "backslashreplace") as report:
        sys.stdout = sys.stderr = report
        code = pytest.main(options, [Supervised(Path(scratch)), plugin])
    Journal(Path(scratch, "journal")).write("facts", {"exit code": int(code)})
    time.sleep(60)  # the supervisor ends this process, with all that the learner started
    os._exit(0)
