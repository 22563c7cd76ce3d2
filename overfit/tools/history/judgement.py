"""Judging a training run by its two loss curves."""

import numpy as np

from overfit.polynomial.inputs import Floats

from .result import History, Losses, shown
from .result import HistoryVerdict as Verdict
from .trend import Trend, noise_scale, run_scale

FEWEST_POINTS = 3
# Changes are shares of how far the run fell; see `trend`.
RISE = 0.03  # of validation loss above its trough
FALL = 0.08  # of validation loss per length of the run: 2% from a quarter more training
BLOW_UP = float(np.log(1.5))
EXPLOSION = float(np.log(10))
WIDE_GAP = 0.15
REGULARISE = "add data or augmentation, regularise more, or shrink the model"
Finding = tuple[Verdict, str, str]  # with its evidence and the next step


def judge(
    training: Losses, validation: Losses, unit: str, runs: int, notes: list[str], comparable: bool
) -> History:
    """Judge one run. Unless its two losses are `comparable`, nothing is concluded from the gap."""
    best, (positions, values) = validation.best, validation.finite()
    best_epoch = best_step = train_loss = validation_loss = gap = final_gap = None
    if best is not None:
        best_epoch, best_step = _label(validation.epochs[best]), _label(validation.steps[best])
        validation_loss = float(validation.values[best])
        if training.best is not None:
            train_loss = training.sign * _training_at(training, positions[: values.argmin() + 1])
        if train_loss is not None and training.sign == validation.sign:
            gap = validation.sign * (validation_loss - train_loss)
            final_gap = float(values[-1]) - _training_at(training, positions)
    keep = f"Keep {unit}"
    if unit == "round":
        keep = "Set the number of rounds (n_estimators, or iterations) to"
    run = Run(training, validation, f"{keep} {shown(best_epoch or 0)}")
    verdict, evidence, next_step = (
        run.non_finite(unit)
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
        notes=tuple(notes),
        training=training,
        validation=validation,
    )


def _label(number: float) -> float | None:
    if not np.isfinite(number):
        return None
    return int(number) if float(number).is_integer() else float(number)


def _training_at(training: Losses, validated: Floats) -> float:
    """The mean training loss between the last two of these positions, over one epoch at most."""
    (positions, values), end = training.finite(), validated[-1]
    recent = values[(positions > validated[:-1].max(initial=end - 1)) & (positions <= end)]
    return float(recent.mean() if len(recent) else np.interp(end, positions, values))


class Run:
    """The trends of a run's curves, and each verdict that they may support."""

    def __init__(self, training: Losses, validation: Losses, keep: str) -> None:
        self.training, self.validation, self.keep = training, validation, keep
        trained, self.values = training.finite()[1], validation.finite()[1]
        alike = [trained] if training.sign == validation.sign and len(trained) > 1 else []
        self.scale = run_scale(*alike, self.values)
        own_scale = max(self.scale, run_scale(trained))
        self.train = Trend(*training.finite(), own_scale) if len(trained) > 1 else None
        if not alike:  # a level curve on its own falls by nothing but its noise
            self.scale = max(self.scale, noise_scale(self.values))
        self.held_out = Trend(*validation.finite(), self.scale) if len(self.values) > 1 else None

    def non_finite(self, unit: str) -> Finding | None:
        unstable = "Lower the learning rate, clip the gradients, and check the inputs"
        for side, curve, cure in [
            ("Training", self.training, unstable),
            ("Validation", self.validation, "If training loss is sound, check the validation data"),
        ]:
            since = curve.epochs[np.flatnonzero(np.isfinite(curve.values)).max(initial=-1) + 1 :]
            if len(since):
                evidence = f"{side} {curve.kind} is not finite from {unit} {shown(since[0])} on."
                cure += " for NaN. In half precision, try bfloat16 or full precision."
                return Verdict.OPTIMIZATION_FAILURE, evidence, cure
        return None

    def blow_up(self) -> Finding | None:
        train, held_out, (positions, values) = self.train, self.held_out, self.training.finite()
        if train is None or not (_climbed(train, values) or _leapt(train, values)):
            return None
        # A change of augmentation or an unlucky batch raises training loss alone.
        spared = len(values) < FEWEST_POINTS or (
            held_out is not None
            and held_out.positions[-1] >= np.quantile(positions, 0.9)
            and held_out.points[-1] - held_out.smooth.min() < RISE
        )
        if spared and train.points[-1] - train.smooth[0] < EXPLOSION:
            return None
        evidence = "Training loss blew up, from {} to {}."
        evidence = self.training.say(evidence, train.level.min(), values[-1])
        cure = "Lower the learning rate or warm it up, and clip the gradients."
        return Verdict.OPTIMIZATION_FAILURE, evidence, cure

    def too_short(self) -> Finding | None:
        values, n = self.values, len(self.values)
        if n >= FEWEST_POINTS:
            return None
        evidence = f"A trend needs three validation losses, and this run has {n or 'none'}."
        if not n:
            cure = "Log the loss on held-out data too."
        elif values[-1] > values.min():
            cure = f"{self.keep}, and validate more often to see whether the turn is real."
        else:
            cure = "Validate more often, or train longer."
        return Verdict.INCONCLUSIVE, evidence, cure

    def course(self) -> Finding | None:
        """The verdict on a run whose validation loss clearly falls or has clearly risen."""
        train, held_out, values, say = self.train, self.held_out, self.values, self.validation.say
        assert held_out is not None
        rise, rate = held_out.rise(), held_out.fall_rate(FALL)
        # After a warm-up or a restart the curve may be above its trough, yet about to pass it.
        early = len(values) > FEWEST_POINTS and held_out.trough < np.median(held_out.positions)
        recovering = early and rate > 2 * rise > 0
        if recovering or (rate and rise <= RISE and values.argmin() >= len(values) // 2):
            evidence = say("Validation loss is still falling, and ends at {}.", values[-1])
            return Verdict.IMPROVING, evidence, "Train longer."
        if rise <= RISE:
            return None
        risen = say("Validation loss rose from {} to {}", values.min(), values[-1])
        if train is None or _kept_falling(train, held_out.trough):
            risen += self.training.say(" while training loss fell." if train else ".")
            return Verdict.OVERFIT, risen, f"{self.keep}. To do better than that, {REGULARISE}."
        stalled = ", but training loss did not fall: training has stalled or is unsteady."
        cure = f"{self.keep}, and try a lower learning rate."
        return Verdict.PLATEAU, risen + self.training.say(stalled), cure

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
        return Verdict.PLATEAU, evidence, f"{self.keep}. To do better than that, {cure}."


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
