"""Judging a training run by its two loss curves."""

from dataclasses import dataclass, field, fields
from enum import StrEnum
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from overfit.polynomial.inputs import Floats

from .labels import shown
from .trend import Trend, measure, spread

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST_POINTS = 3
RISE = 0.03  # of validation loss above its trough
FALL = 0.08  # of validation loss per length of the run: 2% from a quarter more training
SLOWEST_FALL = 0.04  # the same, for a loss that has fallen little in all
BLOW_UP = float(np.log(1.5))
EXPLOSION = float(np.log(10))
WIDE_GAP = 0.25  # of the validation loss
REGULARISE = "add data or augmentation, regularise more, or shrink the model"


class HistoryVerdict(StrEnum):
    """What a run's losses show."""

    OVERFIT = "overfit"
    IMPROVING = "improving"
    PLATEAU = "plateau"
    OPTIMIZATION_FAILURE = "optimization_failure"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, eq=False)
class Losses:
    """One logged curve. Epochs never drop but may repeat, and NaN is a loss that was NaN."""

    epochs: Floats
    values: Floats
    name: str

    @property
    def positions(self) -> Floats:
        """The epochs, with the points that share one spread evenly up to it."""
        distinct, index, counts = np.unique(self.epochs, return_inverse=True, return_counts=True)
        length = np.diff(distinct).min() if len(distinct) > 1 else 1.0
        later = np.cumsum(counts)[index] - 1 - np.arange(len(index))
        return np.asarray(self.epochs - length * later / counts[index])

    @property
    def lowest(self) -> int | None:
        """The index of the lowest finite loss."""
        finite = np.isfinite(self.values)
        return int(np.where(finite, self.values, np.inf).argmin()) if finite.any() else None

    def finite(self) -> tuple[Floats, Floats]:
        """The positions and values of the finite losses."""
        kept = np.isfinite(self.values)
        return self.positions[kept], self.values[kept]


