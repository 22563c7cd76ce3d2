"""Judging a training run by its two loss curves."""

import re
from dataclasses import dataclass, field, fields
from enum import StrEnum
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from overfit.polynomial.inputs import Floats

from .trend import Trend, measure, run_scale

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEWEST_POINTS = 3
# Changes are shares of how far the run fell; see `trend`.
RISE = 0.03  # of validation loss above its trough
FALL = 0.08  # of validation loss per length of the run: 2% from a quarter more training
BLOW_UP = float(np.log(1.5))
EXPLOSION = float(np.log(10))
WIDE_GAP = 0.15
REGULARISE = "add data or augmentation, regularise more, or shrink the model"
# A score is judged as the loss that is its negative, and the evidence is then put in its own words.
_OPPOSITES = {"rose": "fell", "falling": "rising", "fall": "rise", "above": "below"}
SCORE_WORDS = _OPPOSITES | {b: a for a, b in _OPPOSITES.items()}
SCORE_WORDS |= {"loss": "score", "losses": "scores", "blew up": "collapsed"}


class HistoryVerdict(StrEnum):
    """What a run's losses show."""

    OVERFIT = "overfit"
    IMPROVING = "improving"
    PLATEAU = "plateau"
    OPTIMIZATION_FAILURE = "optimization_failure"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True, eq=False)
class Losses:
    """One curve as it was logged, NaN included. `sign` is -1 for a score, and epochs may repeat."""

    epochs: Floats
    values: Floats
    name: str
    sign: int = 1

    @property
    def kind(self) -> str:
        return "loss" if self.sign > 0 else "score"

    @property
    def positions(self) -> Floats:
        """The epochs, with the points that share one spread evenly up to it."""
        epochs = np.maximum.accumulate(self.epochs)
        distinct, index, counts = np.unique(epochs, return_inverse=True, return_counts=True)
        length = np.diff(distinct).min() if len(distinct) > 1 else 1.0
        later = np.cumsum(counts)[index] - 1 - np.arange(len(index))
        return np.asarray(epochs - length * later / counts[index])

    @property
    def best(self) -> int | None:
        """The index of the best finite value."""
        finite = np.flatnonzero(np.isfinite(self.values))
        return int(finite[(self.sign * self.values[finite]).argmin()]) if len(finite) else None

    def finite(self) -> tuple[Floats, Floats]:
        """The positions of the finite values, and those values as losses."""
        kept = np.isfinite(self.values)
        return self.positions[kept], self.sign * self.values[kept]

    def say(self, sentence: str, *losses: float) -> str:
        """A sentence on a loss, with its figures at each {}, as it applies to this curve."""
        if self.sign < 0:
            sentence = re.sub(r"blew up|\w+", lambda w: SCORE_WORDS.get(w[0], w[0]), sentence)
        return sentence.format(*(f"{self.sign * loss:.4g}" for loss in losses))


@dataclass(frozen=True, eq=False)
class History:
    """The verdict on a run. The losses and `gap` are those at `best_epoch`, or None."""

    verdict: HistoryVerdict
    best_epoch: float | None
    best_step: float | None
    runs: int
    unit: str
    metric: str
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
            line = f"Best {self.unit}: {shown(self.best_epoch)}{step}, with validation"
            line += f" {self.metric} {self.validation_loss:.4g}"
            if self.gap is not None:
                line += f", training {self.metric} {self.train_loss:.4g}"
                line += f" and a gap of {self.gap:.3g}"
            lines.append(f"{line}.")
        lines += [f"Next: {self.next_step}", *(f"Note: {note}" for note in self.notes)]
        return "\n".join(fill(line, 100, subsequent_indent="  ") for line in lines)

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(str(self))


Finding = tuple[HistoryVerdict, str, str]  # with its evidence and the next step


def shown(epoch: float) -> str:
    """An epoch or step for reading: whole, or to a few decimals."""
    return f"{epoch:.3g}" if abs(epoch) < 1 else f"{round(epoch, 3):.15g}"


