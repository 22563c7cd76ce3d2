"""The verdict on a training log, from a file or from the losses themselves."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from overfit.polynomial.inputs import Floats

from .columns import EPOCHS, STEPS, called, loss_columns
from .judgement import History, Losses, judge
from .records import Log, frame_records, is_json, listing, read_json, records
from .rows import Column, Flags, carried, read_losses
from .ultralytics import best_weights, double_softmax


def history(
    log: Any,
    validation_losses: Iterable[float | None] | None = None,
    /,
    *,
    train: str | Sequence[str] | None = None,
    validation: str | Sequence[str] | None = None,
    epoch: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
) -> History:
    """Tell whether a training run overfits, and which epoch to keep.

    Call it as `history(path)`, as `history(train_losses, validation_losses)` with epochs counted
    from 0, or on a data frame, Keras' `history.history` or Transformers' `log_history`.
    `train`, `validation` and `epoch` name columns that their names do not give away; several
    names are added up. `sheet`, `decimal` and `dates` settle what a table leaves open.
    """
    train, validation = ([n] if isinstance(n, str) else list(n or ()) for n in (train, validation))
    if validation_losses is not None:
        lists = {"train_losses": log, "validation_losses": validation_losses}
        table: Log = records("the history", {n: _sequence(n, v) for n, v in lists.items()})
    elif hasattr(log, "columns"):
        table = frame_records("the data frame", log)
    elif not isinstance(log, str | os.PathLike):
        table = records("the history", getattr(log, "history", log))
    elif is_json(Path(log)):
        table = read_json(Path(log))
    else:
        from overfit.tables import read_table

        _refuse_console_output(Path(log))
        table = read_table(
            Path(log), [*train, *validation], sheet=sheet, decimal=decimal, dates=dates
        )
    return _judge_last_run(table, *loss_columns(table, train, validation), epoch)


def _refuse_console_output(path: Path) -> None:
    """Progress bars and printed metrics would be split at their spaces, into nonsense."""
    with path.open("rb") as file:
        lines = file.read(50_000).splitlines()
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
    log: Log, train_names: list[str], validation_names: list[str], clock: str | None
) -> History:
    if not len(log):
        raise ValueError(f"{log.path} has no losses in it")
    step = called(log, STEPS)
    clock = log.find(clock) if clock else called(log, EPOCHS) or step
    counts_steps = step is not None and clock == step
    epochs = _counter(log, clock) if clock else np.arange(len(log), dtype=float)
    steps = log.numbers(step) if step else np.full(len(log), np.nan)
    train, validation = read_losses(log, train_names, validation_names, epochs, steps)
    steps = np.where(np.isfinite(epochs), steps, np.nan)  # validation batches count their own
    epochs = carried(epochs)

    # A table may list all of training and then all of validation, and that drop starts no run.
    starts = _run_starts(epochs, train.logged | validation.logged)
    if train.name == validation.name and not _run_starts(epochs, train.logged):
        starts = _run_starts(epochs, validation.logged)
    runs = 1 + len(starts)
    last = np.arange(len(log)) >= max(starts, default=0)
    notes = list(log.notes)
    if runs > 1:
        notes.append(f"The log holds {runs} runs, and only the last is judged.")
    training, held_out = _losses(train, epochs, last), _losses(validation, epochs, last)
    inflated, caveat = double_softmax(log, training.values, held_out.values)
    notes += [*_absent(log, train, validation), *best_weights(log, epochs, last), *caveat]
    return judge(
        training,
        held_out,
        steps=None if counts_steps else steps[last & validation.logged],
        unit="step" if counts_steps else "epoch",
        runs=runs,
        notes=tuple(notes),
        comparable=not inflated,
    )


def _counter(log: Log, name: str) -> Floats:
    """A column of epochs or steps, which may be written "3/50"."""
    cells = log.text(name)
    first = next((cell for cell in cells if cell), "")
    if re.fullmatch(r"\d+/\d+", first):
        found = (re.match(r"\d+", cell or "") for cell in cells)
        return np.array([float(done[0]) if done else np.nan for done in found])
    counts = log.numbers(name)
    if not np.isfinite(counts).any():
        raise ValueError(f"{log.path}: the column {name!r} has no numbers to count epochs by")
    return counts


def _run_starts(epochs: Floats, logged: Flags) -> list[int]:
    rows = np.flatnonzero(logged)
    return list(rows[1:][np.diff(epochs[rows]) < 0])


def _losses(column: Column, epochs: Floats, run: Flags) -> Losses:
    rows = run & column.logged
    return Losses(epochs[rows], column.values[rows], column.name)


def _absent(log: Log, train: Column, validation: Column) -> list[str]:
    """A note on the losses that the log does not have."""
    if validation.name and not (validation.logged.any() or validation.values.any()):
        return ["Validation loss is 0 throughout, which means that it was never computed."]
    columns = {"training": train, "validation": validation}
    kinds = " or ".join(kind for kind, column in columns.items() if not column.logged.any())
    return [f"No {kinds} loss was found in {log.path}; {listing(log.names)}."] if kinds else []
