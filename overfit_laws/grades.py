"""Marks, for Gradescope and for a spreadsheet.

A function earns its points in a tier when all its laws there hold. A wrong solution passes most
laws, so a share of the laws would measure the suite, and not the solution.
"""

import csv
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from overfit.common.output import replacing

from .options import chosen
from .report import cause, explanation, leading, notes, printable, tally
from .results import TIERS, Run, Status, all_passed, overall


@dataclass(frozen=True)
class Mark:
    function: str
    tier: str
    score: float
    max_score: float
    passed: bool
    output: str


def read_points(values: Iterable[str], course_name: str | None) -> dict[str, float]:
    """Parse `fit=3,numerics=0.5`. A mark is worth its function's number times its tier's."""
    from .course import load  # which takes numpy's time, so a plain check goes without
    from .declaration import declared

    course = load(course_name)
    points = dict.fromkeys([*(task.name for task in course.tasks), *TIERS, *declared()], 1.0)
    points |= course.points
    for pair in (pair for value in values for pair in value.split(",")):
        name, _, number = pair.partition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise ValueError(f"--points: write {pair!r} as NAME=NUMBER, with a number from 0 up")
        points |= dict.fromkeys(chosen([name], points, "--points"), weight)
    return points


def marks(run: Run, points: Mapping[str, float]) -> list[Mark]:
    """One mark for each function in each tier."""
    found = []
    for (tier, function), results in run.by_function().items():
        worth = points.get(function, 1.0) * points[tier]
        if first := leading(results):
            output = explanation(first)
        elif overall(results) is Status.NOT_ATTEMPTED:
            output = "Not attempted."
        else:
            output = run.problem or f"Laws: {tally(results)}."
        earned = all_passed(results) and not run.problem
        found.append(Mark(function, tier, worth * earned, worth, earned, printable(output)))
    return found


def write_gradescope(path: Path, run: Run, points: Mapping[str, float]) -> None:
    """Write results.json. Its text is declared plain, since it quotes the learner's messages."""
    tests = [
        {
            "name": f"{mark.function} ({mark.tier})",
            "score": mark.score,
            "max_score": mark.max_score,
            "status": "passed" if mark.passed else "failed",
            "output": mark.output,
        }
        for mark in marks(run, points)
    ]
    output = [run.problem or notes(run), f"Repeat this run with --hypothesis-seed {run.seed}"]
    results = {
        "score": sum(mark.score for mark in marks(run, points)),
        "output": printable("\n".join(filter(None, output))),
        "output_format": "text",
        "test_output_format": "text",
        "tests": tests,
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(results, indent=2) + "\n", "utf-8")


def row(name: str, run: Run, points: Mapping[str, float]) -> dict[str, str | float]:
    """A learner's line in the spreadsheet."""
    earned = marks(run, points)
    return {
        "file": name,
        "total": sum(mark.score for mark in earned),
        "out of": sum(mark.max_score for mark in earned),
        **{tier: sum(mark.score for mark in earned if mark.tier == tier) for tier in TIERS},
        **{f"{mark.function} ({mark.tier})": mark.score for mark in earned},
        "comment": _comment(run),
        "seed": run.seed,
    }


def _comment(run: Run) -> str:
    """The first reason why points are missing."""
    if first := leading(run.results):
        return run.problem or f"{first.case}: {cause(first)}"
    missing = dict.fromkeys(r.function for r in run.results if r.status is Status.NOT_ATTEMPTED)
    return run.problem or (f"not attempted: {', '.join(missing)}" if missing else "")


def write_marks(path: Path, rows: Sequence[Mapping[str, str | float]]) -> None:
    """Write a CSV, with the byte-order mark by which Excel knows UTF-8."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(rows[0])
        writer.writerows(map(_cell, line.values()) for line in rows)


def _cell(value: str | float) -> str | float:
    """A spreadsheet would run text that starts like a formula, so an apostrophe goes first."""
    if not isinstance(value, str):
        return round(value, 6)
    text = printable(" ".join(value.split()))
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
