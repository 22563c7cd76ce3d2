"""What a diagnosis found."""

import html
import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from overfit.common.terminal import strict_json

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Verdict(StrEnum):
    """Which failure a model has, if any."""

    UNDERFIT = "underfit"
    OVERFIT = "overfit"
    GOOD = "good"
    BEST_AVAILABLE = "best_available"
    OPTIMIZATION_FAILURE = "optimization_failure"
    NO_SKILL = "no_skill"
    INCONCLUSIVE = "inconclusive"


class Change(StrEnum):
    """What a lever does to the model."""

    MORE_CAPACITY = "more capacity"
    LESS_CAPACITY = "less capacity or more regularisation"
    LONGER_TRAINING = "longer or faster training"
    GENTLER_TRAINING = "gentler training"
    RICHER_FAMILY = "a richer family"


@dataclass(frozen=True)
class Lever:
    """One change to the model, and what it did on the same folds."""

    label: str
    setting: str
    value: object
    change: Change
    estimator: Any = field(compare=False, repr=False)  # unfitted, with the change made
    clear: bool  # a gain of at least 15%, and beyond its standard error
    gain: float  # the share by which validation error falls; negative if it rises
    standard_error: float  # of the gain
    train_error: float
    validation_error: float
    lead: float  # the standard errors by which it beats the best constant
    fold_gain: float | None = None  # what the folds alone gave, if a simulation had a say too

    def __str__(self) -> str:
        if self.gain < -1:
            return f"{self.label}: {1 - self.gain:.3g} times the error"
        way = "lower" if self.gain >= 0 else "higher"
        spread = f" ± {self.standard_error:.0%}" if self.standard_error >= 0 else ""
        return f"{self.label}: {abs(self.gain):.0%}{spread} {way} error"


@dataclass(frozen=True)
class Projection:
    """The range expected of the validation error with `factor` times the rows."""

    factor: int
    rows: int
    low: float
    high: float


@dataclass(frozen=True)
class Forecast:
    """The measured learning curve, and where it leads."""

    summary: str  # the ranges in words, or why there are none
    sizes: tuple[int, ...] = ()
    train_error: tuple[float, ...] = ()
    validation_error: tuple[float, ...] = ()
    projections: tuple[Projection, ...] = ()
    flat: bool = False


@dataclass(frozen=True)
class Region:
    """Held-out squared error or error rate on some of the rows."""

    by: str  # a column's name, "class" or "group"
    label: str
    rows: int
    error: float
    ratio: float  # to the error on all rows
    stands_out: bool  # higher than chance explains


@dataclass(frozen=True)
class TargetReading:
    """The two errors read against the error that the caller needs."""

    target: float
    reading: str  # "underfit", "defect", "overfit" or "done"
    summary: str


@dataclass(frozen=True, repr=False)
class Report:
    """A verdict and its evidence. Print it, plot it, or convert it to JSON."""

    verdict: Verdict
    explanation: str
    loss: str
    train_error: float
    validation_error: float
    standard_error: float
    gap: float
    baseline_error: float  # of the best constant prediction
    method: str
    rows: int
    rows_given: int
    forecast: Forecast
    levers: tuple[Lever, ...] = ()  # the best value of each setting, best first
    tried: tuple[Lever, ...] = ()
    not_tried: tuple[str, ...] = ()
    own_settings: tuple[tuple[str, object], ...] = ()
    regions: tuple[Region, ...] = ()
    target: TargetReading | None = None
    warnings: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Every field but the estimators, as plain values. NaN and infinity become None."""
        return dict(json.loads(self.to_json()))

    def to_json(self) -> str:
        """`to_dict` as strict JSON."""
        found = asdict(self, dict_factory=lambda it: {k: v for k, v in it if k != "estimator"})
        return strict_json(found)

    def plot(self) -> "Figure":
        """The validation curve, the learning curve and the error by region."""
        from .plot import plot_report

        return plot_report(self)

    def __repr__(self) -> str:
        from .prose import describe

        return describe(self)

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(repr(self))}</pre>'
