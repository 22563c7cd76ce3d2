"""Which rows train and which validate."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .inputs import Data, Indices, Mask, whole_number


class Splitter(Protocol):
    def split(self, x: Any, y: Any, /) -> Iterable[tuple[Any, Any]]: ...


CrossValidation = int | str | Splitter | Iterable[tuple[Any, Any]]


@dataclass(frozen=True)
class Folds:
    """Test rows, and their training rows. With no `trains`, the tests partition the rows."""

    tests: list[Indices]
    trains: list[Indices] | None = None

    def train(self, fold: int) -> Indices:
        if self.trains is not None:
            return self.trains[fold]
        return np.concatenate(self.tests[:fold] + self.tests[fold + 1 :])

    def __iter__(self) -> Iterator[tuple[Indices, Indices]]:
        return ((self.train(fold), test) for fold, test in enumerate(self.tests))

    def among(self, rows: Indices, n: int) -> "Folds":
        """The folds of some of the n rows, numbered afresh."""
        places = np.full(n, -1)
        places[rows] = np.arange(len(rows))
        pairs = [[places[side][places[side] >= 0] for side in pair] for pair in self]
        return _of_pairs([pair for pair in pairs if all(map(len, pair))], len(rows))

    def sparing(self, rows: Mask) -> "Folds":
        """The folds in which these rows are never held out."""
        pairs = [[np.append(train, test[rows[test]]), test[~rows[test]]] for train, test in self]
        return _of_pairs([pair for pair in pairs if len(pair[1])], len(rows))


def shuffled_folds(n: int, k: int, rng: np.random.Generator) -> list[Indices]:
    """A random partition of range(n) into k folds, whose sizes are within one of each other."""
    return np.array_split(rng.permutation(n), k)


def resolve(cv: CrossValidation, data: Data, seed: int) -> Folds | None:
    """The folds that `cv` stands for, or None for leave-one-out."""
    if data.n < 2:
        raise ValueError("cross-validation needs at least 2 rows, and there is 1")
    if isinstance(cv, str):
        if cv.lower() == "loo":
            return None
        raise ValueError(f"cv must be a number of folds, 'loo', a splitter or pairs, not {cv!r}")
    if hasattr(cv, "split") or isinstance(cv, Iterable):
        kept = np.ones(data.n, dtype=bool) if data.kept is None else data.kept
        places = np.where(kept, np.cumsum(kept) - 1, -1)
        pairs: Any = cv.split(data.x.T[places], data.y[places]) if hasattr(cv, "split") else cv
        return _given(pairs, places, data.n)
    k = whole_number(cv, "cv, the number of folds,", least=2)
    if k > data.n:
        raise ValueError(f"cv={k} needs at least {k} rows, and there are {data.n}; use fewer folds")
    return None if k == data.n else Folds(shuffled_folds(data.n, k, np.random.default_rng(seed)))


def _given(pairs: Iterable[tuple[Any, Any]], places: Indices, n: int) -> Folds:
    """`places` maps the caller's row numbers to those of the data, or to −1 for a row left out."""
    try:
        splits = [[places[np.asarray(side)] for side in (train, test)] for train, test in pairs]
    except (IndexError, TypeError) as error:
        raise ValueError(f"cv must give (train, test) pairs of row numbers: {error}") from None
    return _of_pairs([[side[side >= 0] for side in pair] for pair in splits], n)


def _of_pairs(pairs: list[list[Indices]], n: int) -> Folds:
    trains, tests = ([pair[side] for pair in pairs] for side in (0, 1))
    if not pairs or not all(map(len, trains + tests)):
        raise ValueError("cv must give at least one split, each with training rows and test rows")

    def covers(*parts: Indices) -> bool:
        return bool((np.bincount(np.concatenate(parts), minlength=n) == 1).all())

    return Folds(tests, None if covers(*tests) and all(map(covers, trains, tests)) else trains)