def judge(
    training: Losses,
    validation: Losses,
    *,
    steps: Floats,
    unit: str,
    runs: int,
    notes: tuple[str, ...],
    comparable: bool,
) -> History:
    """Judge one run. `steps` are the optimiser's, one for each validation point, or NaN.

    Unless the two losses are `comparable`, nothing is concluded from their gap.
    """
    best, (positions, values) = validation.best, validation.finite()
    best_epoch = best_step = train_loss = validation_loss = gap = final_gap = None
    if best is not None:
        best_epoch, best_step = _label(validation.epochs[best]), _label(steps[best])
        validation_loss = float(validation.values[best])
        if training.best is not None:
            train_loss = training.sign * _training_at(training, positions, int(values.argmin()))
        if train_loss is not None and training.sign == validation.sign:
            gap = validation.sign * (validation_loss - train_loss)
            final_gap = float(values[-1]) - _training_at(training, positions, len(values) - 1)
    keep = f"Keep {unit} {shown(best_epoch or 0)}"
    if unit == "round":
        keep = f"Set the number of rounds (n_estimators, or iterations) to {shown(best_epoch or 0)}"
    run = Run(training, validation, keep)
    verdict, evidence, next_step = (
        _non_finite(training, validation, unit)
        or run.blow_up()
        or run.too_short()
        or run.course()
        or run.plateau(final_gap if comparable else None)
    )
    return History(
        verdict=verdict,
        best_epoch=best_epoch,
        best_step=best_step,
        runs=runs,
        unit=unit,
        metric=validation.kind,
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


def _label(number: float) -> float | None:
    if not np.isfinite(number):
        return None
    return int(number) if float(number).is_integer() else float(number)


def _training_at(training: Losses, validated: Floats, index: int) -> float:
    """The mean training loss since the validation before this one, over one epoch at most."""
    positions, values = training.finite()
    end = validated[index]
    start = max(end - 1, validated[index - 1] if index else -np.inf)
    recent = values[(positions > start) & (positions <= end)]
    return float(recent.mean() if len(recent) else np.interp(end, positions, values))


def _non_finite(training: Losses, validation: Losses, unit: str) -> Finding | None:
    cures = {
        "Training": (training, "Lower the learning rate, clip the gradients, and check the inputs"),
        "Validation": (validation, "If training loss is sound, check the validation data"),
    }
    for side, (losses, cure) in cures.items():
        finite = np.flatnonzero(np.isfinite(losses.values))
        first = finite[-1] + 1 if len(finite) else 0
        if first < len(losses.values):
            return (
                HistoryVerdict.OPTIMIZATION_FAILURE,
                f"{side} {losses.kind} is not finite from {unit} {shown(losses.epochs[first])} on.",
                f"{cure} for NaN. In half precision, try bfloat16 or full precision.",
            )
    return None


class Run:
    """The trends of a run's curves, and each verdict that they may support."""

    def __init__(self, training: Losses, validation: Losses, keep: str) -> None:
        self.training, self.validation, self.keep = training, validation, keep
        curves = training.finite(), validation.finite()
        (self.trained_at, self.trained), (_, self.values) = curves
        alike = self.trained if training.sign == validation.sign else self.trained[:0]
        self.scale = run_scale(alike, self.values)
        scales = max(self.scale, run_scale(self.trained, alike[:0])), self.scale
        self.train, self.held_out = (
            measure(*curve, scale) if len(curve[1]) > 1 else None
            for curve, scale in zip(curves, scales, strict=True)
        )

    def blow_up(self) -> Finding | None:
        train, held_out, values = self.train, self.held_out, self.trained
        if train is None:
            return None
        if train.points[-1] - train.smooth[0] < EXPLOSION:
            # A change of augmentation or an unlucky batch raises training loss alone.
            spared = (
                held_out is not None
                and held_out.positions[-1] >= np.quantile(self.trained_at, 0.9)
                and held_out.points[-1] - held_out.smooth.min() < RISE
            )
            if spared or len(values) < FEWEST_POINTS:
                return None
        if not (_climbed(train, values) or _leapt(train, values)):
            return None
        evidence = "Training loss blew up, from {} to {}."
        return (
            HistoryVerdict.OPTIMIZATION_FAILURE,
            self.training.say(evidence, train.level.min(), values[-1]),
            "Lower the learning rate or warm it up, and clip the gradients.",
        )

    def too_short(self) -> Finding | None:
        """Fewer than three losses, or three with a turn that one stray point could have made."""
        values, n = self.values, len(self.values)
        if n > FEWEST_POINTS:
            return None
        evidence = f"A trend needs three validation losses, and this run has {n or 'none'}."
        if self.held_out and n == FEWEST_POINTS:
            first, second = np.diff(self.held_out.points)
            peak = first > RISE and second < -RISE
            # A last step this small counts only if the first loss is an outlier.
            dwarfed = abs(second) > FALL / 3 and np.ptp(values[1:]) < FALL / 3 * np.ptp(values)
            if not (peak or dwarfed or (second > RISE and not self.held_out.rise())):
                return None
            evidence = (
                "Validation loss went {}, {}, {}, and three points cannot tell that from noise."
            )
        if not n:
            cure = "Log the loss on held-out data too."
        elif values[-1] > values.min():
            cure = f"{self.keep}, and validate more often to see whether the turn is real."
        else:
            cure = "Validate more often, or train longer."
        return HistoryVerdict.INCONCLUSIVE, self.validation.say(evidence, *values), cure

    def course(self) -> Finding | None:
        """The verdict on a run whose validation loss clearly falls or has clearly risen."""
        train, held_out, values, say = self.train, self.held_out, self.values, self.validation.say
        assert held_out is not None
        rise, rate = held_out.rise(), held_out.fall_rate(FALL)
        # After a warm-up or a restart the curve may be above its trough, yet about to pass it.
        recovering = held_out.trough < np.median(held_out.positions) and rate > 2 * rise > 0
        if recovering or (rate and rise <= RISE and values.argmin() >= len(values) // 2):
            evidence = say("Validation loss is still falling, and ends at {}.", values[-1])
            return HistoryVerdict.IMPROVING, evidence, "Train longer."
        if rise <= RISE:
            return None
        risen = say("Validation loss rose from {} to {}", values.min(), values[-1])
        if train is None or _kept_falling(train, held_out.trough):
            return (
                HistoryVerdict.OVERFIT,
                risen + self.training.say(" while training loss fell." if train else "."),
                f"{self.keep}. To do better than that, {REGULARISE}.",
            )
        stalled = ", but training loss did not fall: training has stalled or is unsteady."
        cure = f"{self.keep}, and try a lower learning rate."
        return HistoryVerdict.PLATEAU, risen + self.training.say(stalled), cure

    def plateau(self, gap: float | None) -> Finding:
        train, values, say = self.train, self.values, self.validation.say
        level = float(np.median(values[-3:]))
        evidence = say("Validation loss is neither clearly falling nor rising, at about {}.", level)
        if (np.diff(values[-4:]) < 0).all():
            evidence = "Validation loss has levelled off: its last fall was from {} to {}."
            evidence = say(evidence, *values[-2:])
        if train and train.smooth[0] - train.smooth.min() <= train.margin(1, train.width):
            evidence += self.training.say(" Training loss never fell.")
            cure = "try another learning rate, and check that the model can memorise one batch"
        elif gap is not None and gap - max(values[-1] - level, 0) > WIDE_GAP * self.scale:
            evidence += say(f" It ends {gap:.3g} above training loss, a wide gap: that is")
            evidence += " overfitting which stopping earlier will not cure."
            cure = REGULARISE
        else:
            # Only a gap that is known to be narrow speaks for more capacity.
            cure = "try a lower learning rate" + ("" if gap is None else ", or a larger model")
        return HistoryVerdict.PLATEAU, evidence, f"{self.keep}. To do better than that, {cure}."


def _climbed(train: Trend, values: Floats) -> bool:
    """Whether training loss went up and stayed up, undoing a third of its progress."""
    start, lowest = train.level[1 if len(values) > 3 else 0], train.level.min()
    undone = np.median(values[-max(3, len(values) // 25) :]) - lowest > (start - lowest) / 3
    return bool(undone) and train.rise() > max(BLOW_UP, 2 * train.margin(train.width, 3))


def _leapt(train: Trend, values: Floats) -> bool:
    """Whether the last training loss leapt above the start and above every earlier spike."""
    highest = values[len(values) // 4 : -3].max(initial=train.level[0])
    leap = train.points[-1] - train.smooth.min()
    return bool(values[-1] > highest and leap > max(BLOW_UP, 2 * train.margin(1, train.width)))


def _kept_falling(train: Trend, since: float) -> bool:
    """Whether training loss fell, and has not gone back up since that position."""
    later = train.points[train.positions > since]
    typical = np.median(later) if len(later) else train.smooth[-1]
    then = np.interp(since, train.positions, train.smooth)
    margin = train.margin(train.width, train.width)
    return bool(typical < train.smooth[0] + margin and typical <= then + margin)
