"""What Ultralytics' results.csv means by its columns."""

import math
import re

import numpy as np

from overfit.polynomial.inputs import Floats, Mask

from .records import Log

# The cross-entropy of two probabilities that are taken for logits is least at (1, 0).
DOUBLE_SOFTMAX_FLOOR = math.log(1 + 1 / math.e)


def is_ultralytics(log: Log) -> bool:
    """Whether the log has a column that only Ultralytics' trainers write."""
    return any(name.lower() in ("train/box_loss", "lr/pg0", "x/lr0") for name in log.names)


def loss_parts(log: Log) -> tuple[list[str], list[str]]:
    """The parts of both losses, which some models call box_om or just box, and those left out.

    A part that validation leaves at zero, such as sem_loss, or never finite, would spoil the sum.
    """
    parts = [name for name in log.names if name.lower().startswith(("train/", "val/"))]
    validated = [name for name in parts if name.lower().startswith("val/")]
    idle = [n for n in validated if not np.nan_to_num(log.numbers(n), posinf=0).any()]
    idle = [] if idle == validated else idle
    return [name for name in parts if f"val/{name.partition('/')[2]}" not in idle], idle


def ultralytics_notes(log: Log, epochs: Floats, rows: Mask) -> list[str]:
    """The epoch of best.pt among these rows, the last with the highest fitness, and idle parts."""
    if not is_ultralytics(log):
        return []

    def total(pattern: str) -> Floats:
        columns = (log.numbers(name) for name in log.names if re.search(pattern, name, re.I))
        return np.nan_to_num(sum(columns, np.zeros(len(log))))[rows]

    def peak(fitness: Floats) -> str:
        return f"highest at epoch {epochs[rows][fitness == fitness.max()][-1]:g}"

    accuracy, strict = total("accuracy_top"), total(r"map(50-95|_0\.5:0\.95)")
    blend = 0.1 * total(r"map(50|_0\.5)(\(|$)") + 0.9 * strict
    fitness = f"mAP, {peak(blend)}" if strict.any() else f"accuracy, {peak(accuracy)}"
    if "time" in log.names and peak(blend) != peak(strict):  # that column came in 8.3.9
        fitness = (
            f"mAP50-95, {peak(strict)} (before 8.3.198, 0.1 mAP50 + 0.9 mAP50-95, {peak(blend)})"
        )
    idle = [f"{n!r} is 0 or not finite throughout, and is left out." for n in loss_parts(log)[1]]
    return [f"best.pt is chosen by {fitness}.", *idle] if strict.any() or accuracy.any() else idle


def double_softmax(log: Log, train: Floats, validation: Floats) -> tuple[bool, list[str]]:
    """Whether a classifier's validation loss is surely inflated, and a note if it may be."""
    names = {name.lower() for name in log.names}
    classifier = {"metrics/accuracy_top1", "lr/pg0"} <= names
    if not (classifier and len(validation)) or (validation < DOUBLE_SOFTMAX_FLOOR).any():
        return False, []
    surely = "time" not in names
    if not surely and (validation[-1] < train[-1:] + DOUBLE_SOFTMAX_FLOOR).all():
        return False, []
    return surely, [
        "Before 8.3.39, Ultralytics applies softmax twice in a classifier's validation loss, "
        f"which then stays above {DOUBLE_SOFTMAX_FLOOR:.2f}. "
        + ("This log is that old, so" if surely else "If this log is that old,")
        + " its gap means nothing."
    ]
