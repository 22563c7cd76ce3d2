"""Sharing out a file's time, so that a slow function is judged and the file still ends.

A function that has used SLOW seconds goes on with a fixed, smaller set of examples: the anchors of
the exact laws. They pin down a function with one right answer, so only a random one is still given
the laws of expectation, which take most of the calls.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ..chapters import FOLDERS, is_chapter
from ..failure import DoesNotApply, OutOfTime
from ..options import TIME_LIMIT
from ..results import TIERS
from ..supervision import pulse
from ..supervision.journal import Journal

if TYPE_CHECKING:
    from .judge import Case

PER_LAW = 12  # time limits, for all the calls of one law
# Seconds, computing or waiting. They grow with a time limit above the default.
SLOW = 15.0
PER_FILE = 520.0  # which leaves room for a last call within Gradescope's ten minutes
RESERVE = 5.0  # kept back for each function and tier that is still to come
DEEP = 40  # times as many examples
# Exact fractions get slower and slower with the degree, where a hang gives no such warning. So in
# numerics a call may take STRETCH times the slowest so far, up to PER_LAW time limits.
STRETCH = 30


class Pace:
    """No limits."""

    def law(self, case: "Case", examples: int) -> AbstractContextManager[int]:
        """The block runs a law, and is told how many of so many examples to draw."""
        return nullcontext(examples)

    def call(self) -> AbstractContextManager[float]:
        """The block makes a call, and is told how many time limits it may take."""
        return nullcontext(1.0)


class Paced(Pace):
    """`cases` are in the order that they run in."""

    def __init__(
        self, cases: Sequence["Case"], deep: bool, journal: Journal, clock: pulse.Pulse
    ) -> None:
        self.cases, self.journal, self.clock = cases, journal, clock
        self.limit, self.depth = clock.numbers[pulse.TIME_LIMIT], DEEP if deep else 1
        self.scale = max(1, self.limit / TIME_LIMIT) * self.depth
        self._turns = list(dict.fromkeys((case.task.name, case.tier) for case in cases))
        self._deadlines: dict[tuple[str, str], float] = {}
        self._case: Case | None = None
        self._law_started = self._slowest = 0.0

    @contextmanager
    def law(self, case: "Case", examples: int) -> Iterator[int]:
        name, started = case.task.name, self._seconds()
        spent, self._slowest = self.journal.facts.get(f"pace of {name}", (0.0, 0.0))
        if spent > SLOW * self.scale:
            note = f"{name} is slow, so the rest of its laws ran on a smaller set of examples."
            self.journal.write("notes", {note: note})
            if not in_smaller_set(case, self.cases):
                raise DoesNotApply
            examples = 0
        later = len(self._turns) - 1 - self._turns.index((name, case.tier))
        deadline = max(PER_FILE * self.scale - RESERVE * later, started + RESERVE)
        self._deadlines.setdefault((name, case.tier), deadline)
        self._case, self._law_started = case, self.clock.limits_used
        try:
            yield examples
        finally:
            self._case, spent = None, spent + self._seconds() - started
            self.journal.write("facts", {f"pace of {name}": (spent, self._slowest)})

    @contextmanager
    def call(self) -> Iterator[float]:
        case, started = self._case, self.clock.limits_used
        if case and started - self._law_started > PER_LAW * self.depth:
            seconds = PER_LAW * self.depth * self.limit
            raise OutOfTime(f"too slow: the calls of one law took more time than {seconds:g} s")
        if case and self._seconds() > self._deadlines[case.task.name, case.tier]:
            seconds = PER_FILE * self.scale
            raise OutOfTime(f"too slow: it took the rest of the file's time of {seconds:g} s")
        stretches = case and case.tier != TIERS[0]
        yield min(max(1.0, STRETCH * self._slowest), PER_LAW) if stretches else 1.0
        self._slowest = max(self._slowest, self.clock.limits_used - started)

    def _seconds(self) -> float:
        return self.clock.numbers[pulse.COMPUTED] + self.clock.numbers[pulse.WAITED]


def in_smaller_set(case: "Case", cases: Sequence["Case"]) -> bool:
    """Whether a slow function is still judged by this law, of all those that were chosen."""
    own = (each for each in cases if (each.task, each.tier) == (case.task, case.tier))
    is_random = bool(case.task.function.traits)
    return is_random or not _is_of_expectation(case) or all(map(_is_of_expectation, own))


def _is_of_expectation(case: "Case") -> bool:
    path = Path(case.law.body.__code__.co_filename)
    return is_chapter(path) and path.parent.name == FOLDERS[1].name
