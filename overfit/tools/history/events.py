"""Logs that give one value a row, as MLflow and TensorBoard do, with a column for each metric."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from .columns import EPOCHS, PHASES, SIDES, STEPS, called
from .records import Log, Records

KEYS = ["key", "metric", "metric name", "metric key", "tag", "name", "variable"]
Event = tuple[str, float, float]  # a metric, a step and a value


def widened(log: Log, clock: str | None) -> Log:
    """A table of keys and values with a column for each key. Any other log stays as it is."""
    phase, value = called(log, PHASES), called(log, ["value", "metric value"])
    key = called(log, KEYS) or phase
    if not (key and value):
        return log
    clock = log.find(clock) if clock else called(log, STEPS + EPOCHS)
    keys = log.text(key).astype(str)
    keys = log.text(phase).astype(str) + "/" + keys if phase and phase != key else keys
    steps = np.nan_to_num(log.numbers(clock)) if clock else np.zeros(len(log))
    rows = np.flatnonzero(~log.missing(value))
    if run := called(log, ["run id", "run uuid", "run"]):  # one after another, as they first appear
        ids = log.text(run)
        place = {name: at for at, name in enumerate(dict.fromkeys(ids))}
        rows = rows[np.argsort([place[name] for name in ids[rows]], kind="stable")]
    columns = (column[rows].tolist() for column in (keys, steps, log.numbers(value)))
    return _pivot(log.path, zip(*columns, strict=True), clock or "epoch")


def read_tensorboard(path: Path) -> Records:
    """The scalars of an event file, or of all those under a folder, named after their subfolder."""
    real = path.resolve(strict=True)
    root, files = (real, list(real.rglob("*tfevents*"))) if real.is_dir() else (real.parent, [real])
    # Keras and CatBoost keep each side of one run in a folder of its own.
    sides = [file for side in SIDES for file in (root.parent / side).glob("*tfevents*")]
    if root.name in SIDES and len({file.parent for file in sides}) > 1:
        root, files = root.parent, sides
    events = [e for file in sorted(files) for e in _scalars(file, file.parent.relative_to(root))]
    if not events:
        raise ValueError(f"{path} holds no TensorBoard scalars")
    return _pivot(path, events, "step")


def _scalars(file: Path, folder: Path) -> Iterator[Event]:
    try:
        from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
        from tensorboard.util.tensor_util import make_ndarray
    except ImportError:
        raise ValueError(
            f"reading {file} needs the extra `logs`: pip install tensorboard"
        ) from None
    for event in EventFileLoader(str(file)).Load():
        for value in event.summary.value:
            if value.tensor.dtype and not value.tensor.tensor_shape.dim:
                yield (folder / value.tag).as_posix(), event.step, make_ndarray(value.tensor).item()


def _pivot(source: Path | str, events: Iterable[Event], clock: str) -> Records:
    """A row for each step of each run. A metric starts a run by coming back to its first step."""
    series = defaultdict(list)
    for name, step, value in events:
        series[name].append((step, value))
    cells: dict[str, dict[tuple[int, float], float]] = defaultdict(dict)
    for name, points in series.items():
        steps, run = [step for step, _ in points], 0
        if len(points) > 2 and len(set(steps)) == 1:  # logged without a step
            steps = list(range(len(points)))
        first = min(steps)
        for (before, step), (_, value) in zip(pairwise([np.nan, *steps]), points, strict=True):
            run += step == first != before
            cells[name][max(run, 1), step] = value
    rows = {at: row for row, at in enumerate(sorted(set().union(*cells.values())))}
    columns = {name: {rows[at]: v for at, v in column.items()} for name, column in cells.items()}
    return Records(source, columns | {clock: {row: at[1] for at, row in rows.items()}}, len(rows))
