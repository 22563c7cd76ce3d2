"""A run as text: the laws by chapter, the leading failures, and each tier summed up."""

import re
import textwrap
from collections import Counter
from itertools import groupby

from .contract import CONTRACT, TIERS
from .results import Result, Run, Status, all_passed, overall

WIDTH = 100
EXPLAINED = 3  # failures shown with their example; one bug in a shared helper can break them all
NOTES_SHOWN = 5
_TIER_TITLES = {
    "mathematics": "Mathematics: on well-conditioned inputs",
    "numerics": "Numerics: on years, timestamps, extreme scales, integers and high degrees",
}


def checklist(run: Run) -> str:
    """Everything that a run prints. What matters most comes last, where the eye lands."""
    blocks = [f"Checklist for {run.title}"]
    blocks += [_laws(run, tier) for tier in TIERS]
    blocks += [notes(run), *_failures(run), _summary(run)]
    return printable("\n\n".join(filter(None, blocks)))


def explanation(results: list[Result], *, example: bool = True) -> str:
    """The most basic failure among one function's results, with the others folded."""
    first, *others = (result for result in results if result.failure)
    failure = first.failure
    assert failure
    parts = [
        _wrap(f"FAILED {first.function or first.chapter} ({first.tier}): ", first.claim, 2),
        _wrap("  Law:      ", first.case),
        _wrap("  Checked:  ", failure.what),
        _wrap("  Expected: ", failure.expected),
        _wrap("  Observed: ", failure.observed),
        _wrap("  Hint:     ", failure.hint or first.hint),
    ]
    if failure.code and example:
        parts.append(f"  To see it, paste this below your functions:\n\n{failure.code}\n")
    elif failure.code:
        parts.append(f"  For an example, add --functions {first.function}")
    if others:
        laws = "1 more law fails" if len(others) == 1 else f"{len(others)} more laws fail"
        parts.append(f"  {laws}, perhaps for the same reason. Fix this one first.")
    return "\n".join(filter(None, parts)).rstrip()


def notes(run: Run) -> str:
    """What could not be run at the top level of the file."""
    lines = [_wrap("Note: ", note) for note in run.notes[:NOTES_SHOWN]]
    if len(run.notes) > NOTES_SHOWN:
        lines.append(f"      ... and {len(run.notes) - NOTES_SHOWN} more.")
    return "\n".join(lines)


def tally(results: list[Result]) -> str:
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


def _laws(run: Run, tier: str) -> str:
    results = [result for result in run.results if result.tier == tier]
    if not results:
        return ""
    lines = [_TIER_TITLES[tier], "=" * len(_TIER_TITLES[tier])]
    for chapter, in_chapter in groupby(results, lambda result: result.chapter):
        lines.append(chapter)
        laws = [list(cases) for _, cases in groupby(in_chapter, lambda result: result.law)]
        waiting = [cases for cases in laws if overall(cases) is Status.NOT_ATTEMPTED]
        folded = waiting if len(waiting) > 1 and run.internals is None else []
        for cases in (cases for cases in laws if cases not in folded):
            status = overall(cases)
            names = ", ".join(c.function for c in cases if c.status is status)
            named = cases[0].function and any(case.failure for case in cases)
            text = f"{cases[0].claim} [{names}]" if named else cases[0].claim
            lines.append(_wrap(f"  {status:13}  ", text))
        if folded:
            missing = {case.function for cases in folded for case in cases}
            text = f"{len(folded)} laws of {', '.join(n for n in CONTRACT if n in missing)}"
            lines.append(_wrap(f"  {Status.NOT_ATTEMPTED:13}  ", text))
    return "\n".join(lines)


def _failures(run: Run) -> list[str]:
    """A function's numerics wait until its mathematics is right."""
    leading: dict[str, list[Result]] = {}
    for tier in TIERS:
        failed = [r for r in run.results if r.tier == tier and r.status is Status.FAILED]
        for result in failed:
            group = leading.setdefault(result.function or result.law, [])
            if not group or group[0].tier == tier:
                group.append(result)
    groups = list(leading.values())
    basic = [group for group in groups if group[0].tier == "mathematics"]
    blocks = [explanation(group, example=i < EXPLAINED) for i, group in enumerate(basic)]
    # The numerics of several functions nearly always share one cause, so one is enough.
    return blocks + [explanation(group) for group in groups[len(basic) :][:1]]


def _summary(run: Run) -> str:
    lines = [line for tier in TIERS for line in _tier_summary(run, tier)]
    lines += ["", _wrap("", _next_step(run)), f"Repeat this run with --hypothesis-seed {run.seed}"]
    return "\n".join(lines)


def _tier_summary(run: Run, tier: str) -> list[str]:
    """A law counts once for each function that it judges, so the lines add up to the total."""
    results = [r for r in run.results if r.tier == tier and r.status is not Status.DEMONSTRATION]
    if not results:
        return []
    lines, missing = [f"{tier.capitalize()}: {tally(results)}"], []
    for name in [*CONTRACT, ""]:
        own = [result for result in results if result.function == name]
        if own and overall(own) is Status.NOT_ATTEMPTED:
            missing.append(name)
        elif own:
            lines.append(f"  {name or 'demonstrations':22}{tally(own)}")
    if missing:
        lines.append(_wrap(f"  {Status.NOT_ATTEMPTED:22}", ", ".join(missing)))
    return lines


def _next_step(run: Run) -> str:
    failed = {result.tier for result in run.results if result.status is Status.FAILED}
    passed = {result.tier for result in run.results if result.status is Status.PASSED}
    unfinished = [
        name
        for (_, name), results in run.by_function().items()
        if any(result.status is Status.NOT_ATTEMPTED for result in results)
    ]
    if "mathematics" in failed:
        return "Next: start with the first failure explained above."
    if failed and "mathematics" in passed:
        return (
            "Your mathematics is right. Next: make it hold in floating point, starting with the "
            'numerics failure above. To leave that tier out, add -m "not numerics".'
        )
    if failed:
        return "Next: start with the numerics failure explained above."
    if unfinished:
        return f"No law fails. Next: write {unfinished[0]}."
    judged = [result for result in run.results if result.status is not Status.DEMONSTRATION]
    return "Every law holds." if judged and all_passed(judged) else "No law fails unexpectedly."
