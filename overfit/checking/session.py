"""The pytest hooks that put the laws in order, record how each ends, and print the checklist."""

import argparse
import pickle
from collections.abc import Callable, Generator, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pytest
from hypothesis import settings

from .checklist import checklist, explanation, printable
from .choice import Choice
from .contract import Failure, Verdict
from .example import through_adapter
from .guard import describe
from .results import Lesson, Result, Run, Status, judged
from .source import read_cells
from .submission import Submission

SHRINK_SECONDS = 1.5  # for a function's first failure, which is the one that is shown
NUMERICS_HINT = (
    "Formulas that are right on paper can lose their digits in a computer. Look at the type and "
    "the size of the inputs in the example. Do their powers and squares fit that type? "
    "Can their powers still be told apart? Would the answer change in other units?"
)


def wants_internals(options: argparse.Namespace) -> bool:
    """Whether the command line asks for pytest's own report."""
    asked = options.verbose > 0 or options.tbstyle not in ("auto", "no") or options.collectonly
    return bool(asked or options.durations is not None or options.hypothesis_show_statistics)


class Session:
    """One pytest run. `chapter_of` gives a law file's place in teaching order, else None."""

    def __init__(
        self,
        config: pytest.Config,
        chapter_of: Callable[[Path], int | None],
        library: Mapping[str, Any],
    ) -> None:
        self.options, self.chapter_of, self.library = config.option, chapter_of, library
        self.internals = wants_internals(self.options)
        self.path = Path(self.options.implementation) if self.options.implementation else None
        self.results: dict[str, Result] = {}
        self.submission: Submission | None = None
        self.choice = Choice()
        self.problem = ""
        if self.path and not self.internals:
            self.options.tbstyle = "no"
            self.options.disable_warnings = True
        if self.options.adapter and not self.path:
            raise pytest.UsageError("--adapter needs --implementation")

    def function(self, name: str, tier: str) -> Callable[..., Any] | None:
        """The function to be judged, if it is there."""
        return self.submission.function(name, tier) if self.submission else self.library[name]

    def patience(self, name: str, tier: str) -> float:
        """How long a failure is worth shrinking."""
        failed = {r.tier for r in self.results.values() if r.function == name and r.failure}
        return 0.0 if failed & {tier, "mathematics"} else SHRINK_SECONDS

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        other = collection_path.is_file() and self.chapter_of(collection_path) is None
        return True if self.path and other else None

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(
        self, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        laws = [item for item in items if self.chapter_of(item.path) is not None]
        laws.sort(key=lambda item: (self.chapter_of(item.path), item.path))
        others = [item for item in items if self.chapter_of(item.path) is None and not self.path]
        planned = {item: _plan(position, item) for position, item in enumerate(laws)}
        try:
            self.choice = Choice.of(self.options, planned)
        except ValueError as error:
            raise pytest.UsageError(str(error)) from error
        items[:] = [item for item in laws if self.choice.includes(item, planned[item])] + others
        yield  # -k and -m choose here
        self.results = {item.nodeid: planned[item] for item in items if item in planned}
        if self.path:
            for key, result in self.results.items():
                if not result.function:
                    self.results[key] = replace(result, status=Status.DEMONSTRATION)
            items[:] = [item for item in items if planned[item].function]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        if not (self.path and session.items) or self.options.collectonly or session.testsfailed:
            return
        try:
            adapter = Path(self.options.adapter) if self.options.adapter else None
            adapters = {"adapter": (adapter, read_cells(adapter))} if adapter else {}
        except (OSError, ValueError) as error:
            raise pytest.UsageError(f"--adapter: {error}") from error
        self._save(f"{self.path}: the check ended before it was complete")
        try:
            modules = {"submission": (self.path, read_cells(self.path)), **adapters}
            depth = settings().max_examples / settings.get_profile("quick").max_examples
            self.submission = Submission(modules, self.options.time_limit, max(depth, 1))
            session.config.add_cleanup(self.submission.close)
            self.submission.load()
        except (OSError, ValueError) as error:
            self.problem = str(error)
            pytest.exit(printable(self.problem), returncode=2)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        try:
            return (yield)
        except (pytest.skip.Exception, Verdict, Exception) as error:
            if item.nodeid not in self.results:
                raise
            result = self.results[item.nodeid] = self._ended(item, error)
            if result.status is Status.EXPECTED:
                pytest.xfail("expected to fail")
            missing = isinstance(error, pytest.skip.Exception)
            own_bug = not (self.path or isinstance(error, Verdict))
            if not result.failure or (not missing and (self.internals or own_bug)):
                raise
            raise pytest.fail.Exception(printable(explanation([result])), pytrace=False) from None

    def _ended(self, item: Any, error: BaseException) -> Result:
        result = self.results[item.nodeid]
        # Hypothesis wraps a failure that does not repeat, so the subject is asked first.
        failure = getattr(item.funcargs.get("subject"), "failure", None)
        failure = failure or getattr(error, "failure", None)
        if not failure and isinstance(error, pytest.skip.Exception):
            if result.function not in self.choice.required:
                status = Status.NOT_ATTEMPTED if result.function else Status.NOT_RUN
                return replace(result, status=status)
            observed = "none of that exact name, or one that raises NotImplementedError"
            hint = "Check the spelling of its name, and that it is defined at the top level."
            failure = Failure(f"the required {result.function}", "a function", observed, hint=hint)
        failure = failure or Failure("measuring the result", "no error", describe(error))
        if failure.code and self.options.adapter:
            code = through_adapter(failure.code, result.function, Path(self.options.adapter))
            failure = replace(failure, code=code)
        status = Status.EXPECTED if self.choice.expects_failure(result) else Status.FAILED
        return replace(result, status=status, failure=failure)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        """The result travels on the report, so that it comes back from pytest-xdist's workers."""
        report = yield
        result = self.results.get(item.nodeid)
        if result and (report.when == "call" or report.failed):
            if result.status is Status.NOT_RUN and report.passed:
                result = replace(result, status=Status.PASSED)
            elif report.failed and not result.failure:
                failure = Failure("running the law", "no error", str(report.longrepr)[-300:])
                result = replace(result, status=Status.FAILED, failure=failure)
            report.law = asdict(result) | {"status": str(result.status)}
            vars(report).pop("_hypothesis_failing_examples", None)  # its offer to patch the law
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if law := getattr(report, "law", None):
            failure = law["failure"] and Failure(**law["failure"])
            fields = law | {"status": Status(law["status"]), "failure": failure}
            self.results[report.nodeid] = Result(**fields)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if self.problem or exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            self._save(self.problem)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.path and not self.internals:
            terminalreporter.reportchars = "E"
        run = self._run(self.problem)
        if run.ran and not self.options.save_run:
            # pytest escapes a whole message, newlines too, if the console lacks one character.
            for line in ["", *checklist(run).splitlines()]:
                terminalreporter.line(line)
        elif not self.path:
            terminalreporter.line(f"Repeat with --hypothesis-seed {self.options.hypothesis_seed}")

    def _run(self, problem: str) -> Run:
        results = sorted(self.results.values(), key=lambda result: result.position)
        notes = list(self.submission.notes.values()) if self.submission else []
        notes += self.choice.surprises(results)
        seed = str(self.options.hypothesis_seed)
        internals = "" if self.internals else None
        return Run(str(self.path or "overfit"), seed, results, notes, problem, internals)

    def _save(self, problem: str) -> None:
        if self.options.save_run:
            Path(self.options.save_run).write_bytes(pickle.dumps(self._run(problem)))


def _plan(position: int, item: Any) -> Result:
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    tier = "numerics" if item.get_closest_marker("numerics") else "mathematics"
    function, tier = parameters.get("subject", ("", tier))
    chapter, lesson = Lesson.of(item.module).claim.rstrip("."), Lesson.of(item.function)
    law = item.originalname.removeprefix("test_")
    # A law of both tiers hints at mistakes in the mathematics, which a numerics failure is past.
    shared = tier == "numerics" and any(t == "mathematics" for _, t in judged(item.function))
    hint = NUMERICS_HINT if shared else lesson.hint
    return Result(position, chapter, law, lesson.claim, hint, function, tier)
