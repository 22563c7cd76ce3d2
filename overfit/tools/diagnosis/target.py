"""The classic reading of two errors against a target, and the test on a tiny subset."""

from collections.abc import Sequence

import numpy as np

from .columns import read_columns, standardized
from .losses import choose_loss
from .prose import number
from .report import Change, TargetReading
from .sweeps import Candidate, Sweep
from .trials import OWN, Trials

TINY = 8  # rows
DEFECT = (
    "the model cannot fit even a tiny subset of the rows, so suspect a defect in the data or the "
    "code, such as inputs that are lost on the way in"
)
MEANINGS = {
    "defect": f"training error is above it, and {DEFECT}",
    "underfit": "training error is above it, which means underfitting or a defect in the data or "
    "the code, unless noise puts the target out of reach",
    "overfit": "training error is within it and validation error is above it, which means "
    "overfitting",
    "done": "both errors are within it, so you are done",
}


def read_target(target: float, train: float, validation: float, defect: bool) -> TargetReading:
    """Training error above the target is underfitting; only validation error, overfitting."""
    if train > target:
        reading = "defect" if defect else "underfit"
    else:
        reading = "overfit" if validation > target else "done"
    summary = f"Against the target of {number(target)}: {MEANINGS[reading]}."
    return TargetReading(target, reading, summary)


def fails_tiny_subset(trials: Trials, sweeps: Sequence[Sweep]) -> bool:
    """Whether a few unlike rows defeat the model, both as given and with its limits lifted."""
    sample = trials.sample
    y = standardized(read_columns(sample.y))[:, 0]
    points = standardized(sample.columns)
    # Rows with equal inputs may contradict each other, and a line fits only inputs + 1 rows.
    distinct = np.unique(points, axis=0, return_index=True)[1]
    if len(np.unique(y[distinct])) < 2:
        return len(distinct) == 1
    ranked = distinct[np.argsort(y[distinct], kind="stable")]
    looser = [_far_candidate(sweep) for sweep in sweeps if sweep[0].change is Change.MORE_CAPACITY]
    loosest = {path: value for each in looser for path, value in each.parameters.items()}
    loss = choose_loss(None, sample, trials.loss.classify)
    results = []
    for size in sorted({2, min(TINY, points.shape[1] + 1, len(ranked))}):
        rows = ranked[np.linspace(0, len(ranked) - 1, size).round().astype(int)]
        allowed = 0.0 if loss.classify else 0.1 * sample.y[rows].var(axis=0).mean()
        for candidate in (OWN, Candidate("limits lifted", parameters=loosest)):
            score = trials.run_on([(rows, rows)], candidate, loss)[0]
            results += [] if score.failure else [score.train <= allowed]
    return bool(results) and not any(results)


def _far_candidate(sweep: Sweep) -> Candidate:
    """The end of the sweep, but for settings whose ends are costly or need many rows."""
    grows = sweep[0].setting.endswith(("degree", "gamma", "n_components", "n_knots", "__k"))
    return sweep[0] if grows else sweep[-1]
