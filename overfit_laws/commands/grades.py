"""Marks, for Gradescope and for a spreadsheet.

A function earns its points in a tier when all its laws there hold. A wrong solution passes most
laws, so a share of the laws would measure the suite, and not the solution.
"""

import csv
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from overfit.common.output import replacing

from ..options import chosen, listed
from ..report import cause, explanation, leading, notes, printable, tally
from ..results import TIERS, Result, Run, Status, all_passed, overall
from ..supervision.journal import REQUIRED, TAKEN

VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")  # Gradescope's
CUT_SHORT = "The run was stopped before its end, and a law that was not run earns nothing."
_FIRST_COLUMNS, _LAST_COLUMNS = ["file", "total", "out of", *TIERS], ["comment", "seed"]

Row = dict[str, str | float | None]


@dataclass(frozen=True)
class Mark:
    function: str
    tier: str
    score: float
    max_score: float
    passed: bool
    output: str


def read_points(values: Iterable[str]) -> dict[str, float]:
    """Parse `fit=3,numerics=0.5`. A mark is worth its function's number times its tier's."""
    points = {}
    for pair in (pair for value in values for pair in value.split(",")):
        name, _, number = pair.partition("=")
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise ValueError(f"--points: write {pair!r} as NAME=NUMBER, with a number from 0 up")
        points[name.strip()] = weight
    return points


def read_visibility(values: Iterable[str]) -> dict[str, str]:
    """Parse `after_due_date,mathematics=visible`. The word without a name is kept under ""."""
    found = {}
    for name, _, word in (pair.rpartition("=") for pair in listed(values)):
        chosen([word or "?"], VISIBILITIES, "--visibility")
        found[name] = word
    return found


def marks(run: Run, points: Mapping[str, float]) -> list[Mark]:
    """One mark for each function in each tier."""
    found = []
    for (tier, function), results in run.by_function().items():
        worth = points.get(function, 1.0) * points.get(tier, 1.0)
        if first := leading(results):
            missing = first.failure and first.failure.observed == REQUIRED
            output = "Not attempted.\n\n" * bool(missing) + explanation(first)
        elif overall(results) is Status.NOT_ATTEMPTED:
            output = "Not attempted."
        else:
            output = run.problem or f"Laws: {tally(results)}."
        earned = all_passed(results) and not run.problem
        found.append(Mark(function, tier, worth * earned, worth, earned, printable(output)))
    return found


def gradescope(
    run: Run, points: Mapping[str, float], visibility: Mapping[str, str], finished: bool
) -> dict[str, Any]:
    """results.json. Its text is declared plain, since it quotes the learner's messages."""

    def test(name: str, mark: Mark) -> dict[str, Any]:
        shown = visibility.get(mark.function) or visibility.get(mark.tier)
        return {
            "name": name,
            "score": mark.score,
            "max_score": mark.max_score,
            "status": "passed" if mark.passed else "failed",
            "output": mark.output,
        } | ({"visibility": shown} if mark.function and shown else {})

    tests = [test(f"{mark.function} ({mark.tier})", mark) for mark in marks(run, points)]
    for result in run.results:  # a teacher's plain tests, which carry no points
        if not result.function and (result.failure or result.status is Status.PASSED):
            text = printable(explanation(result) if result.failure else result.claim)
            tests.append(test(result.law, Mark("", result.tier, 0, 0, not result.failure, text)))
    output = [CUT_SHORT * (not finished), run.problem or notes(run)]
    output += [f"Repeat this run with --hypothesis-seed {run.seed}"]
    return {
        "score": sum(each["score"] for each in tests),
        "output": printable("\n".join(filter(None, output))),
        "output_format": "text",
        "test_output_format": "text",
        **({"visibility": visibility[""]} if "" in visibility else {}),
        "tests": tests,
    }


def write_json(path: Path, results: Mapping[str, Any]) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(results, indent=2) + "\n", "utf-8")


def row(name: str, run: Run, points: Mapping[str, float], finished: bool) -> Row:
    """A learner's line in the spreadsheet. A function that they do not owe has None."""
    earned = marks(run, points)
    taken = [note for note in run.notes if TAKEN in note]
    return {
        "file": name,
        "total": sum(mark.score for mark in earned),
        "out of": sum(mark.max_score for mark in earned),
        **{tier: sum(mark.score for mark in earned if mark.tier == tier) for tier in TIERS},
        **{f"{function} ({tier})": None for tier in TIERS for function in run.functions},
        **{f"{mark.function} ({mark.tier})": mark.score for mark in earned},
        "comment": " ".join([*taken, _reason(run) if finished else CUT_SHORT]).strip(),
        "seed": run.seed,
    }


def _reason(run: Run) -> str:
    """The first reason why points are missing, and the first call that gave no result."""
    judged = [result for result in run.results if result.function]
    stopped = (r for r in judged if r.failure and r.failure.what.startswith("calling "))
    firsts = dict.fromkeys(filter(None, [leading(judged), leading(stopped)]))
    missing = dict.fromkeys(r.function for r in judged if r.status is Status.NOT_ATTEMPTED)
    reasons = [_in_brief(first) for first in firsts]
    reasons += [f"not attempted: {', '.join(missing)}"] * bool(missing and not firsts)
    unread = [note for note in run.notes if re.search("syntax ?error", note, re.IGNORECASE)]
    reasons += unread[:1] * bool(reasons)
    reasons = reasons or [_in_brief(first) for first in [leading(run.results)] if first]
    return run.problem or " ".join(reasons)


def _in_brief(result: Result) -> str:
    """A call that went wrong says so itself, whichever law made it."""
    return (
        cause(result)
        if result.failure and result.failure.hint
        else f"{result.case}: {cause(result)}"
    )


def check_is_marks(path: Path) -> None:
    """Refuse to replace anything but an earlier table of marks."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise ValueError(f"{path}: marks are written as CSV, so end the name with .csv")
    if not (path.exists() and path.stat().st_size):
        return
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        names = re.split("[,;\t]", file.readline(100_000).strip().replace('"', ""))
    fixed = [name for name in names if not name.endswith(tuple(f" ({tier})" for tier in TIERS))]
    if fixed != _FIRST_COLUMNS + _LAST_COLUMNS:
        raise ValueError(
            f"{path} is not a table of marks, or has columns of your own; write to another file"
        )


def write_marks(path: Path, rows: Sequence[Row]) -> None:
    """Write a CSV, with the byte-order mark by which Excel knows UTF-8."""
    used = {name for line in rows for name, value in line.items() if value is not None}
    names = dict.fromkeys(name for line in rows for name in line if name in used)
    columns = sorted(names, key=_LAST_COLUMNS.__contains__)
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        writer.writerows([_cell(line.get(name)) for name in columns] for line in rows)


def _cell(value: str | float | None) -> str | float:
    """A spreadsheet would run text that starts like a formula, so an apostrophe goes first."""
    if not isinstance(value, str):
        return "" if value is None else round(value, 6)
    text = printable(" ".join(value.split()))
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