@dataclass(frozen=True, eq=False)
class History:
    """The verdict on a run. The losses and `gap` are those at `best_epoch`, or None."""

    verdict: HistoryVerdict
    best_epoch: float | None
    best_step: float | None
    runs: int
    unit: str
    train_loss: float | None
    validation_loss: float | None
    gap: float | None
    final_gap: float | None
    evidence: str
    next_step: str
    notes: tuple[str, ...]
    training: Losses = field(repr=False)
    validation: Losses = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the curves, ready for `json.dumps`."""
        names = {"training_column": self.training.name, "validation_column": self.validation.name}
        return {f.name: getattr(self, f.name) for f in fields(self) if f.repr} | names

    def plot(self) -> "Figure":
        """Both curves, with the epoch to keep."""
        from .plot import history_figure

        return history_figure(self)

    def __str__(self) -> str:
        lines = [f"Verdict: {self.verdict}. {self.evidence}"]
        if self.best_epoch is not None:
            step = "" if self.best_step is None else f" (step {self.best_step})"
            line = f"Best {self.unit}: {shown(self.best_epoch)}{step}, with validation loss"
            line += f" {self.validation_loss:.4g}"
            if self.gap is not None:
                line += f", training loss {self.train_loss:.4g} and a gap of {self.gap:.3g}"
            lines.append(f"{line}.")
        lines += [f"Next: {self.next_step}", *(f"Note: {note}" for note in self.notes)]
        return "\n".join(fill(line, 100, subsequent_indent="  ") for line in lines)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))


Finding = tuple[HistoryVerdict, str, str]  # with its evidence and the next step


def judge(
    training: Losses,
    validation: Losses,
    *,
    steps: Floats | None = None,
    unit: str = "epoch",
    runs: int = 1,
    notes: tuple[str, ...] = (),
    comparable: bool = True,
) -> History:
    """Judge one run. `steps` are the optimiser's, one for each validation point.

    Unless the two losses are `comparable`, nothing is concluded from their gap.
    """
    best = validation.lowest
    best_epoch = best_step = train_loss = validation_loss = gap = final_gap = None
    if best is not None:
        best_epoch = _label(validation.epochs[best])
        validation_loss = float(validation.values[best])
        if steps is not None and np.isfinite(steps[best]):
            best_step = _label(steps[best])
        if training.lowest is not None:
            positions, values = validation.finite()
            train_loss = _training_at(training, positions, int(values.argmin()))
            gap = validation_loss - train_loss
            final_gap = float(values[-1]) - _training_at(training, positions, len(values) - 1)
    keep = f"{unit} {shown(best_epoch or 0)}"
    verdict, evidence, next_step = (
        _non_finite(training, validation, unit)
        or _blow_up(training, validation)
        or _too_short(validation, keep)
        or _course(training, validation, final_gap if comparable else None, keep)
    )
    return History(
        verdict=verdict,
        best_epoch=best_epoch,
        best_step=best_step,
        runs=runs,
        unit=unit,
        train_loss=train_loss,
        validation_loss=validation_loss,
        gap=gap,
        final_gap=final_gap,
        evidence=evidence,
        next_step=next_step,
        notes=notes,
        training=training,
        validation=validation,
    )


def _label(number: float) -> float:
    return int(number) if float(number).is_integer() else float(number)


def _training_at(training: Losses, validated: Floats, index: int) -> float:
    """The mean training loss since the validation before this one, over one epoch at most."""
    positions, values = training.finite()
    end = validated[index]
    start = max(end - 1, validated[index - 1] if index else -np.inf)
    recent = values[(positions > start) & (positions <= end)]
    return float(recent.mean() if len(recent) else np.interp(end, positions, values))


def _trend(losses: Losses) -> Trend | None:
    positions, values = losses.finite()
    return measure(positions, values) if len(values) > 1 else None


def _non_finite(training: Losses, validation: Losses, unit: str) -> Finding | None:
    cures = {
        "Training": (training, "Lower the learning rate, clip the gradients, and check the inputs"),
        "Validation": (validation, "If training loss is sound, check the validation data"),
    }
    for kind, (losses, cure) in cures.items():
        finite = np.flatnonzero(np.isfinite(losses.values))
        first = finite[-1] + 1 if len(finite) else 0
        if first < len(losses.values):
            return (
                HistoryVerdict.OPTIMIZATION_FAILURE,
                f"{kind} loss is not finite from {unit} {shown(losses.epochs[first])} on.",
                f"{cure} for NaN. In half precision, try bfloat16 or full precision.",
            )
    return None


def _blow_up(training: Losses, validation: Losses) -> Finding | None:
    positions, values = training.finite()
    if len(values) < 2:
        return None
    train, held_out = measure(positions, values), _trend(validation)
    if train.points[-1] - train.smooth[0] < EXPLOSION:
        # A change of augmentation or an unlucky batch raises training loss alone.
        spared = (
            held_out is not None
            and held_out.positions[-1] >= np.quantile(positions, 0.9)
            and held_out.points[-1] - held_out.smooth.min() < RISE
        )
        if spared or len(values) < FEWEST_POINTS:
            return None
    if not (_climbed(train, values, held_out) or _leapt(train, values)):
        return None
    return (
        HistoryVerdict.OPTIMIZATION_FAILURE,
        f"Training loss blew up, from {train.level.min():.4g} to {values[-1]:.4g}.",
        "Lower the learning rate or warm it up, and clip the gradients.",
    )


def _climbed(train: Trend, values: Floats, held_out: Trend | None) -> bool:
    """Whether training loss went up and stayed up.

    A small loss jumps about by large factors, so the climb must also undo a third of the progress
    since the second point, or multiply both losses tenfold.
    """
    start, lowest = train.level[1 if len(values) > 5 else 0], train.level.min()
    undone = np.median(values[-max(3, len(values) // 25) :]) - lowest > (start - lowest) / 3
    rise = train.rise()
    both = held_out is not None and min(rise, held_out.rise()) > EXPLOSION
    return bool(undone or both) and rise > max(BLOW_UP, 2 * train.margin(train.width, 3))


def _leapt(train: Trend, values: Floats) -> bool:
    """Whether the last training loss leapt above the start and above every earlier spike."""
    highest = values[len(values) // 4 : -3].max(initial=train.level[0])
    leap = train.points[-1] - train.smooth.min()
    return bool(values[-1] > highest and leap > max(BLOW_UP, 2 * train.margin(1, train.width)))


def _too_short(validation: Losses, best: str) -> Finding | None:
    """Fewer than three losses, or three with a turn that one stray point could have made."""
    positions, values = validation.finite()
    n = len(values)
    if n > FEWEST_POINTS:
        return None
    evidence = f"A trend needs {FEWEST_POINTS} validation losses, and this run has {n or 'none'}."
    if n == FEWEST_POINTS:
        trend = measure(positions, values)
        first, second = np.diff(trend.points)
        peak = first > RISE and second < -RISE
        if not (peak or (second > RISE and not trend.rise())):
            return None
        course = ", ".join(f"{value:.4g}" for value in values)
        evidence = f"Validation loss went {course}, and three points cannot tell that from noise."
    if not n:
        cure = "Log the loss on held-out data too."
    elif values[-1] > values.min():
        cure = f"Keep {best}, and validate more often to see whether the rise is real."
    else:
        cure = "Validate more often, or train longer."
    return HistoryVerdict.INCONCLUSIVE, evidence, cure


def _course(training: Losses, validation: Losses, gap: float | None, best: str) -> Finding:
    """The verdict on a run that did not fail."""
    positions, values = validation.finite()
    held_out, train = measure(positions, values), _trend(training)
    # A loss with a high floor moves by small shares, so its pace is set against its whole fall.
    least = float(np.clip(np.ptp(held_out.smooth) / 2, SLOWEST_FALL, FALL))
    rise, rate = held_out.rise(), held_out.fall_rate(least)
    # After a warm-up or a restart the curve may be above its trough, yet about to pass it.
    recovering = held_out.trough < np.median(positions) and rate > 2 * rise
    if recovering or (rate and rise <= RISE):
        return (
            HistoryVerdict.IMPROVING,
            f"Validation loss is still falling, and ends at {values[-1]:.4g}.",
            "Train longer.",
        )
    if rise <= RISE:
        return _plateau(train, values, gap, best)
    risen = f"Validation loss rose from {values.min():.4g} to {values[-1]:.4g}"
    if train is None or _kept_falling(train, held_out.trough):
        return (
            HistoryVerdict.OVERFIT,
            f"{risen} while training loss fell." if train else f"{risen}.",
            f"Keep {best}. To do better than that, {REGULARISE}.",
        )
    return (
        HistoryVerdict.PLATEAU,
        f"{risen}, but training loss did not fall: training has stalled or is unsteady.",
        f"Keep {best}, and try a lower learning rate.",
    )


def _kept_falling(train: Trend, since: float) -> bool:
    """Whether training loss fell, and has not gone back up since that position."""
    later = train.points[train.positions > since]
    typical = np.median(later) if len(later) else train.smooth[-1]
    then = np.interp(since, train.positions, train.smooth)
    margin = train.margin(train.width, train.width)
    return bool(typical < train.smooth[0] + margin and typical <= then + margin)


def _plateau(train: Trend | None, values: Floats, gap: float | None, best: str) -> Finding:
    level = float(np.median(values[-3:]))
    evidence = f"Validation loss is neither clearly falling nor rising, at about {level:.4g}."
    if (np.diff(values[-4:]) < 0).all():
        evidence = (
            f"Validation loss has levelled off: its last fall was from {values[-2]:.4g} "
            f"to {values[-1]:.4g}."
        )
    wide = WIDE_GAP * (level if values.min() >= 0 else spread(values))
    if gap is not None and gap - max(values[-1] - level, 0) > wide:  # not by one high last point
        evidence += f" It ends {gap:.3g} above training loss, a wide gap: that is overfitting"
        evidence += " which stopping earlier will not cure."
        cure = REGULARISE
    elif train and train.smooth[0] - train.smooth.min() < RISE:
        evidence += " Training loss never fell."
        cure = "try another learning rate, and check that the model can memorise one batch"
    else:
        # Only a gap that is known to be narrow speaks for more capacity.
        cure = "try a lower learning rate" + ("" if gap is None else ", or a larger model")
    return HistoryVerdict.PLATEAU, evidence, f"Keep {best}. To do better than that, {cure}."
