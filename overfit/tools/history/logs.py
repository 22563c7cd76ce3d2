"""The verdict on a training log, from a file or from the losses themselves."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from overfit.common.text import read_bytes
from overfit.polynomial.inputs import Floats

from .columns import BOOSTED, EPOCHS, STEPS, called, curve_columns, is_loss, sign
from .events import read_tensorboard, widened
from .judgement import judge
from .records import Log, frame_records, is_json, listing, read_json, records
from .result import History, Losses
from .rows import Column, carried, last_run, read_losses
from .ultralytics import double_softmax, is_ultralytics, ultralytics_notes

SIGNS = {"both": [-1, -1], "train": [-1, 1], "validation": [1, -1], "neither": [1, 1]}


def history(
    log: Any,
    validation_losses: Iterable[float | None] | None = None,
    /,
    *,
    train: str | Sequence[str] | None = None,
    validation: str | Sequence[str] | None = None,
    score: str | None = None,
    epoch: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
) -> History:
    """Tell whether a training run overfits, and which epoch to keep.

    Call it as `history(path)`, as `history(train_losses, validation_losses)` with epochs counted
    from 0, or on a data frame, Keras' `history.history`, Transformers' `log_history` or a booster's
    `evals_result`. `train`, `validation` and `epoch` name columns that their names do not give
    away; several names are added up. `score` says which curves are better when higher: "both",
    "train", "validation" or "neither". The other options settle what a table leaves open.
    """
    if score is not None and score not in SIGNS:
        raise ValueError(f"score must be one of {', '.join(map(repr, SIGNS))}, not {score!r}")
    train, validation = ([n] if isinstance(n, str) else list(n or ()) for n in (train, validation))
    signs = SIGNS.get(score or "")
    if validation_losses is not None:
        lists = {"train_losses": log, "validation_losses": validation_losses}
        signs = signs or [sign(str(getattr(curve, "name", ""))) for curve in lists.values()]
        table: Log = records("the history", {n: _sequence(n, v) for n, v in lists.items()})
    elif hasattr(log, "columns"):
        table = frame_records("the data frame", log)
    elif not isinstance(log, str | os.PathLike):
        table = records("the history", getattr(log, "history", getattr(log, "evals_result_", log)))
    elif (path := Path(log)).is_dir() or "tfevents" in path.name:
        table = read_tensorboard(path)
    elif is_json(path, data := read_bytes(path)):
        table = read_json(path, data)
    else:
        from overfit.tables import read_table

        _refuse_console_output(path, data[:50_000].splitlines())
        table = read_table(
            path, [*train, *validation], sheet=sheet, decimal=decimal, dates=dates, data=data
        )
    table = widened(table, epoch)
    return _judge_last_run(table, curve_columns(table, train, validation), epoch, signs)


def _refuse_console_output(path: Path, lines: list[bytes]) -> None:
    """Progress bars and printed metrics would be split at their spaces, into nonsense."""
    printed = sum(bool(re.search(rb"(?i)loss'? ?[:=] ?'?\d", line)) for line in lines)
    rows = sum(bool(re.search(rb"\d\s*[,;\t|]\s*-?\d", line)) for line in lines)
    if printed > max(2, rows):
        raise ValueError(
            f"{path} is console output; pass the file that the framework saves, such as "
            "trainer_state.json, metrics.csv, results.csv or that of Keras' CSVLogger"
        )


def _sequence(name: str, losses: Any) -> list[Any]:
    if isinstance(losses, str | os.PathLike) or not isinstance(losses, Iterable):
        raise ValueError(f"{name} must be a sequence of numbers, not {losses!r:.60}")
    values = list(losses)
    return [value[0] if getattr(value, "shape", None) == (1,) else value for value in values]


def _judge_last_run(
    log: Log, names: tuple[list[str], list[str]], clock: str | None, signs: list[int] | None
) -> History:
    if not len(log):
        raise ValueError(f"{log.path} has no losses in it")
    step, rows = called(log, STEPS), np.arange(len(log), dtype=float)
    clock = log.find(clock) if clock else called(log, EPOCHS) or step
    unit = "step" if step and clock == step else "epoch"
    epochs = _counter(log, clock) if clock else rows
    steps = log.numbers(step) if step else rows * np.nan
    train, validation = read_losses(log, *names, epochs, steps)
    # Validation batches count their own steps.
    steps = np.where(np.isfinite(epochs) & (unit == "epoch"), steps, np.nan)
    epochs, notes = carried(epochs), list(log.notes)
    if len(log) > 2 and not np.ptp(epochs) and not (np.diff(carried(steps)) > 0).any():
        epochs = rows
        notes.append(f"{clock!r} never changes, so the rows are counted instead, from 0.")
    if clock in (None, step) and any(BOOSTED.search(c.name) for c in (train, validation)):
        epochs, unit = epochs + (epochs.min() == 0), "round"
    elif clock == step and "/epoch_" in train.name:  # Keras' steps in TensorBoard
        unit = "epoch"

    runs, last = last_run(epochs, steps, train.logged | validation.logged)
    if np.diff(train.logged[train.logged | validation.logged]).sum() == 1:
        # All of one curve is listed and then all of the other, and that drop starts no run.
        runs, last = last_run(epochs, steps, train.logged)
        last = np.where(train.logged, last, last_run(epochs, steps, validation.logged)[1])
    if runs > 1:
        notes.append(f"The log holds {runs} runs, and only the last is judged.")
    training, held_out = (c.curve(epochs, steps, last) for c in (train, validation))
    if unit == "step" and _counts_epochs(held_out.epochs, training.epochs):
        share = (training.epochs + 1) / (training.epochs[-1] + 1)
        at = np.ceil(share * len(held_out.epochs)) - 1 + held_out.epochs[0]
        training, unit = replace(training, epochs=at), "epoch"
    signs, doubt = _signs(training, held_out, signs or [sign(train.name), sign(validation.name)])
    inflated, caveat = double_softmax(log, training.values, held_out.values)
    notes += [*doubt, *_about_columns(log, train, validation)]
    notes += [*ultralytics_notes(log, epochs, last), *caveat]
    training, held_out = replace(training, sign=signs[0]), replace(held_out, sign=signs[1])
    return judge(training, held_out, unit, runs, notes, comparable=not inflated)


def _counts_epochs(validated: Floats, trained: Floats) -> bool:
    """Whether validation was logged at 0, 1, 2, ... while training was logged by the batch."""
    consecutive = len(validated) > 2 and (np.diff(validated) == 1).all()
    return bool(consecutive and trained.max(initial=0) > 2 * validated[-1] + 1)


def _signs(training: Losses, validation: Losses, said: list[int]) -> tuple[list[int], list[str]]:
    """1 for a loss and -1 for a score, with a note if a curve rises whose sign was `said` as 0."""
    train, held_out = curves = training.finite()[1], validation.finite()[1]
    rising = [
        not own and len(v) > 1 and np.quantile(v[1:], 0.1) > v[0]
        for own, v in zip(said, curves, strict=True)
    ]
    if rising[0] and said[1] < 1 and len(train) > 3 and (held_out > held_out[:1]).any():
        # An accuracy stays below 1, or 100%, and does not gather speed as a diverging loss does.
        bounded = train.max() <= 1 or 50 < train.max() <= 100
        if bounded and np.median(train) - train[0] > (train[-1] - train[0]) / 3:
            note = "The curves rise as accuracies do, and are read as scores. If they are losses,"
            return [-1, -1], [f'{note} say score="neither" (--score neither).']
    which = "both" if all(rising) else "train" if rising[0] else "validation"
    note = (
        "A curve that rises from the first epoch is read as a loss, but may be a score such as "
        f'accuracy. If so, say score="{which}" (--score {which}).'
    )
    return [own or 1 for own in said], [note] * any(rising)


def _counter(log: Log, name: str) -> Floats:
    """A column of epochs or steps, which may be written "3/50"."""
    cells = log.text(name)
    if re.fullmatch(r"\d+/\d+", next(filter(None, cells), "")):
        found = (re.match(r"\d+", cell or "") for cell in cells)
        return np.array([float(done[0]) if done else np.nan for done in found])
    counts = log.numbers(name)
    if not np.isfinite(counts).any():
        raise ValueError(f"{log.path}: the column {name!r} has no numbers to count epochs by")
    return counts


def _about_columns(log: Log, train: Column, validation: Column) -> list[str]:
    """A note on the losses that the log does not have, or on what was read in their place."""
    if validation.name and not (validation.logged.any() or validation.values.any()):
        return ["Validation loss is 0 throughout, which means that it was never computed."]
    columns = {"training": train, "validation": validation}
    kinds = " or ".join(kind for kind, column in columns.items() if not column.logged.any())
    if kinds:
        return [f"No {kinds} loss was found in {log.path}; {listing(log.names)}."]
    if BOOSTED.search(validation.name) or not (is_loss(validation.name) or is_ultralytics(log)):
        return [f"Training is {train.name!r}, and validation is {validation.name!r}."]
    return []
