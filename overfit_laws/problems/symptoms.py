"""What is wrong with a learning method, in terms that do not depend on its family.

A forest and a ridge fit never agree in their values, but they can share a fault. Each test here
is coarse, so that luck does not decide it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .tasks import LEVELS, Predictor, Task, four_classes, task


def symptom(subject: Any, rng: np.random.Generator) -> str:
    """The most basic fault that shows, or none."""
    data = task(subject, rng)
    models = [subject(data.X, data.y, level) for level in LEVELS]
    for found in (_in_predicting(subject, data, models[-1], rng), _in_learning(data, models)):
        for name, shows in found:
            if shows:
                return name
    if data.has_labels:
        more = four_classes(rng)
        return "two classes" * (len(set(subject(more.X, more.y, 4)(more.X))) == 2)
    return ""


def _in_predicting(
    subject: Any, data: Task, predict: Predictor, rng: np.random.Generator
) -> Iterator[tuple[str, Any]]:
    first, labels = predict(data.X_new), set(data.y)

    def differs(again: Any, rows: Any = slice(None)) -> bool:
        return bool(np.abs(again - first[rows]).max() > data.tolerance())

    if data.has_labels:
        yield "positions", set(first) == set(range(len(labels)))
        yield "fractions", np.any(first % 1)
        yield "other labels", set(first) - labels
    yield "random", differs(predict(data.X_new))
    yield "order", differs(predict(data.X_new[::-1])[::-1])
    high = data.X_new[:, 0] > 0
    yield "batch", differs(predict(data.X_new[high]), high)
    subject(-data.X, data.y, LEVELS[-1])
    yield "later fits", differs(predict(data.X_new))


def _in_learning(data: Task, models: list[Predictor]) -> Iterator[tuple[str, Any]]:
    seen = np.array([data.removed(predict, training=True) for predict in models])
    new = np.array([data.removed(predict) for predict in models])
    fitted = models[-1](data.X)
    yield "constant", all(np.ptp(predict(data.X)) == 0 for predict in models)
    yield "memory", seen.max() > 0.9 and new.max() < 0.1
    if not data.has_labels:
        yield "centred", abs(fitted.mean()) < 0.2 * data.y.mean()
    yield "no skill", new.max() < 0.5 and abs(np.corrcoef(fitted, data.y)[0, 1]) < 0.5
    yield "reversed", seen[0] > 0.5 and seen[-1] < 0.2
    yield "one level", seen.min() > 0.5 and np.ptp(seen) < 0.01
    yield "strong start", new[0] > 0.25
    if not data.has_labels:
        yield "too narrow", data.slope(models[-1]) > 1.15
        yield "too wide", 0 < data.slope(models[-1]) < 0.85
    yield "disorder", np.max(np.maximum.accumulate(seen) - seen) > 0.1
