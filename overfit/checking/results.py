"""What a run of the laws found."""

import inspect
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from .contract import CONTRACT, TIERS, Failure


class Status(StrEnum):
    """How a law ended. Where several results are summed up, the earliest here speaks for all."""

    FAILED = "failed"
    EXPECTED = "known failure"
    NOT_RUN = "not run"
    PASSED = "passed"
    NOT_ATTEMPTED = "not attempted"
    DEMONSTRATION = "demonstration"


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
    """One law, on one function in one tier. A demonstration has no function."""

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
        suffix = "-numerics" if self.tier == "numerics" else ""
        return f"{self.law}[{self.function}{suffix}]" if self.function else self.law


@dataclass(frozen=True)
class Run:
    """A file's results in teaching order. `problem` says why it could not be checked, if so."""

    title: str
    seed: str
    results: list[Result]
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
        groups = {
            (tier, name): [r for r in self.results if (r.tier, r.function) == (tier, name)]
            for tier in TIERS
            for name in CONTRACT
        }
        return {key: results for key, results in groups.items() if results}


def judged(law: object) -> list[tuple[str, str]]:
    """The (function, tier) pairs that a law judges; none for a demonstration."""
    return getattr(law, "judged", [])


def overall(results: list[Result]) -> Status:
    return min((result.status for result in results), key=list(Status).index)


def all_passed(results: list[Result]) -> bool:
    return all(result.status is Status.PASSED for result in results)
