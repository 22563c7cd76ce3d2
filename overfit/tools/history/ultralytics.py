"""What Ultralytics' results.csv means by its columns."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from overfit.polynomial.inputs import Floats

from .records import Log

# The cross-entropy of two probabilities that are taken for logits is least at (1, 0).
DOUBLE_SOFTMAX_FLOOR = math.log(1 + 1 / math.e)


def is_ultralytics(log: Log) -> bool:
    """Whether the log has a column that only Ultralytics' trainers write."""
    return any(name.lower() in ("train/box_loss", "lr/pg0", "x/lr0") for name in log.names)


def loss_parts(log: Log) -> list[str]:
    """The parts of both losses, which some models call box_om, or just box.

    A part that validation leaves at zero, such as sem_loss, would falsify the gap.
    """
    parts = [name for name in log.names if name.lower().startswith(("train/", "val/"))]
    validated = [name for name in parts if name.lower().startswith("val/")]
    idle = [name.partition("/")[2] for name in validated if not log.numbers(name).any()]
    if len(idle) == len(validated):
        return parts
    return [name for name in parts if name.partition("/")[2] not in idle]


def best_weights(log: Log, epochs: Floats, rows: NDArray[np.bool_]) -> list[str]:
    """A note on where the scores that choose best.pt peak among these rows."""
    names = [n for n in log.names if re.search(r"(?i)map(50-95|_0\.5:0\.95)|accuracy_top", n)]
    if not (is_ultralytics(log) and names):
        return []
    scores = np.nan_to_num(sum(map(log.numbers, names), np.zeros(len(log))))[rows]
    if not scores.any():
        return []
    kind = "accuracy" if "accuracy" in names[0].lower() else "mAP"
    return [
        f"best.pt is chosen by {kind}, not by loss; {' + '.join(map(repr, names))} "
        f"is highest at epoch {epochs[rows][scores.argmax()]:g}."
    ]


def double_softmax(log: Log, train: Floats, validation: Floats) -> tuple[bool, list[str]]:
    """Whether a classifier's validation loss is surely inflated, and a note if it may be."""
    names = {name.lower() for name in log.names}
    classifier = {"metrics/accuracy_top1", "lr/pg0"} <= names
    if not (classifier and len(validation)) or (validation < DOUBLE_SOFTMAX_FLOOR).any():
        return False, []
    surely = "time" not in names  # that column came in 8.3.9
    if not surely and (validation[-1] < train[-1:] + DOUBLE_SOFTMAX_FLOOR).all():
        return False, []
    return surely, [
        "Before 8.3.39, Ultralytics applies softmax twice in a classifier's validation loss, "
        f"which then stays above {DOUBLE_SOFTMAX_FLOOR:.2f}. "
        + ("This log is that old, so" if surely else "If this log is that old,")
        + " its gap means nothing."
    ]
