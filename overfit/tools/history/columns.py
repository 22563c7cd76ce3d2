"""Which of a log's columns hold the losses, going by their names."""

import re
from collections.abc import Sequence

import numpy as np

from .records import Log, listing
from .ultralytics import is_ultralytics, loss_parts

TRAINING = {"train", "training", "tr", "trn"}
VALIDATION = {"val", "valid", "validation", "validate", "vali", "eval", "evaluation", "dev"}
TEST = {"test", "testing"}
EPOCHS = ["epoch", "epochs", "epoch num", "epoch number", "epoch idx", "ep"]
STEPS = ["step", "global step", "current steps", "steps", "iteration", "iter", "round"]
PHASES = ["phase", "split", "mode", "stage", "set", "subset", "type"]
_LOSS = {"loss", "losses"}
_WHOLE = {"epoch", "total", "avg", "average", "mean", "metrics", "history"}
_BATCH = {"step", "batch", "iter"}
_DERIVED = {"best", "min", "max", "std", "scale", "weight", "gap"}
_SCORES = {"acc", "accuracy", "auc", "auroc", "f1", "r2", "iou", "precision", "recall"}
_SIDES = TRAINING | VALIDATION | TEST


def words(name: str) -> list[str]:
    """The words of "valLoss", "Val Loss" or "val/loss"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"[^\W_]+", re.sub(r"(?<=\w)(?=loss)", " ", spaced))


def called(log: Log, spellings: Sequence[str]) -> str | None:
    """The column with values that has the earliest of these names."""
    names = {" ".join(w for w in words(n) if w not in {"train", "trainer"}): n for n in log.names}
    found = (names[spelling] for spelling in spellings if spelling in names)
    return next((name for name in found if not log.missing(name).all()), None)


def is_loss(name: str) -> bool:
    """Whether a column is some loss, and not a figure about one."""
    return bool(_LOSS & set(words(name))) and not _DERIVED & set(words(name))


def loss_columns(
    log: Log, train: Sequence[str], validation: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The columns that add up to each loss: those that the user named, or else found by name."""
    train, validation = [log.find(n) for n in train], [log.find(n) for n in validation]
    named = [*train, *validation]
    for name in named:
        if _SCORES & set(words(name)) and not {"loss", "error", "err"} & set(words(name)):
            raise ValueError(f"{log.path}: {name!r} is a score; name a loss, where lower is better")
    names = [name for name in log.names if is_loss(name)]
    if is_ultralytics(log):
        names = loss_parts(log) or names
    if not names and not named:
        raise ValueError(
            f"{log.path} has no loss column; {listing(log.names)}. "
            "Name the losses with --train and --validation"
        )
    if len(named) == 1 and not is_loss(named[0]):  # val_mse goes with mse, and not with loss
        names = [name for name in log.names if _qualifiers(name) == _qualifiers(named[0])]
    names = [name for name in names if name not in named and not log.missing(name).all()]
    validation = validation or _total(log, _held_out(log, names), train, "--validation")
    own = [name for name in names if not (VALIDATION | TEST) & set(words(name))]
    # Transformers' closing train_loss is the mean of the whole run.
    own = [name for name in own if not (name == "train_loss" and "train_runtime" in log.names)]
    # Validation loss can be judged alone, so beside one an unclear training loss is left out.
    return train or _total(log, own, validation, None if validation else "--train"), validation


def _held_out(log: Log, names: list[str]) -> list[str]:
    """The validation losses, or else test losses that were measured again and again."""
    return [name for name in names if VALIDATION & set(words(name))] or [
        name for name in names if TEST & set(words(name)) and _is_tracked(log, name)
    ]


def _is_tracked(log: Log, name: str) -> bool:
    """Whether a column has values at several epochs, unlike the batches of one final test."""
    epoch = called(log, EPOCHS)
    times = log.text(epoch) if epoch else np.arange(len(log))
    return len(set(times[~log.missing(name)]) - {None}) > 1


def _qualifiers(name: str) -> set[str]:
    return set(words(name)) - _LOSS - _WHOLE - _BATCH - _SIDES


def _total(log: Log, names: list[str], other: list[str], option: str | None) -> list[str]:
    """The whole loss among `names` that goes with the `other` one, or Ultralytics' parts of it."""
    like = _qualifiers(other[0]) if len(other) == 1 else set()

    def rank(name: str) -> tuple[object, ...]:
        said, qualifiers = set(words(name)), _qualifiers(name)
        return (
            qualifiers != like,
            bool(qualifiers),
            bool(qualifiers - {"dataloader", "idx", "0"}),  # Lightning's first validation set
            sum(bool(said & side) for side in (TRAINING, VALIDATION, TEST)) > 1,  # eval_train_loss
            bool(said & _BATCH),
            not said & _WHOLE,
            not said & _SIDES,
        )

    first = min(map(rank, names), default=None)
    best = [name for name in names if rank(name) == first]
    if len(best) < 2 or is_ultralytics(log):
        return best
    if option:
        raise ValueError(
            f"{log.path} has several losses and no total: {', '.join(map(repr, best))}. "
            f"Choose one with {option}, or repeat that option to add them up"
        )
    return []
