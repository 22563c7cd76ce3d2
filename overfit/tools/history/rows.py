"""A log's rows as training and validation losses, with each framework's habits undone."""

from dataclasses import dataclass

import numpy as np

from overfit.polynomial.inputs import Floats, Indices, Mask

from .columns import PHASES, TEST, TRAINING, VALIDATION, called, is_loss, words
from .records import Log
from .result import Losses
from .ultralytics import is_ultralytics


@dataclass(eq=False)
class Column:
    """A loss on every row of the log, which counts only where it was `logged`."""

    name: str
    values: Floats
    logged: Mask

    def curve(self, epochs: Floats, steps: Floats, run: Mask) -> Losses:
        rows = run & self.logged
        return Losses(epochs[rows], steps[rows], self.values[rows], self.name)


def read_losses(
    log: Log, train_names: list[str], validation_names: list[str], epochs: Floats, steps: Floats
) -> tuple[Column, Column]:
    """The two losses. `epochs` and `steps` are NaN on rows that give none."""
    train, validation = _sum(log, train_names), _sum(log, validation_names)
    if not validation_names:
        validation = _split_by_phase(log, train)
    if is_ultralytics(log):
        validation.logged &= validation.values != 0  # what it writes when it does not validate
    _drop_nan_padding(validation)
    _restore_blanked_nan(log, train, validation)
    _restore_zeroed_nan(log, train, validation)
    _average_batches(validation, epochs)
    # An evaluation after training may be of other weights or other data.
    if "train_runtime" in log.names:
        afterwards = _after_summary(log, train, steps)
    else:
        afterwards = _after_fit(train, validation, epochs, steps)
    if (validation.logged & ~afterwards).any():
        validation.logged &= ~afterwards
    return train, validation


def carried(epochs: Floats) -> Floats:
    """The epochs, with each gap filled from above, or from below at the top."""
    given = np.isfinite(epochs)
    return np.asarray(epochs[np.maximum(_latest(given), given.argmax())])


