"""What a run of the laws found."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from .failure import Failure

TIERS = ("mathematics", "numerics")


class Status(StrEnum):
    """How a law ended. Where several results are summed up, the earliest here speaks for all."""

    FAILED = "failed"
    EXPECTED = "known failure"
    NOT_RUN = "not run"
    PASSED = "passed"
    NOT_ATTEMPTED = "not attempted"
    DEMONSTRATION = "demonstration"
    DOES_NOT_APPLY = "does not apply"


@dataclass(frozen=True)
class Lesson:
    """The parts of a law's or a chapter's docstring."""

    claim: str
    why: tuple[str, ...]
    catches: str
    hint: str

    @classmethod
    def of(cls, documented: object) -> Self:
        paragraphs = (inspect.getdoc(documented) or "").split("\n\n")
        claim, *rest = (" ".join(paragraph.split()) for paragraph in paragraphs)
        why = tuple(text for text in rest if not text.startswith(("Catches:", "Hint:")))
        tagged = dict(text.split(": ", 1) for text in rest if text not in why)
        return cls(claim, why, tagged.get("Catches", ""), tagged.get("Hint", ""))


@dataclass(frozen=True)
class Result:
    """One law, on one function in one tier. A demonstration or a plain test has no function."""

    position: int
    chapter: str
    law: str
    claim: str
    hint: str
    function: str
    tier: str
    status: Status = Status.NOT_RUN
    failure: Failure | None = None

    @property
    def case(self) -> str:
        """The stable name of the law, narrowed to this function and tier."""
        return f"{self.law}[{case_id(self.function, self.tier)}]" if self.function else self.law


@dataclass(frozen=True)
class Run:
    """A file's results in teaching order. `problem` says why it could not be checked, if so."""

    title: str = ""
    seed: str = ""
    functions: tuple[str, ...] = ()  # as the course names and orders them
    results: list[Result] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: str = ""
    internals: str | None = None  # pytest's own report, if it was asked for

    @property
    def exit_code(self) -> int:
        return 2 if self.problem else int(any(r.status is Status.FAILED for r in self.results))

    @property
    def ran(self) -> bool:
        return any(r.status not in (Status.NOT_RUN, Status.DEMONSTRATION) for r in self.results)

    def by_function(self) -> dict[tuple[str, str], list[Result]]:
        """The results of each (tier, function) that was to be judged, mathematics first."""
        groups: dict[tuple[str, str], list[Result]] = {
            (tier, name): [] for tier in TIERS for name in self.functions
        }
        for result in self.results:
            if result.function and result.status is not Status.DOES_NOT_APPLY:
                groups[result.tier, result.function].append(result)
        return {key: results for key, results in groups.items() if results}


def case_id(function: str, tier: str) -> str:
    return function if tier == TIERS[0] else f"{function}-{tier}"


def overall(results: Iterable[Result]) -> Status:
    return min((result.status for result in results), key=list(Status).index)


def all_passed(results: Iterable[Result]) -> bool:
    return all(result.status is Status.PASSED for result in results)
