"""The pytest hooks that run the laws, record how each ends, and print the checklist."""

import argparse
import ast
from collections.abc import Generator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pytest
from hypothesis import settings

from .. import course
from ..declaration import declared
from ..failure import DoesNotApply, Failure, LawFailed, NotAttempted, OutOfTime, describe
from ..laws import asserted
from ..loading.submission import Submission
from ..loading.uses import Uses
from ..report import checklist, explanation, printable
from ..results import TIERS, Result, Run, Status
from ..supervision.journal import REQUIRED, Ending, Journal
from ..supervision.watch import Watched
from . import last_call
from .collection import Collection
from .judge import Judge
from .pace import Paced

_ENDS_OF_A_TEST = (
    Exception,
    pytest.fail.Exception,
    pytest.skip.Exception,
    NotAttempted,
    DoesNotApply,
    OutOfTime,
)


@dataclass(frozen=True)
class Supervision:
    """What a worker has from its supervisor. The learner's code runs in the folder `work`."""

    journal: Journal
    watch: Watched
    work: Path


def wants_internals(options: argparse.Namespace) -> bool:
    """Whether the command line asks for pytest's own report."""
    asked = options.verbose > 0 or options.tbstyle not in ("auto", "no") or options.collectonly
    return bool(asked or options.durations is not None or options.hypothesis_show_statistics)


