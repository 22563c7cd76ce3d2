"""What a law is, and the search for an example that breaks it."""

import functools
import inspect
import random
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import process_time
from typing import Any

import hypothesis
import numpy as np
from hypothesis import HealthCheck, Phase
from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.strategies import SearchStrategy

from .failure import DoesNotApply, Failure, LawFailed, StopShrinking
from .results import TIERS as BOTH
from .subject import Call, Subject

__all__ = ["BOTH", "Cases", "Counterexample", "Effort", "Law", "law"]

SHRINK_TRIES = 300
SHRINK_SECONDS = 5.0  # of CPU time; only a slow function meets this limit before the other

Example = Callable[[Subject], object]


@dataclass(frozen=True)
class Cases:
    """A strategy, and its anchors: fixed values, which catch the known mistakes on any seed.

    Hypothesis shrinks only what it drew, so `smaller(anchor)` may offer simpler values to try.
    """

    strategy: SearchStrategy[Any]
    anchors: Iterable[Any] = ()
    smaller: Callable[[Any], Iterable[Any]] = lambda anchor: ()


@dataclass(frozen=True)
class Effort:
    """How hard to try. With no examples, only the anchors are run."""

    seed: Sequence[int] = (0,)
    examples: int = 0
    shrink: bool = False


@dataclass(frozen=True)
class Counterexample:
    """A failure, the calls that led to it, and the example, to be tried on other versions."""

    failure: Failure
    calls: list[Call]
    example: Example


@dataclass(frozen=True, eq=False)
class Law:
    """A claim about some functions. `law` explains the fields."""

    body: Callable[..., object]
    functions: tuple[str, ...]
    tiers: tuple[str, ...]
    draws: Mapping[str, Any]
    parameters: tuple[str, ...]

    @property
    def fixtures(self) -> list[str]:
        """The parameters that are left for pytest to fill."""
        return [name for name in self.parameters if name not in {"subject", "rng", *self.draws}]

    def search(self, subject: Subject, effort: Effort, **fixtures: Any) -> Counterexample | None:
        """The smallest example found on which the law fails, if there is one."""
        search = _Search(self, subject, effort, fixtures)
        with suppress(StopShrinking):
            search.run()
        return search.found


def law(
    *functions: str, tiers: Iterable[str] = BOTH[:1], **draws: Any
) -> Callable[[Callable[..., object]], Callable[..., None]]:
    """Make a test a law, to be run for each of these functions in each tier.

    The test's name is the claim, and its docstring the lesson. It gets the function as `subject`,
    and a seeded generator as `rng` if it asks. Each keyword names another parameter, and gives a
    Hypothesis strategy to draw it from, or `Cases`, or a function from the subject to either.
    """

    def decorate(body: Callable[..., object]) -> Callable[..., None]:
        if hypothesis.is_hypothesis_test(body):
            raise TypeError("give the strategies to @law(...) itself, in place of @given")
        parameters = tuple(inspect.signature(body).parameters)
        if missing := {"subject", *draws} - set(parameters):
            raise TypeError(f"{body.__name__} needs the parameter {min(missing)}")
        made = Law(body, functions, tuple(tiers), draws, parameters)

        @functools.wraps(body)
        def test(judge: Callable[..., None], **fixtures: Any) -> None:
            judge(**fixtures)

        by_name = inspect.Parameter.KEYWORD_ONLY
        wanted = [inspect.Parameter(name, by_name) for name in ("judge", *made.fixtures)]
        vars(test).update(law=made, __signature__=inspect.Signature(wanted))
        return test

    return decorate


def law_of(test: object) -> Law | None:
    """The law behind a test. A demonstration, or a plain test, has none."""
    found = getattr(test, "law", None)
    return found if isinstance(found, Law) else None


