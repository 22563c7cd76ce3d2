"""Which laws a run includes, which functions it requires, and which failures it expects."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import pytest

from .contract import CONTRACT
from .options import chosen
from .results import Result, Status


@dataclass(frozen=True)
class Choice:
    functions: Sequence[str] = ()
    chapters: Sequence[str] = ()
    required: Sequence[str] = ()
    expected: Sequence[str] = ()

    @classmethod
    def of(cls, options: argparse.Namespace, laws: Mapping[pytest.Item, Result]) -> Self:
        """Read the options, and refuse any name that means nothing."""
        chapters = [text.lower().replace("-", "_").replace(", ", ",") for text in options.chapters]
        names = {name for result in laws.values() for name in (result.law, result.case)}
        required = chosen(options.require, [*CONTRACT, "all"], "--require")
        choice = cls(
            chosen(options.functions, CONTRACT, "--functions"),
            chosen(chapters, dict.fromkeys(map(_chapter, laws)), "--chapters"),
            list(CONTRACT) if "all" in required else required,
            chosen(options.expect_failure, names, "--expect-failure"),
        )
        judged = {result.function for item, result in laws.items() if choice.includes(item, result)}
        if idle := [name for name in required if name not in {*judged, "all"}]:
            raise ValueError(f"--require: none of the chosen laws judges {idle[0]}")
        return choice

    def includes(self, item: pytest.Item, result: Result) -> bool:
        in_functions = not self.functions or result.function in self.functions
        return in_functions and (not self.chapters or _chapter(item) in self.chapters)

    def expects_failure(self, result: Result) -> bool:
        return result.law in self.expected or result.case in self.expected

    def surprises(self, results: list[Result]) -> list[str]:
        """Examples are random, so a pass where a failure was expected is a note and no error."""
        return [
            f"{name} was expected to fail, and passed on this seed."
            for name in self.expected
            if {r.status for r in results if name in (r.law, r.case)} == {Status.PASSED}
        ]


def _chapter(item: pytest.Item) -> str:
    return item.path.stem.removeprefix("test_")