class Session:
    """One pytest run: on a learner's file if it is supervised, and otherwise on the library."""

    def __init__(self, config: pytest.Config, supervision: Supervision | None) -> None:
        self.options, self.supervision = config.option, supervision
        self.journal = supervision.journal if supervision else Journal()
        self.internals = wants_internals(self.options)
        self.collection = Collection(config)
        self.scope = self.collection.scope
        self.submission: Submission | None = None
        self._judge = Judge([], 0)
        self._forbidden: dict[str, Failure] = {}  # by function
        config.pluginmanager.register(self.collection, "overfit-collection")
        if supervision and not self.internals:
            self.options.tbstyle = "no"

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if session.testsfailed:  # a file of laws could not be imported
            return
        title, seed = self.options.implementation or "overfit", str(self.options.hypothesis_seed)
        plan = Run(title, seed, self.scope.names, internals="" if self.internals else None)
        self.journal.write("facts", {"plan": plan})
        self.journal.write("results", self.collection.planned | self.journal.results)
        self._judge = Judge(list(self.collection.cases.values()), settings().max_examples)
        if self.supervision and session.items and not self.options.collectonly:
            cases = self.collection.cases
            turns = [cases[item.nodeid] for item in session.items if item.nodeid in cases]
            watch = self.supervision.watch
            watch.pace = Paced(turns, self.options.deep, self.journal, watch.pulse)
            try:
                self._load(Path(title), self.supervision)
            except (OSError, ValueError) as error:
                self.journal.write("facts", {"problem": str(error)})
                pytest.exit(printable(str(error)), returncode=2)

    def judge(self, item: pytest.Item, **fixtures: Any) -> None:
        """Run a law. Only a function's first failure in a tier is worth explaining."""
        case = self.collection.cases[item.nodeid]
        explain = not self._has_failed(case.task.name, case.tier)
        if failure := self._judge.judge(case, explain, **fixtures):
            raise LawFailed(failure)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item) -> bool | None:
        """Most laws are passed over in a short run, and need no set-up unless pytest reports."""
        result = self.journal.results.get(item.nodeid)
        if not (result and self.supervision) or self.internals or self.options.xmlpath:
            return None
        settled = self._settled(result)
        if not settled or settled.failure:
            return None
        if settled is not result:
            self.journal.write("results", {item.nodeid: settled})
        item.ihook.pytest_runtest_teardown(item=item, nextitem=nextitem)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Item) -> bool | None:
        """A result that is known already needs no call."""
        result = self.journal.results.get(pyfuncitem.nodeid)
        if settled := result and self._settled(result):
            self.journal.write("results", {pyfuncitem.nodeid: settled})
            self._tell_pytest(settled, None)
            return True
        return None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        result = self.journal.results.get(item.nodeid)
        if not result or self._settled(result):
            return (yield)
        self.journal.write("facts", {"under way": _activity(result)})
        if self.supervision:
            self.supervision.watch.between_calls()
        error = None
        try:
            yield
        except _ENDS_OF_A_TEST as raised:
            error = raised
        result = self._ended(result, error)
        self.journal.write("results", {item.nodeid: result})
        return self._tell_pytest(result, error)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """A test whose fixtures fail is never called."""
        result = self.journal.results.get(report.nodeid)
        if result and report.failed and not result.failure:
            failure = Failure("running the law", "no error", str(report.longrepr)[-300:])
            self.journal.write("results", {report.nodeid: self._failed(result, failure)})

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        surprises = self.scope.surprises(self.journal.results.values())
        self.journal.write("notes", dict(zip(surprises, surprises, strict=True)))
        if self.supervision:
            return
        seed = f"Repeat with --hypothesis-seed {self.options.hypothesis_seed}"
        run = self.journal.run
        # pytest escapes a whole message, newlines too, if the console lacks one character.
        for line in ["", *checklist(run, self.options.all).splitlines()] if run.ran else [seed]:
            terminalreporter.line(line)

    def _load(self, path: Path, supervision: Supervision) -> None:
        tasks = list(dict.fromkeys(case.task for case in self.collection.cases.values()))
        wanted = {name.partition(".")[0] for name in self.scope.names}
        wanted |= self.scope.adapter.names_taken if self.scope.adapter else set()
        loaded = Submission(path, self.scope.course, wanted, self.journal, supervision.watch)
        loaded.load(supervision.work)
        self.submission = self._judge.submission = loaded
        if adapter := self.scope.adapter:
            self._judge.adapted = {task for task in tasks if adapter.adapt(task, loaded.module)}
            self.journal.write("notes", dict(zip(adapter.errors, adapter.errors, strict=True)))
        if tasks and (problem := self._nothing_to_judge(path, loaded)):
            raise ValueError("\n".join([problem, *self.journal.notes.values()]))
        self.journal.write("notes", {guess: guess for guess in self._misspellings(loaded)})
        uses = Uses(loaded)
        for name in dict.fromkeys(task.name for task in tasks):
            adapted = adapter and any(task.name == name for task in self._judge.adapted)
            roots = sorted(adapter.names_behind(name)) if adapter and adapted else [name]
            if note := uses.taken(name, roots):
                self.journal.write("notes", {note: note})
            if failure := uses.forbidden(name, roots):
                self._forbidden[name] = failure

    def _nothing_to_judge(self, path: Path, loaded: Submission) -> str:
        names, adapter = self.scope.names, self.scope.adapter
        if any(map(loaded.has, names)):
            return ""
        defined = {name for name in vars(loaded.module) if not name.startswith("__")}
        if adapter:  # which has its functions whatever the file holds
            taken = adapter.names_taken
            listed = f": {', '.join(sorted(taken))}" if taken else ""
            problem = f"{path} defines none of the functions or classes that {adapter.path} uses"
            return "" if defined & (taken or defined) else f"{problem}{listed}."
        guesses = [f" {guess}" for guess in self._misspellings(loaded)]
        shared = {
            name: sum(map(loaded.has, {t.name for t in course.load(name).tasks}))
            for name in course.names()
        }
        if shared[likeliest := max(shared, key=shared.__getitem__)]:
            guesses.append(f" Is it meant for --course {likeliest}?")
        return (
            f"{path} defines none of the functions {', '.join(names)}.{''.join(guesses)} "
            "`overfit starter FILE` writes them out; --course or --adapter selects others."
        )

    def _misspellings(self, loaded: Submission) -> list[str]:
        """A question for each function whose name is near that of a missing one."""
        names, adapter = self.scope.names, self.scope.adapter
        missing = {name.lower(): name for name in names if not (adapter or loaded.has(name))}
        statements = (node for cell in loaded.cells for node in cell.tree.body)
        return [
            f"Is {node.name} meant to be {missing[match]}?"
            for node in statements
            if isinstance(node, ast.FunctionDef) and node.name not in {*names, *declared()}
            for match in get_close_matches(node.name.lower(), missing, 1, 0.8)
        ]

    def _settled(self, result: Result) -> Result | None:
        """The result, if it is known without running the law."""
        if result.status is not Status.NOT_RUN:  # an earlier worker ran it
            return result
        if not self.supervision:
            return None
        if not self.options.all and self._has_failed(result.function, result.tier):
            return result
        if not self.options.all and self._is_unwritten(result.function):
            return replace(result, status=Status.NOT_ATTEMPTED)
        if result.function in self._forbidden:
            return self._failed(result, self._forbidden[result.function])
        for tier in (TIERS[0], result.tier):  # a function that hung or crashed is not called again
            if ending := self.journal.endings.get(_activity(replace(result, tier=tier))):
                return self._failed(result, self._stopped(result, ending))
        return None

    def _stopped(self, result: Result, ending: Ending) -> Failure:
        assert self.submission
        watch, code = self.submission.watch, ""
        own = [watch.place(*place) for place in ending.stack if watch.is_learners(place[0])]
        if ending.call:
            tasks = [case.task for case in self.collection.cases.values()]
            code = last_call.example(ending.call, tasks, self.submission)
        what = f"calling {result.function}" if result.function else "running the test"
        return Failure(what, "a result", "\nat ".join([ending.cause, *own[:1]]), ending.hint, code)

    def _has_failed(self, function: str, tier: str) -> bool:
        return bool(function) and any(
            (r.function, r.tier, r.status) == (function, tier, Status.FAILED)
            for r in self.journal.results.values()
        )

    def _is_unwritten(self, function: str) -> bool:
        found = {r.status for r in self.journal.results.values() if r.function == function}
        return bool(function) and found == {Status.NOT_ATTEMPTED, Status.NOT_RUN}

    def _ended(self, result: Result, error: BaseException | None) -> Result:
        if error is None:
            return replace(result, status=Status.PASSED)
        if isinstance(error, DoesNotApply | pytest.skip.Exception):
            return replace(result, status=Status.DOES_NOT_APPLY)
        if isinstance(error, NotAttempted):
            if missing := str(error):
                note = f"{result.function} needs {missing}, which is not defined."
                self.journal.write("notes", {note: note})
            if not self.scope.requires(result.function):
                return replace(result, status=Status.NOT_ATTEMPTED)
            hint = "Check the spelling of its name, and that it is defined at the top level."
            failure = Failure(f"the required {result.function}", "a function", REQUIRED, hint)
        elif isinstance(error, OutOfTime):
            hint = "Look for work that is repeated, or for a loop that numpy could do at once."
            ending = Ending(str(error), f"{hint} If it has to be slow, raise --time-limit.")
            self.journal.write("endings", {_activity(result): ending})
            failure = self._stopped(result, ending)
        elif isinstance(error, LawFailed):
            failure = error.failure
        elif isinstance(error, AssertionError):
            failure = asserted(error)
        else:
            failure = Failure("measuring the result", "no error", describe(error))
        return self._failed(result, failure)

    def _failed(self, result: Result, failure: Failure) -> Result:
        status = Status.EXPECTED if self.scope.expects_failure(result) else Status.FAILED
        return replace(result, status=status, failure=failure)

    def _tell_pytest(self, result: Result, error: BaseException | None) -> None:
        if result.status is Status.EXPECTED:
            pytest.xfail("expected to fail")
        if result.status is Status.FAILED:
            own_bug = not (self.supervision or isinstance(error, LawFailed))
            if isinstance(error, Exception) and (self.internals or own_bug):
                raise error
            pytest.fail(printable(explanation(result)), pytrace=False)
        if result.status is not Status.PASSED:
            pytest.skip(str(result.status))


def _activity(result: Result) -> tuple[str, str]:
    return result.function or result.law, result.tier
