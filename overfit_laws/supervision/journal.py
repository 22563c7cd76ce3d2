"""The record of a run, in a file that outlives the process which writes it.

The worker appends each thing that it starts or finds. The supervisor reads along, and appends why
a worker ended. The next worker reads it all, and carries on from there.
"""

import pickle
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..results import Result, Run

TAKEN = "is taken from the checker's own package"  # a note with these words is never left out
REQUIRED = "none of that exact name, or one that is not written yet"


@dataclass(frozen=True)
class Ending:
    """Why a worker ended in a learner's code. `stack` has the (file, line) places, inmost first."""

    cause: str
    hint: str
    stack: tuple[tuple[str, int], ...] = ()
    call: bytes = b""  # the one under way, pickled


@dataclass
class Journal:
    """Each entry sets one key of one of the tables. Without a path, nothing is written."""

    path: Path | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    results: dict[str, Result] = field(default_factory=dict)
    notes: dict[Hashable, str] = field(default_factory=dict)
    endings: dict[Hashable, Ending] = field(default_factory=dict)  # by what was under way
    _read: int = 0

    def write(self, table: str, entries: dict[Any, Any]) -> None:
        getattr(self, table).update(entries)
        if self.path:
            with self.path.open("ab") as file:
                file.write(pickle.dumps((table, entries)))

    def catch_up(self) -> bool:
        """Read the new entries, and say if any were results. One that is half written waits."""
        news = False
        if self.path and self.path.exists():
            with self.path.open("rb") as file, suppress(EOFError, pickle.UnpicklingError):
                file.seek(self._read)
                while True:
                    table, entries = pickle.load(file)
                    getattr(self, table).update(entries)
                    self._read, news = file.tell(), news or table == "results"
        return news

    def drop_unfinished(self) -> None:
        """Cut off an entry that its writer did not live to finish."""
        self.catch_up()
        if self.path:
            with self.path.open("ab") as file:
                file.truncate(self._read)

    @property
    def run(self) -> Run:
        """What has been found so far."""
        plan: Run = self.facts.get("plan", Run())
        return replace(
            plan,
            results=sorted(self.results.values(), key=lambda result: result.position),
            notes=sorted(dict.fromkeys(self.notes.values()), key=lambda note: TAKEN not in note),
            problem=self.facts.get("problem", ""),
        )
