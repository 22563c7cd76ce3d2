"""Which of a log's columns hold the curves, and which way each is better, going by their names."""

import re
from collections.abc import Sequence

import numpy as np

from .records import Log, listing
from .ultralytics import is_ultralytics, loss_parts

TRAINING = {"train", "training", "tr", "trn", "learn", "dtrain"}
VALIDATION = {"val", "valid", "validation", "validate", "vali", "eval", "evaluation", "dev"}
VALIDATION |= {"holdout", "dval", "dvalid"}
TEST = {"test", "testing", "dtest"}
SIDES = TRAINING | VALIDATION | TEST
EPOCHS = ["epoch", "epochs", "epoch num", "epoch number", "epoch idx", "ep"]
STEPS = ["step", "global step", "current steps", "steps", "iteration", "iter", "round"]
PHASES = ["phase", "split", "mode", "stage", "set", "subset", "dataset", "type", "loss type"]
PHASES += ["data", "dir name", "variable"]  # as Keras for R, tbparse and pandas' melt call it
_LOSS = {"loss", "losses"}
_WHOLE = {"epoch", "total", "avg", "average", "mean", "metrics", "history"}
_BATCH = {"step", "batch", "iter"}
_DERIVED = {"best", "min", "max", "std", "stdv", "scale", "weight", "gap", "type"}
_ERROR = re.compile(
    r"\b(loss(es)?|m?err(ors?)?|r?msl?e|s?map?e|mphe|l[12]|cost|nll|nloglik|deviance|perplexity|ppl"
    r"|[wc]er|b?ce|(cross)?entropy|kld?|hinge|huber|quantile|poisson|gamma|tweedie|multi class"
    r"|brier|crps|fid|lpips)\b"
)
_SCORE = re.compile(
    r"\b(acc(s|uracy|uracies)?|(pr|roc)?auc(pr)?|au(ro|pr)c|f1|r2|m?io ?u|dice|jaccard|precision"
    r"|recall|m?ap|ndcg|mrr|mcc|kappa|bleu|rouge|exact match|psnr|ssim|pearsonr?|spearmanr?"
    r"|correlation|similarity|reward|top|pre(?= \d)|scores?)\d*\b"
)
_CLOCK = re.compile(r"^(epoch|step|iter)$|time$|seconds?$")
_NUMBERED = re.compile(r"valid(ation)?_\d+")  # what boosters call the sets that they are given
BOOSTED = re.compile(  # the names that XGBoost, LightGBM and CatBoost give
    rf"{_NUMBERED.pattern}|^learn/|^(test-|valid ).*-mean$|^\w+/(rmsl?e|map?e|mphe|l[12]|huber|fair"
    r"|quantile|poisson|gamma|tweedie|map|ndcg|pre|auc(pr|_mu)?|average_precision"
    r"|[\w-]*(logloss|loglik|deviance)|(m|multi_|binary_)?error)(@.*)?$"
)


def words(name: str) -> list[str]:
    """The words of "valLoss", "Val Loss", "val0_loss" or "val/loss"."""
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])", " ", name).lower()
    return re.findall(r"[^\W_]+", re.sub(r"(?<=\w)(?=loss)|(?<=[a-z]{3})(?=\d)", " ", spaced))


def called(log: Log, spellings: Sequence[str]) -> str | None:
    """The column with values that has the earliest of these names."""
    names = {" ".join(w for w in words(n) if w not in {"train", "trainer"}): n for n in log.names}
    found = (names[spelling] for spelling in spellings if spelling in names)
    return next((name for name in found if not log.missing(name).all()), None)


def is_loss(name: str) -> bool:
    """Whether a column is some loss, and not a figure about one."""
    return bool(_LOSS & set(words(name))) and not _DERIVED & set(words(name))


def sign(name: str) -> int:
    """1 if the name is that of a loss or an error, -1 if of a score, and 0 if it does not say."""
    said = " ".join(words(name))
    if _ERROR.search(said):
        return -1 if "neg" in words(name) else 1
    return -1 if _SCORE.search(said) else 0


def curve_columns(
    log: Log, train: Sequence[str], validation: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The columns that add up to each curve: those that the user named, or else found by name."""
    train, validation = [log.find(n) for n in train], [log.find(n) for n in validation]
    named = [*train, *validation]
    names = _candidates(log, named)
    if not (names or named or any(map(is_loss, log.names))):
        raise ValueError(
            f"{log.path} has no loss column; {listing(log.names)}. "
            "Name the losses or scores with --train and --validation"
        )
    names = [name for name in names if name not in named]
    own = [name for name in names if not (VALIDATION | TEST) & set(words(name))]
    # Transformers' closing train_loss is the mean of the whole run.
    own = [name for name in own if not (name == "train_loss" and "train_runtime" in log.names)]
    if sets := list(filter(_NUMBERED.match, names)):
        if not (own or train) and len(sets) + len(validation) > 1:
            # The training set is the one that the fewest rounds made worse.
            train = [min(sets, key=lambda n: np.sum(np.diff(log.numbers(n)) * (sign(n) or 1) > 0))]
        names = [name for name in sets if name not in train][-1:]  # as early stopping does
    validation = validation or _total(log, _held_out(log, names), train, "--validation")
    # Validation can be judged alone, so beside it an unclear training loss is left out.
    return train or _total(log, own, validation, None if validation else "--train"), validation


def _candidates(log: Log, named: list[str]) -> list[str]:
    """The losses; where none is held out, the columns of one other metric, an error if possible."""
    plain = [n for n in log.names if not (_DERIVED & set(words(n)) or log.missing(n).all())]
    plain = [name for name in plain if not _CLOCK.search(" ".join(words(name)))]
    losses = (is_ultralytics(log) and loss_parts(log)[0]) or list(filter(is_loss, plain))
    metrics = sorted((n for n in plain if sign(n) or _NUMBERED.match(n)), key=sign, reverse=True)
    # A metric of the user's own is known by having a column on each side.
    kinds = [_qualifiers(name) for name in plain]
    own = [name for name in _held_out(log, plain) if kinds.count(_qualifiers(name)) > 1]
    chosen = named or _held_out(log, losses) or _held_out(log, metrics) or losses or metrics or own
    if not chosen or chosen[0] in losses:
        return losses
    twins = [name for name in plain if _qualifiers(name) == _qualifiers(chosen[0])]
    # A training loss can stand beside a lone score, since no gap is taken between the two.
    return twins + losses if len(twins) == 1 and sign(chosen[0]) < 0 else twins


def _held_out(log: Log, names: list[str]) -> list[str]:
    """The validation columns, or else test columns that were measured again and again."""
    return [name for name in names if VALIDATION & set(words(name))] or [
        name for name in names if TEST & set(words(name)) and _is_tracked(log, name)
    ]


def _is_tracked(log: Log, name: str) -> bool:
    """Whether a column has values at several epochs, unlike the batches of one final test."""
    epoch = called(log, EPOCHS)
    times = log.text(epoch) if epoch else np.arange(len(log))
    return len(set(times[~log.missing(name)]) - {None}) > 1


def _qualifiers(name: str) -> set[str]:
    return set(words(_NUMBERED.sub("", name))) - _LOSS - _WHOLE - _BATCH - SIDES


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
            not said & SIDES,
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
