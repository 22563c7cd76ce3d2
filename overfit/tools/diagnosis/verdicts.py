"""From measured levers to a verdict, and the sentence that explains it."""

from dataclasses import dataclass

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
    levers: list[Lever]  # best first
    wide_gap: bool
    diverged: bool
    rows: int
    exact: bool  # from closed forms, which hold on few rows too
    tuned: bool  # a capacity setting was tried, here or by the model itself
    resolution: float  # the least difference in error that means anything


def judge(evidence: Evidence) -> tuple[Verdict, str]:
    """The verdict and its reason."""
    if evidence.diverged:
        best = next((f" Try {lever}." for lever in evidence.levers if lever.clear), "")
        return Verdict.OPTIMIZATION_FAILURE, (
            "Training diverged or never got under way: the model does far worse than a constant "
            f"on its own training rows. Standardise X and y, and check the learning rate.{best}"
        )
    winners = [lever for lever in evidence.levers if lever.clear]
    needed = ROWS_TO_FIND_FAULT if winners or evidence.exact else ROWS_TO_CLEAR
    if evidence.rows < needed:
        return Verdict.INCONCLUSIVE, (
            f"{evidence.rows} rows are too few to tell one setting from another. "
            f"{ROWS_TO_CLEAR} or more would be a start."
        )
    return _fault(evidence, winners) if winners else _no_fault(evidence)


def _fault(evidence: Evidence, winners: list[Lever]) -> tuple[Verdict, str]:
    best = winners[0]
    if evidence.train < FITTED * evidence.validation:
        best = next((lever for lever in winners if lever.change is Change.LESS_CAPACITY), best)
    for lever in winners:
        # A wider network also helps one that is undertrained, so training need not be the best.
        if (
            lever.change in TRAINING
            and _fits_closer(lever, evidence)
            and lever.gain > best.gain / 2
        ):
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


def _no_fault(evidence: Evidence) -> tuple[Verdict, str]:
    for lever in evidence.levers:
        seen = evidence.validation - lever.validation_error > evidence.resolution
        if seen and lever.gain > 0.15 and lever.gain + lever.standard_error > 0.5:
            return Verdict.INCONCLUSIVE, (
                f"One change may be much better or no better ({lever}). About "
                f"{4 * evidence.rows:,} rows would halve that uncertainty and should settle it."
            )
    if not evidence.wide_gap:
        return Verdict.GOOD, "Nothing tried does clearly better, and the gap is small."
    if not evidence.tuned:
        return Verdict.INCONCLUSIVE, (
            "The gap is large, but whether less capacity would help could not be tried. "
            "Naming a setting with capacity= would settle it."
        )
    return Verdict.BEST_AVAILABLE, (
        "Nothing tried does clearly better, though the large gap shows that the model overfits."
    )


def _fits_closer(lever: Lever, evidence: Evidence) -> bool:
    return lever.train_error < 0.85 * evidence.train
