"""Repeating recorded calls on any version of a function, and measuring how two versions differ."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..failure import describe
from ..kinds import Predictor, WrongKind
from ..subject import Call, Subject, afresh, unchanged


@dataclass(frozen=True)
class Outcome:
    """What came of a call, whether or not it was of the right kind."""

    call: Call
    value: Any = None
    error: str = ""
    modified: bool = False


def replay(subject: Subject, calls: Iterable[Call]) -> Iterator[Outcome]:
    """The outcome of each call that gives a value. A fit is repeated before its predictor is."""
    fits: dict[Call, Outcome] = {}
    for call in calls:
        if isinstance(subject.function.kind, Predictor):
            maker = call.maker or call
            if maker not in fits:
                fits[maker] = _outcome(subject, maker, subject.reading.mapping, subject.submission)
                if _predictor(fits[maker]) is None or fits[maker].modified:
                    yield fits[maker]
            if call.maker and (predict := _predictor(fits[maker])) is not None:
                yield _outcome(subject, call, predict)
        else:
            yield _outcome(subject, call, subject.reading.mapping, subject.submission)


def sampled(subject: Subject, rng: np.random.Generator) -> Call:
    """A call on ordinary arguments that gives a value."""
    assert subject.function.sample
    call, kind = Call(list(subject.function.sample(rng))), subject.function.kind
    return Call([kind.inputs(call.arguments)], call) if isinstance(kind, Predictor) else call


def distance(subject: Subject, first: Outcome, second: Outcome) -> float:
    """The largest difference, relative to the largest value. Infinite if they differ in form."""
    if (first.error, first.modified) != (second.error, second.modified):
        return np.inf
    try:
        ours, theirs = (_parts(_summary(subject, each)) for each in (first, second))
    except Exception:  # a wrong result can be anything
        return 0.0 if type(first.value) is type(second.value) and first.modified else np.inf
    if [part.shape for part in ours] != [part.shape for part in theirs]:
        return np.inf
    a, b = (np.concatenate([np.zeros(1), *map(np.ravel, parts)]) for parts in (ours, theirs))
    finite = np.isfinite(a)
    if not np.array_equal(finite, np.isfinite(b)):
        return np.inf
    size = max(np.abs(a[finite]).max(), np.abs(b[finite]).max())
    return float(np.abs(a[finite] - b[finite]).max() / size) if size else 0.0


def _summary(subject: Subject, outcome: Outcome) -> Any:
    summary = subject.function.summary
    if outcome.value is None or not summary:
        return outcome.value
    return summary(outcome.value, *(outcome.call.maker or outcome.call).arguments)


def _parts(value: Any) -> list[NDArray[np.float64]]:
    if isinstance(value, tuple | list) and any(map(np.iterable, value)):
        return [part for item in value for part in _parts(item)]
    return [] if value is None else [np.asarray(value, float)]


def _predictor(fit: Outcome) -> Any:
    predict = getattr(fit.value, "predict", fit.value)
    return predict if callable(predict) else None


def _outcome(subject: Subject, call: Call, target: Any, *first: Any) -> Outcome:
    lent = afresh(call)
    try:
        with subject.watch.call():
            value = subject.watch.run_call(subject, call, target, *first, *lent)
            if value is not None and not isinstance(subject.function.kind, Predictor):
                with suppress(WrongKind):  # a number in a list is then the same as the number
                    value = subject.function.kind.check(value, afresh(call))
    except BaseException as error:
        subject.watch.raised(error)
        return Outcome(call, error=describe(error))
    return Outcome(call, value, modified=not all(map(unchanged, call.arguments, lent)))
