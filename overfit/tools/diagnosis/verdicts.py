"""From measured levers to a verdict, and the sentence that explains it."""

from dataclasses import dataclass
from typing import Any

from .alternatives import Baseline
from .report import Change, Lever, Verdict

TRAINING = (Change.LONGER_TRAINING, Change.GENTLER_TRAINING)
ROWS_TO_FIND_FAULT = 15
ROWS_TO_CLEAR = 30
FITTED = 0.1  # training error as a share of validation error, below which little is left to fit


@dataclass(frozen=True)
class Evidence:
    """All that a verdict rests on."""

    train: float
    validation: float
    standard_error: float
    lead: float  # the standard errors by which the model beats the best constant
    levers: list[Lever]  # best first
    settings: dict[str, Any]  # the model's own
    method: str
    wide_gap: bool
    diverged: bool = False
    exact: bool = False  # from closed forms, which hold on few rows too
    tuned: bool = True  # a capacity setting was tried, here or by the model itself


def judge(evidence: Evidence, rows: int, baseline: Baseline) -> tuple[Verdict, str]:
    """The verdict and its reason."""
    if evidence.diverged:
        best = next((f" Try {lever}." for lever in evidence.levers if lever.clear), "")
        return Verdict.OPTIMIZATION_FAILURE, (
            "Training diverged or never got under way: the model fails, or does far worse than "
            f"a constant, on its training rows. Standardise X and y, and check the learning "
            f"rate.{best}"
        )
    winners = [lever for lever in evidence.levers if lever.clear]
    needed = ROWS_TO_FIND_FAULT if winners or evidence.exact else ROWS_TO_CLEAR
    if rows < needed:
        return Verdict.INCONCLUSIVE, (
            f"{rows} rows are too few to tell one setting from another. "
            f"{ROWS_TO_CLEAR} or more would be a start."
        )
    if evidence.lead <= 1:
        skilled = [lever for lever in evidence.levers if has_skill(lever, baseline)]
        if not skilled:
            return Verdict.NO_SKILL, (
                "Neither the model nor anything tried beats a constant prediction by more than a "
                "standard error. Check that y lines up with X, and look for better inputs."
            )
        # Any sure gain matters to a model that has none.
        winners = winners or [x for x in skilled if x.lead > 2 and x.gain > 2 * x.standard_error]
        if not winners and evidence.lead <= 0:
            return Verdict.INCONCLUSIVE, (
                f"The model does no better than a constant, though one change may ({skilled[0]}). "
                f"About {4 * rows:,} rows should settle it."
            )
    return _fault(evidence, winners) if winners else _no_fault(evidence, rows, baseline.resolution)


def has_skill(lever: Lever, baseline: Baseline) -> bool:
    """A clear gain may also show it by size, where a few rows leave the standard error wide."""
    return not lever.lead <= 1 or (lever.clear and lever.validation_error < 0.85 * baseline.error)


def _fault(evidence: Evidence, winners: list[Lever]) -> tuple[Verdict, str]:
    best = winners[0]
    if evidence.train < FITTED * evidence.validation:
        best = next((lever for lever in winners if lever.change is Change.LESS_CAPACITY), best)
    for lever in winners:
        # A wider network also helps one that is undertrained, so training need not be the best.
        trains_better = lever.change in TRAINING and _fits_closer(lever, evidence)
        if trains_better and lever.gain > best.gain / 2:
            return Verdict.OPTIMIZATION_FAILURE, (
                f"Training is at fault, not capacity: {lever.change} lowers both errors ({lever})."
            )
    if best.change is Change.RICHER_FAMILY:
        return Verdict.UNDERFIT, (
            f"No setting tried does clearly better, but a richer family does ({best})."
        )
    simpler = best.change in (Change.LESS_CAPACITY, Change.GENTLER_TRAINING)
    if simpler and _fits_closer(best, evidence):
        # A smoother kernel can fit the training rows better too. It then cures overfitting only
        # if there is a gap, and more capacity is no cure as well.
        loosening_helps = any(lever.change is Change.MORE_CAPACITY for lever in winners)
        simpler = evidence.train < 0.9 * evidence.validation and not loosening_helps
    if simpler:
        return Verdict.OVERFIT, (
            f"The model fits noise: holding it back does clearly better ({best})."
        )
    return Verdict.UNDERFIT, (
        f"The model misses real structure: a closer fit does clearly better ({best})."
    )


def _no_fault(evidence: Evidence, rows: int, resolution: float) -> tuple[Verdict, str]:
    for lever in evidence.levers:
        seen = evidence.validation - lever.validation_error > resolution
        if seen and lever.gain > 0.15 and lever.gain + lever.standard_error > 0.5:
            return Verdict.INCONCLUSIVE, (
                f"One change may be much better or no better ({lever}). About "
                f"{4 * rows:,} rows would halve that uncertainty and should settle it."
            )
    if not evidence.wide_gap:
        return Verdict.GOOD, "Nothing tried does clearly better, and the gap is small."
    if not evidence.tuned:
        return Verdict.INCONCLUSIVE, (
            "The gap is large, but whether less capacity would help could not be tried. "
            "Naming a setting with capacity= would settle it."
        )
    return Verdict.BEST_AVAILABLE, (
        "Nothing tried does clearly better, though the model fits its training rows far better "
        "than new ones."
    )


def _fits_closer(lever: Lever, evidence: Evidence) -> bool:
    return lever.train_error < 0.85 * evidence.train