@dataclass
class _Search:
    law: Law
    subject: Subject
    effort: Effort
    fixtures: Mapping[str, Any]
    found: Counterexample | None = None
    tries_left: int = SHRINK_TRIES
    deadline: float = np.inf

    def run(self) -> None:
        # A learner's function may draw from the global generators.
        np.random.seed(self.effort.seed)  # noqa: NPY002
        random.seed(str(self.effort.seed))
        cases = {name: self._cases(each) for name, each in self.law.draws.items()}
        anchors = list(_anchors(cases)) if cases else [{}]
        if cases and (self.effort.examples or not anchors):
            self._draw(cases, self.effort.examples or hypothesis.settings().max_examples)
        failing = {} if self.found else self._first_to_fail(anchors) or {}
        for name, anchor in list(failing.items()):
            simpler = (failing | {name: value} for value in cases[name].smaller(anchor))
            failing = self._first_to_fail(simpler) or failing

    def _cases(self, given: Any) -> Cases:
        given = given(self.subject) if callable(given) else given
        return given if isinstance(given, Cases) else Cases(given)

    def _draw(self, cases: Mapping[str, Cases], examples: int) -> None:
        # Under one seed for all, every law would be tried on the same few problems.
        @hypothesis.seed(str(self.effort.seed))
        @hypothesis.settings(
            max_examples=examples,
            deadline=None,
            database=None,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate, Phase.shrink],
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(drawn=hypothesis.strategies.tuples(*(c.strategy for c in cases.values())))
        def holds(drawn: tuple[Any, ...]) -> None:
            self._attempt(dict(zip(cases, drawn, strict=True)))

        try:
            holds()
        except Exception:  # Hypothesis wraps a failure that does not repeat
            if not self.found:
                raise

    def _first_to_fail(self, examples: Iterable[dict[str, Any]]) -> dict[str, Any] | None:
        for values in examples:
            try:
                self._attempt(values)
            except LawFailed:
                return values
            except UnsatisfiedAssumption:
                continue
        return None

    def _attempt(self, values: Mapping[str, Any]) -> None:
        if self.found:
            self.tries_left -= 1
            if self.tries_left < 0 or process_time() > self.deadline:
                raise StopShrinking
        example = functools.partial(self._body, values)
        self.subject.calls.clear()
        try:
            example(self.subject)
        except LawFailed as failed:
            if self.subject.reading.conventions:
                self._ask_the_right_version(example)
            self.found = Counterexample(failed.failure, list(self.subject.calls), example)
            self.deadline = min(self.deadline, process_time() + SHRINK_SECONDS)
            if not self.effort.shrink:
                raise StopShrinking from None
            raise

    def _ask_the_right_version(self, example: Example) -> None:
        """A law that the course's own right answer breaks is no law of that course."""
        if breaks(self.subject.with_version(self.subject.right), example):
            self.found = None
            raise DoesNotApply

    def _body(self, values: Mapping[str, Any], subject: Subject) -> None:
        seeded = "rng" in self.law.parameters and "rng" not in values
        rng = {"rng": np.random.default_rng(self.effort.seed)} if seeded else {}
        try:
            self.law.body(subject=subject, **values, **rng, **self.fixtures)
        except LawFailed:
            raise
        except AssertionError as error:
            raise LawFailed(asserted(error)) from error


def asserted(error: BaseException) -> Failure:
    """A bare `assert` in a teacher's law, as a failure."""
    line = traceback.extract_tb(error.__traceback__)[-1].line or "an assertion"
    return Failure(line, "true", " ".join(str(error).split())[:300] or "false")


def breaks(subject: Subject, example: Example) -> bool:
    """Whether a version of the function fails on an example."""
    try:
        example(subject)
    except LawFailed:
        return True
    return False


def _anchors(cases: Mapping[str, Cases]) -> Iterator[dict[str, Any]]:
    """Each parameter's anchors side by side, the shorter lists repeating. None if one has none."""
    lists = {name: list(each.anchors) for name, each in cases.items()}
    if all(lists.values()):
        for row in range(max(map(len, lists.values()))):
            yield {name: values[row % len(values)] for name, values in lists.items()}
