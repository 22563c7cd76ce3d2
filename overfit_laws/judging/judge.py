"""Judging one function by one law, under the reading of its task that suits it best."""

import zlib
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..course import Reading, Task
from ..failure import DoesNotApply, Failure, NotAttempted, OutOfTime
from ..laws import Counterexample, Effort, Law
from ..loading.definitions import is_empty
from ..loading.submission import Submission
from ..results import TIERS
from ..subject import Subject
from ..supervision.watch import Watch
from .convergence import stopped_early
from .example import example
from .naming import allowed_by, behaves_like
from .recorder import Recorder, Step
from .replay import replay, sampled


def seed_for(run_seed: object, name: str) -> list[int]:
    """A seed that depends on the run's and on a test's name, and on no other test."""
    return [zlib.crc32(str(word).encode()) for word in (run_seed, name)]


@dataclass(frozen=True, eq=False)
class Case:
    """A law, for one task in one tier."""

    law: Law
    task: Task
    tier: str
    seed: Sequence[int]


@dataclass(frozen=True, eq=False)
class _Choice:
    reading: Reading
    helpers: Mapping[str, Any]  # right versions, put in for the learner's own


class Judge:
    """Judges a submission or, without one, the library and the right versions."""

    def __init__(
        self, cases: Sequence[Case], examples: int, submission: Submission | None = None
    ) -> None:
        self.cases, self.examples, self.submission = cases, examples, submission
        self.adapted: set[Task] = set()
        self._choices: dict[Task, _Choice] = {}
        self._passed: set[tuple[Case, _Choice]] = set()

    def judge(self, case: Case, explain: bool, **fixtures: Any) -> Failure | None:
        """How the law fails, if it does. `explain` shrinks the example and names the mistake."""
        choice = self._choices.get(case.task) or self._choose(case.task)
        self._choices[case.task] = choice
        if (case, choice) in self._passed:
            return None
        subject = self._subject(case.task, case.tier, choice.reading)
        with self._helped(choice), subject.watch.pace.law(case, self._examples(case)) as examples:
            found = case.law.search(subject, Effort(case.seed, examples, explain), **fixtures)
            if found and explain:
                with suppress(OutOfTime):
                    return self._explained(subject, found, case)
            return found.failure if found else None

    def _examples(self, case: Case) -> int:
        """A learner is spared half of the numerics tier's draws, which are costly to build."""
        return self.examples // 2 if self.submission and case.tier != TIERS[0] else self.examples

    def _explained(self, subject: Subject, found: Counterexample, case: Case) -> Failure:
        failure = replace(found.failure, code=example(subject, found), course=subject.departures)
        if variant := behaves_like(subject, found, case.seed):
            return replace(failure, behaves_like=variant.sentence, declare=variant.declare)
        sentence = stopped_early(subject, found, case.seed)
        return replace(
            failure, behaves_like=sentence, declare=allowed_by(subject, found, case.seed)
        )

    def _choose(self, task: Task) -> _Choice:
        """The reading that gets furthest through the laws. A function must keep to it in all."""
        choices = self._choices_for(task)
        if len(choices) == 1:
            return choices[0]
        own = [c for c in self.cases if c.task is task and not c.law.fixtures]
        cases = [c for c in own if c.tier == TIERS[0]] or own
        progress = []
        for choice in choices:
            progress.append(self._progress(choice, cases))
            if progress[-1][0] == len(cases):
                return choice
        best = max(range(len(choices)), key=lambda i: (*progress[i], bool(choices[i].helpers)))
        return choices[best]

    def _progress(self, choice: _Choice, cases: Sequence[Case]) -> tuple[int, bool]:
        """How many laws hold before one fails, and whether the function then gave a result."""
        with self._helped(choice):
            for count, case in enumerate(cases):
                subject = self._subject(case.task, case.tier, choice.reading)
                try:
                    with subject.watch.pace.law(case, self._examples(case)) as examples:
                        if found := case.law.search(subject, Effort(case.seed, examples)):
                            return count, not found.failure.hint
                    self._passed.add((case, choice))
                except DoesNotApply:
                    continue
                except NotAttempted:
                    return count - 1, False
        return len(cases), True

    def _choices_for(self, task: Task) -> list[_Choice]:
        submission = self.submission
        if not submission:
            return [_Choice(task.readings[0], {})]
        if task.owed is not True and not self._is_owed(task, submission):
            raise DoesNotApply
        if not (task in self.adapted or submission.has(task.name)):
            raise NotAttempted
        readings = [each for each in task.readings if not each.when or each.when(submission.module)]
        if not readings:
            raise DoesNotApply
        if task not in self.adapted and self._is_stub(task, readings[0], submission):
            raise NotAttempted
        ways = [{}, *submission.course.helpers_of(task.name)]
        return [_Choice(reading, helpers) for helpers in ways for reading in readings]

    def _is_owed(self, task: Task, submission: Submission) -> bool:
        return submission.has(task.name) or (callable(task.owed) and task.owed(submission.module))

    def _is_stub(self, task: Task, reading: Reading, submission: Submission) -> bool:
        """Whether the function has no body, or returns on every sample what the template's does."""
        if submission.course.only_definitions and is_empty(
            attrgetter(task.name)(submission.module)
        ):
            return True
        if not (task.stub and task.function.sample):
            return False
        steps: list[Step] = []
        subject, rng = self._subject(task, TIERS[0], reading), np.random.default_rng(0)
        subject.submission = Recorder(subject.submission, steps)
        list(replay(subject, [sampled(subject, rng) for _ in range(3)]))
        own = [step for step in steps if step.path[-1:] == (task.name.rpartition(".")[2],)]
        with suppress(Exception):  # a wrong result can be anything
            return bool(own) and all(
                step.returned and task.stub(step.result, *step.arguments.values()) for step in own
            )
        return False

    def _subject(self, task: Task, tier: str, reading: Reading) -> Subject:
        if self.submission:
            return Subject(task, tier, reading, self.submission.module, self.submission.watch)
        subject = Subject(task, tier, reading, SimpleNamespace(), Watch())
        library = None if reading.conventions else task.function.library
        return subject.with_version(library or subject.right)

    def _helped(self, choice: _Choice) -> AbstractContextManager[None]:
        if self.submission and choice.helpers:
            return self.submission.with_helpers(choice.helpers)
        return nullcontext()
