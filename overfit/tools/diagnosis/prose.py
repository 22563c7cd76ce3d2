"""A report as plain sentences."""

import math
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .report import Report

WIDTH = 96
LEVERS_SHOWN = 6
SIMULATED = " The folds left a close call, so some gains also weigh a simulation of new rows."


def describe(report: "Report") -> str:
    """The verdict first, then the evidence, the levers, the forecast and what to beware of."""
    blocks = [
        _wrap(f"Verdict: {report.verdict}. {report.explanation}"),
        _wrap(_evidence(report)),
        _wrap(report.target.summary) if report.target else "",
        _listed("Levers, best first", _levers(report)),
        _wrap(f"More data: {report.forecast.summary}"),
        _regions(report),
        _listed("Not tried", report.not_tried),
        _listed("Warnings", report.warnings),
    ]
    return "\n\n".join(filter(None, blocks))


def number(value: float) -> str:
    """Three significant digits, written out in full up to a billion."""
    return f"{float(f'{value:.3g}'):,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.3g}"


def _evidence(report: "Report") -> str:
    spread = f" ± {number(report.standard_error)}" if math.isfinite(report.standard_error) else ""
    gap = 0 if abs(report.gap) < 1e-9 * report.train_error else report.gap  # rounding alone
    simulated = any(lever.fold_gain is not None for lever in report.levers)
    return (
        f"Training error is {number(report.train_error)} and validation error is "
        f"{number(report.validation_error)}{spread}, so the gap is {number(gap)} "
        f"({report.loss}; {report.rows:,} rows; {report.method}). "
        f"The best constant prediction has an error of {number(report.baseline_error)}."
        f"{SIMULATED if simulated else ''}"
    )


def _levers(report: "Report") -> list[str]:
    lines = []
    for lever in [x for x in report.levers if round(x.gain, 2)][:LEVERS_SHOWN]:
        notes = [str(lever.change)]
        if lever.label == lever.setting and lever.value:
            notes.append(str(lever.value))
        if lever.fold_gain is not None:
            notes.append(f"{lever.fold_gain:.0%} lower on the folds alone")
        if lever.gain > 0 and report.verdict == "no_skill":
            notes.append("not clearly better than a constant")
        elif lever.gain > 0 and not lever.clear:
            notes.append("not a clear gain")
        lines.append(f"{lever} ({'; '.join(notes)})")
    return lines


def _regions(report: "Report") -> str:
    high = sorted((r for r in report.regions if r.stands_out), key=lambda r: -r.ratio)
    if report.regions and not high:
        return "No region, class or group has more of the error than chance explains."
    lines = [f"{r.by} {r.label}: {r.ratio:.1f} times the average, on {r.rows:,} rows" for r in high]
    return _listed("Where the error concentrates", lines[:5])


def _listed(title: str, items: Iterable[str]) -> str:
    lines = [_wrap(item, "  - ") for item in items]
    return "\n".join([f"{title}:", *lines]) if lines else ""


def _wrap(text: str, bullet: str = "") -> str:
    # Names and labels come from the user's data, and must not steer the terminal.
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    indent = " " * len(bullet)
    return textwrap.fill(
        shown, WIDTH, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False
    )
