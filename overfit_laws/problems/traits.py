"""Describing functions whose right results are not unique, so that their mistakes can be named.

Two versions with equal traits are taken to make the same mistake. So traits must be the same for
every right way of doing the rest of the job, and fine enough that an odd mistake matches nothing.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, takewhile

import numpy as np
from numpy.polynomial.legendre import legvander

from ..failure import LawFailed
from .polynomials import Array
from .selection import CLEAR

Split = frozenset[frozenset[int]]
SIZES = ((60, 3), (62, 4), (29, 6), (15, 11), (202, 101))  # (n, k)
DRAWS = 30


def of_folds(version: Callable[..., list[Array]], rng: np.random.Generator) -> Iterator[Hashable]:
    """The sizes of the folds, which rows they hold, and what the split depends on."""

    def draws(n: int, k: int, count: int) -> list[list[list[int]]]:
        generators = map(np.random.default_rng, range(count))
        return [[fold.tolist() for fold in version(n, k, each)] for each in generators]

    for n, k in SIZES:
        yield _if_fixed([tuple(sorted(map(len, folds))) for folds in draws(n, k, 3)])
    some = draws(600, 4, 3)
    rows, first = Counter(chain(*some[0])), _split(some[0])
    # Which rows occur and how often or, if that varies, the kinds of fault that there are.
    held = _if_fixed([tuple(sorted(chain(*folds))) for folds in some])
    yield held or (
        any(len(set(fold)) < len(fold) for fold in some[0]),
        max(rows.values()) > 1,
        len(rows) < 0.8 * 600,  # 600 independent draws reach about 63% of the rows
    )
    yield (repeatable := first == _split(draws(600, 4, 1)[0]))
    # A fair shuffle puts a quarter of the rows with the next row, and no shuffle nearly all.
    yield (neighbours := bool(np.mean([row + 1 in fold for fold in first for row in fold]) > 0.9))
    splits = len({_split(folds) for folds in draws(400, 20, DRAWS)})
    yield "one" if splits == 1 else "few" if splits < DRAWS else "many"
    if splits == 1:
        steps = {int(step) for fold in first for step in np.diff(sorted(fold))}
        yield steps.pop() if len(steps) == 1 else "uneven steps"
    elif splits == DRAWS and repeatable and not neighbours and held == tuple(range(600)):
        for n, k, count in (4, 2, 60), (5, 3, 300):  # which occur, of 3 and of 15 possible splits
            yield frozenset(_split([f.tolist() for f in version(n, k, rng)]) for _ in range(count))
        yield int(np.max(np.concatenate(version(70_000, 2, rng))))


def _split(folds: list[list[int]]) -> Split:
    return frozenset(map(frozenset, folds))


def _if_fixed(values: list[tuple[int, ...]]) -> tuple[int, ...] | None:
    return values[0] if len(set(values)) == 1 else None


TRIALS, MOST = 15, 10
ROWS = 120
FAINT = 0.03 / ROWS**0.5  # a term that fits a thousandth as much noise as chance gives it
LUCKY = 0.8 / ROWS**0.5  # and one that fits two thirds as much


def _falling(degree: int) -> tuple[float, ...]:
    """Clear terms, each far larger than the next, so that every one counts whatever follows it."""
    return tuple(CLEAR * 4.0**power for power in range(degree, -1, -1))


@cache
def _samples(terms: tuple[float, ...]) -> list[tuple[Array, Array]]:
    """Noise of size 1 beside orthogonal terms of these sizes, and FAINT ones up to degree 12.

    The noise is orthogonal to them all. With luck thus taken out, sound methods agree.
    """
    rng, samples = np.random.default_rng(0), []
    sizes = np.array(terms + (FAINT,) * (13 - len(terms)))
    for _ in range(TRIALS):
        x = rng.permutation(np.sin(np.pi / 2 * np.linspace(-1, 1, ROWS)))
        basis = np.linalg.qr(np.column_stack([legvander(x, len(sizes) - 1), rng.normal(size=ROWS)]))
        samples.append((x, ROWS**0.5 * basis[0] @ np.append(sizes, 1)))
    return samples


@dataclass(frozen=True)
class _Case:
    """Data on which sound selectors agree, after a `change` to x and y."""

    terms: tuple[float, ...]
    top: int
    change: Callable[[Array, Array], tuple[Array, Array]] = lambda x, y: (x, y)

    def usual_choice(self, version: Callable[..., int]) -> Hashable:
        answers: Counter[int | str] = Counter()
        for sample in _samples(self.terms):
            answers[answer := _answer(version, *self.change(*sample), self.top)] += 1
            if answers[answer] == MOST:
                return answer
        return "varies, from", min(answers, key=str)


PLAIN = (  # the best degree, and its case
    (0, _Case((0.0,), 3)),
    (2, _Case(_falling(4), 2)),
    (1, _Case(_falling(1), 3)),
    (7, _Case(_falling(7), 7)),
    (4, _Case((0, CLEAR, FAINT, FAINT, CLEAR), 4)),
    (2, _Case(_falling(2), 2, lambda x, y: (x, 3e-7 * y))),
    (0, _Case((0.0,), 3, lambda x, y: (x, 1e4 * y))),
    (2, _Case((0, 1.5, 1.5), 2)),
    (2, _Case((0, 1000 * CLEAR, CLEAR), 2)),
    (2, _Case(_falling(2), 4)),
    (2, _Case(_falling(2), 2, lambda x, y: (np.sort(x), y[np.argsort(x)]))),
)
LUCKY_TERMS = _Case((0.0, *[LUCKY] * 5), 5)
AWKWARD = (  # in each, the top degree is best
    _Case(_falling(4), 4, lambda x, y: (1.7e9 + 4e4 * x, y)),
    _Case(_falling(4), 4, lambda x, y: (1e-9 * x, y)),
    _Case((CLEAR,) * 17, 16),
)


def of_selector(version: Callable[..., int], rng: np.random.Generator) -> Iterator[Hashable]:
    """What is chosen in each plain case. If all are right, the first subtle case that is not."""
    all_right = True
    for best, case in PLAIN:
        yield (chosen := case.usual_choice(version))
        all_right &= chosen == best
    if all_right:
        yield (light := LUCKY_TERMS.usual_choice(version) == LUCKY_TERMS.top)
        awkward = (case.usual_choice(version) == case.top for case in AWKWARD if not light)
        yield from takewhile(bool, awkward)


def _answer(version: Callable[..., int], x: Array, y: Array, top: int) -> int | str:
    """The degree, even one out of range, or else what the call should have given."""
    try:
        return version(x, y, top)
    except LawFailed as failed:
        observed = failed.failure.observed
        return int(observed) if observed in map(str, range(-1, 20)) else failed.failure.expected