def _latest(flags: Mask) -> Indices:
    """For each row, the last one up to it that is flagged, or -1."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), -1))


def last_run(epochs: Floats, steps: Floats, logged: Mask) -> tuple[int, Mask]:
    """How many runs the `logged` rows hold, and the rows that count in the last.

    Where the epoch drops, and the step does not rise, training has gone back: to the beginning,
    for a new run, or else to a checkpoint, and then it redoes the epochs since.
    """
    rows = np.flatnonzero(logged)
    back = 1 + np.flatnonzero((np.diff(epochs[rows]) < 0) & ~(np.diff(steps[rows]) > 0))
    afresh = epochs[rows[back]] <= np.minimum.accumulate(epochs[rows])[back - 1]
    redone = np.full(len(epochs), np.inf)
    redone[rows[back] - 1] = np.where(afresh, -np.inf, epochs[rows[back]])
    return 1 + int(afresh.sum()), epochs < np.minimum.accumulate(redone[::-1])[::-1]


def _sum(log: Log, names: list[str]) -> Column:
    """The total on rows that have every part, or else wherever the last part comes in.

    Transformers gives each evaluation set an entry of its own.
    """
    values, logged = np.zeros(len(log)), np.full(len(log), bool(names))
    given = [~log.missing(name) for name in names]
    for name, rows in zip(names, given, strict=True):
        with np.errstate(invalid="ignore", over="ignore"):
            values += log.numbers(name)[_latest(rows)]
        logged &= rows
    if names and not logged.any() and all(rows.any() for rows in given):
        logged = max(given, key=lambda rows: int(rows.argmax()))
    return Column(" + ".join(names), values, logged)


def _split_by_phase(log: Log, loss: Column) -> Column:
    """Take the validation rows out of one loss column that has a "phase" or "split" beside it."""
    if name := called(log, PHASES):
        labels, index = np.unique(log.text(name).astype(str), return_inverse=True)
        trained, *others = (
            np.array([bool(side & set(words(label))) for label in labels])[index] & loss.logged
            for side in (TRAINING, VALIDATION, TEST)
        )
        for held_out in filter(np.any, others):
            loss.logged = trained & ~held_out
            return Column(loss.name, loss.values.copy(), held_out)
    return _sum(log, [])


def _drop_nan_padding(validation: Column) -> None:
    """NaN between evenly spaced losses stands for epochs without validation."""
    rows = np.flatnonzero(validation.logged & ~np.isnan(validation.values))
    strides = np.unique(np.diff(rows))
    if len(rows) > 2 and len(strides) == 1 and len(validation.values) <= rows[-1] + strides[0]:
        validation.logged &= ~np.isnan(validation.values)


def _restore_blanked_nan(log: Log, train: Column, validation: Column) -> None:
    """pandas writes NaN as nothing, so the losses stop while the other metrics go on."""
    end = int(train.logged.sum())
    if not 0 < end < len(log) or not train.logged[:end].all() or validation.logged[end:].any():
        return
    going_on = [name for name in log.names if not log.missing(name)[end]]
    cells = (cell for name in going_on if not log.missing(name).any() for cell in log.text(name))
    counters = all(cell.removesuffix(".0").isdigit() for cell in cells)
    if not counters and not any(map(is_loss, going_on)):
        train.logged[end:], train.values[end:] = True, np.nan


def _restore_zeroed_nan(log: Log, train: Column, validation: Column) -> None:
    """Transformers leaves NaN batches out of its mean, and logs 0.0 once there are no others."""
    rows = np.flatnonzero(train.logged & (train.values != 0))
    zeros = np.flatnonzero(train.logged & (np.arange(len(log)) > rows.max(initial=-1)))
    if not len(zeros):
        return
    later = validation.values[zeros[0] :][validation.logged[zeros[0] :]]
    witnesses = [*later[-1:], *(log.numbers(n)[zeros[-1]] for n in log.names if n == "grad_norm")]
    if witnesses:
        diverged = not np.isfinite(witnesses).all()
    else:  # only the suddenness tells it from a loss that rounds to zero
        diverged = "step" in log.names and len(zeros) > 2 and train.values[rows[-1:]].sum() > 0.05
    if diverged:
        train.values[zeros] = np.nan


def _average_batches(validation: Column, epochs: Floats) -> None:
    """Lightning's validation batches have no epoch, and each stretch of them is one validation."""
    rows = np.flatnonzero(validation.logged)
    if not len(rows) or np.isfinite(epochs[rows]).any():
        return
    starts = np.flatnonzero(np.diff(np.cumsum(np.isfinite(epochs))[rows], prepend=-1))
    means = np.add.reduceat(validation.values[rows], starts) / np.diff(starts, append=len(rows))
    validation.logged[rows] = False
    validation.logged[rows[starts]], validation.values[rows[starts]] = True, means


def _after_summary(log: Log, train: Column, steps: Floats) -> Mask:
    """The rows after Transformers' closing summary, until training goes on."""
    closed = _latest(~log.missing("train_runtime"))
    return np.asarray((closed > _latest(train.logged)) & ~(steps > steps[closed]))


def _after_fit(train: Column, validation: Column, epochs: Floats, steps: Floats) -> Mask:
    """The rows of Lightning's `validate`: an epoch but only one step later, or back in time."""
    rows = np.arange(len(epochs))
    validated, last_trained = rows[validation.logged], rows[train.logged].max(initial=-1)
    if len(validated) < 3 or not np.isfinite(steps[validated]).all():
        return np.zeros(len(rows), bool)
    moved, stepped = np.diff(epochs[validated]), np.diff(steps[validated])
    extra = (moved > 0) & (stepped == 1) & (stepped[0] > 1)
    extra[-1] |= moved[-1] < 0
    first = validated[1:][extra & (validated[1:] > last_trained)].min(initial=len(rows))
    return np.asarray(rows >= first)
