"""A run's two curves, and the verdict on them as it is reported."""

import re
from dataclasses import dataclass, field, fields
from enum import StrEnum
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from overfit.polynomial.inputs import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A score is judged as the loss that is its negative, and the evidence is then put in its own words.
SCORE_WORDS = {"loss": "score", "losses": "scores", "blew up": "collapsed", "above": "below"}
SCORE_WORDS |= {"rose": "fell", "fell": "rose", "fall": "rise"}
SCORE_WORDS |= {"rising": "falling", "falling": "rising"}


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
    steps: Floats  # the optimiser's, or NaN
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


def shown(epoch: float) -> str:
    """An epoch or step for reading: whole, or to a few decimals."""
    return f"{epoch:.3g}" if abs(epoch) < 1 else f"{round(epoch, 3):.15g}"
