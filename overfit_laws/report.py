"""A run as text: the leading failures, then a line for each function, then the next step."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import groupby

from .results import TIERS, Result, Run, Status, all_passed, overall

WIDTH = 100
EXAMPLES = 2  # failures shown with their example; one bug in a shared helper can break them all
EXAMPLE_LINES = 16
LONE_EXAMPLE_LINES = 100  # more would scroll the only failure out of sight
NOTES_SHOWN = 3
_TIER_TITLES = {
    "mathematics": "Mathematics: on well-conditioned inputs",
    "numerics": "Numerics: on inputs that floating point finds hard",
}
_ROLES = {
    "failed": r"^FAILED|(?<=  )failed\b",
    "passed": r"(?<=  )passed\b",
    "named": r"(?<=^  )Behaves like:.*",
}
_COLOURS = {"failed": "1;31", "passed": "32", "named": "1;33"}


def checklist(run: Run, everything: bool = False) -> str:
    """All that a run prints. With `everything`, that includes each law and each example."""
    blocks = [f"Checklist for {run.title}", *_failures(run, everything)]
    blocks += [notes(run, None if everything else NOTES_SHOWN)]
    blocks += [_laws(run, tier) for tier in TIERS if everything]
    closing = f"{_wrap('', _next_step(run))}\nRepeat this run with --hypothesis-seed {run.seed}"
    return printable("\n\n".join(filter(None, [*blocks, _table(run), closing])))


def highlighted(text: str, mark: Callable[[str, str], str]) -> str:
    """A checklist with `mark(role, words)` in place of the words that matter most."""
    pattern = "|".join(f"(?P<{role}>{words})" for role, words in _ROLES.items())
    return re.sub(pattern, lambda m: mark(str(m.lastgroup), m[0]), text, flags=re.MULTILINE)


def coloured(text: str) -> str:
    """A checklist for a terminal."""
    return highlighted(text, lambda role, words: f"\x1b[{_COLOURS[role]}m{words}\x1b[0m")


def explanation(result: Result, lines: int | None = None) -> str:
    """A failure in plain words, with its example unless that takes more than so many lines."""
    failure = result.failure
    assert failure
    parts = [
        _wrap(f"FAILED {result.function or result.chapter} ({result.tier}): ", cause(result), 2)
    ]
    if failure.behaves_like:
        parts.append(f"  Behaves like: {failure.behaves_like}")
    if failure.declare:
        declared = ", ".join(f'"{name}"' for name in failure.declare)
        parts.append(f"  For teachers: to accept this, declare conventions=[{declared}].")
    parts += [
        _wrap("  Course:   ", failure.course and f"it asks for {failure.course}"),
        _wrap("  Checked:  ", "" if failure.hint else failure.what),  # or the heading says it
        _wrap("  Expected: ", failure.expected),
        _wrap("  Observed: ", failure.observed),
        _wrap("  Hint:     ", failure.hint or ("" if failure.behaves_like else result.hint)),
        _wrap("  Law:      ", result.case),
    ]
    if failure.code and (lines is None or failure.code.count("\n") < lines):
        parts.append(f"  To see it, paste this below your functions:\n\n{failure.code}")
    elif failure.code:
        parts.append("  For an example, add --all.")
    return "\n".join(filter(None, parts))


def cause(result: Result) -> str:
    """A failure in one line: the claim that is broken or, if the call went wrong, how."""
    failure = result.failure
    if not (failure and failure.hint):
        return result.claim
    observed = failure.observed.partition("\n")[0]
    return f"{failure.what[0].upper()}{failure.what[1:]}: {observed}"


def leading(results: Iterable[Result]) -> Result | None:
    """The most basic failure: a new one before a known one, and mathematics before numerics."""
    failed = [result for result in results if result.failure]
    return min(
        failed, key=lambda r: (r.status is Status.EXPECTED, TIERS.index(r.tier)), default=None
    )


def notes(run: Run, most: int | None = None) -> str:
    """What could not be run at the top level of the file, and other remarks."""
    lines = [_wrap("Note: ", note) for note in run.notes[:most]]
    if len(run.notes) > len(lines):
        lines.append(f"      ... and {len(run.notes) - len(lines)} more, which --all shows.")
    return "\n".join(lines)


def tally(results: Iterable[Result]) -> str:
    counts = Counter(result.status for result in results)
    order = dict.fromkeys([Status.PASSED, *Status])
    return ", ".join(f"{counts[status]} {status}" for status in order if counts[status])


def printable(text: str) -> str:
    """A learner's names and messages with their control characters spelt out."""
    unsafe = r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]"
    return re.sub(unsafe, lambda match: ascii(match[0])[1:-1], text)


