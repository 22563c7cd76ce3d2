"""Which of a log's columns hold the losses, going by their names."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from .log_records import Records, listing

if TYPE_CHECKING:
    from .tables import Table

Log: TypeAlias = "Table | Records"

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


def is_ultralytics(log: Log) -> bool:
    """Whether the log has the learning-rate columns of Ultralytics or of YOLOv5."""
    return any(name.lower() in ("lr/pg0", "x/lr0") for name in log.names)


def loss_columns(
    log: Log, train: Sequence[str], validation: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The columns that add up to each loss: those that the user named, or else found by name."""
    train, validation = [log.find(n) for n in train], [log.find(n) for n in validation]
    named = {*train, *validation}
    names = [n for n in log.names if is_loss(n) and n not in named]
    if is_ultralytics(log):  # YOLOv10 calls its losses box_om, cls_oo and so on
        names = [n for n in log.names if n.lower().startswith(("train/", "val/"))]
    if not names and not named:
        raise ValueError(
            f"{log.path} has no loss column; {listing(log.names)}. "
            "Name the losses with --train and --validation"
        )
    names = [name for name in names if not log.missing(name).all()]
    if not validation:
        held_out = [name for name in names if VALIDATION & set(words(name))]
        # A test loss that is measured again and again is a validation loss by another name.
        tests = [n for n in names if TEST & set(words(n)) and (~log.missing(n)).sum() > 1]
        tests = [name for name in tests if _is_tracked(log, name)]
        validation = _total(log, held_out or tests, "validation", set())
    if not train:
        own = [name for name in names if not (VALIDATION | TEST) & set(words(name))]
        # Transformers' closing train_loss is the mean of the whole run.
        own = [n for n in own if not (n == "train_loss" and "train_runtime" in log.names)]
        train = _total(log, own, "train", _qualifiers(validation[0]) if validation else set())
    return train, validation


def _is_tracked(log: Log, name: str) -> bool:
    """Whether a column has values at several epochs, unlike the batches of one final test."""
    epoch = called(log, EPOCHS)
    return epoch is None or len(set(log.text(epoch)[~log.missing(name)]) - {None}) > 1


def _qualifiers(name: str) -> set[str]:
    return set(words(name)) - _LOSS - _WHOLE - _BATCH - _SIDES


def _total(log: Log, names: list[str], option: str, like: set[str]) -> list[str]:
    """The whole loss among `names`, by epoch rather than by batch; or Ultralytics' parts of it."""

    def rank(name: str) -> tuple[bool, ...]:
        said, qualifiers = set(words(name)), _qualifiers(name)
        return (
            qualifiers != like,
            bool(qualifiers),
            bool(qualifiers - {"dataloader", "idx", "0"}),  # Lightning's first validation set
            bool(said & _BATCH),
            not said & _WHOLE,
            not said & _SIDES,
        )

    if len(names) < 2:
        return names
    parts = all(_qualifiers(name) and re.match("(?i)train/|val/", name) for name in names)
    if parts and (is_ultralytics(log) or any("box" in words(name) for name in names)):
        return names
    first = min(map(rank, names))
    best = [name for name in names if rank(name) == first]
    if len(best) > 1:
        raise ValueError(
            f"{log.path} has several losses and no total: {', '.join(map(repr, best))}. "
            f"Choose one with --{option}, or repeat that option to add them up"
        )
    return best