def _wrap(label: str, text: str, indent: int | None = None) -> str:
    margin = " " * (indent or len(label))
    return "\n".join(
        textwrap.fill(
            line,
            WIDTH,
            initial_indent=margin if number else label,
            subsequent_indent=margin,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for number, line in enumerate(text.splitlines())
    )


def _failures(run: Run, everything: bool) -> list[str]:
    """Each function's most basic failure. Its numerics wait until its mathematics is right."""
    groups: dict[str, list[Result]] = {name: [] for name in run.functions}
    for result in run.results:
        if result.status is Status.FAILED:
            groups.setdefault(result.function or result.law, []).append(result)
    firsts = [first for group in groups.values() if (first := leading(group))]
    basic = [first for first in firsts if first.tier == TIERS[0]]
    numerical = [first for first in firsts if first.tier != TIERS[0]]
    if everything:
        return [explanation(first) for first in basic + numerical]
    # The numerics of several functions nearly always share one cause, so one is enough.
    shown = basic + numerical[:1]
    most = LONE_EXAMPLE_LINES if len(shown) == 1 else EXAMPLE_LINES
    return [explanation(first, most if i < EXAMPLES else 0) for i, first in enumerate(shown)]


def _laws(run: Run, tier: str) -> str:
    results = [result for result in run.results if result.tier == tier]
    if not results:
        return ""
    lines = [_TIER_TITLES[tier], "=" * len(_TIER_TITLES[tier])]
    for chapter, in_chapter in groupby(results, lambda result: result.chapter):
        lines.append(chapter)
        for cases in (list(each) for _, each in groupby(in_chapter, lambda result: result.law)):
            status = overall(cases)
            text = "\n".join([cases[0].claim, *(case.case for case in cases if case.failure)])
            lines.append(_wrap(f"  {status:14}  ", text))
    return "\n".join(lines)


def _table(run: Run) -> str:
    """A line for each function, and for each chapter with tests that judge none."""
    groups = run.by_function()
    for result in run.results:
        if not result.function and result.status is not Status.DEMONSTRATION:
            groups.setdefault((result.tier, result.chapter), []).append(result)
    tiers = [tier for tier in TIERS if any(key[0] == tier for key in groups)]
    rows, missing = [["", *tiers]], []
    for name in dict.fromkeys(name for _, name in groups):
        cells = [groups.get((tier, name), []) for tier in tiers]
        if all(overall(cell) is Status.NOT_ATTEMPTED for cell in cells if cell):
            missing.append(name)
        else:
            rows.append([name, *map(_cell, cells)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "   ".join(map(str.ljust, row, widths)) for row in rows if len(rows) > 1]
    lines += [_wrap(f"  {Status.NOT_ATTEMPTED}: ", ", ".join(missing))] if missing else []
    return "\n".join(line.rstrip() for line in lines)


def _cell(results: list[Result]) -> str:
    if not results:
        return ""
    status = overall(results)
    count = sum(result.status is status for result in results)
    laws = "1 law" if count == 1 else f"{count} laws"
    return f"{status} {laws}" if status is Status.PASSED else str(status)


def _next_step(run: Run) -> str:
    failed = {result.tier for result in run.results if result.status is Status.FAILED}
    passed = {result.tier for result in run.results if result.status is Status.PASSED}
    unfinished = [
        name
        for (_, name), results in run.by_function().items()
        if any(result.status is Status.NOT_ATTEMPTED for result in results)
    ]
    if "mathematics" in failed:
        return "Next: start with the first failure above. --all lists every law."
    if failed and "mathematics" in passed:
        return (
            "Your mathematics is right. Next: make it hold in floating point, starting with the "
            'numerics failure above. To leave that tier out, add -m "not numerics".'
        )
    if failed:
        return "Next: start with the numerics failure above."
    if unfinished:
        return f"No law fails. Next: write {unfinished[0]}."
    beside = (Status.DEMONSTRATION, Status.DOES_NOT_APPLY)
    judged = [result for result in run.results if result.status not in beside]
    return "Every law holds." if judged and all_passed(judged) else "No law fails unexpectedly."
