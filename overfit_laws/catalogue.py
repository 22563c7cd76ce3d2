"""The catalogue of variants: the other things that a function might compute.

A variant is a convention where a course declares it, and a mistake anywhere else. Either way its
sentence can name a failure, and the laws must be able to tell it from the right version.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from .declaration import F, Function, declared, import_folder

MOST_DEPARTURES = 3  # conventions that are tried together; their combinations run to thousands


@dataclass(frozen=True)
class Convention:
    """One value of one option, for every function that has the option."""

    name: str
    sentence: str
    option: str
    value: Any


@dataclass(frozen=True)
class Mistake:
    """`compute(right, *arguments)`, where `right` is the right version under any conventions."""

    function: str
    sentence: str
    compute: Callable[..., Any]
    caught_by: tuple[str, ...]
    tier: str


@dataclass(frozen=True)
class Solver:
    """`path(right, *arguments)` gives an iterative solver's results after each of its steps."""

    function: str
    sentence: str
    path: Callable[..., Any]


@dataclass(frozen=True)
class Variant:
    """A mistake or some conventions, ready to be called as the function is."""

    sentence: str
    version: Callable[..., Any]
    declare: tuple[str, ...] = ()
    tier: str = "mathematics"


_CONVENTIONS: dict[str, Convention] = {}
_MISTAKES: list[Mistake] = []
_SOLVERS: list[Solver] = []


def convention(name: str, sentence: str, **setting: Any) -> None:
    """Name one value of an option. Name its default too, for the courses that depart from it.

    The sentence completes "Behaves like:", and `{function}` in it stands for the function's name.
    """
    ((option, value),) = setting.items()
    _CONVENTIONS[name] = Convention(name, sentence, option, value)


def mistake(
    function: str, sentence: str, caught_by: str | Iterable[str] = (), tier: str = "mathematics"
) -> Callable[[F], F]:
    """Record `compute(right, *arguments)`, and the laws that must catch it on their anchors."""

    def record(compute: F) -> F:
        laws = (caught_by,) if isinstance(caught_by, str) else tuple(caught_by)
        _MISTAKES.append(Mistake(function, sentence, compute, laws, tier))
        return compute

    return record


def mistakes(
    function: str,
    changes: Mapping[str, Any],
    caught_by: str | Iterable[str] = (),
    tier: str = "mathematics",
) -> Callable[[F], F]:
    """Record a family, `compute(change, right, *arguments)`, with a sentence for each change."""

    def record(compute: F) -> F:
        for sentence, change in changes.items():
            mistake(function, sentence, caught_by, tier)(partial(compute, change))
        return compute

    return record


def solver(function: str, sentence: str) -> Callable[[F], F]:
    """Record `path(right, *arguments)`, of shape (steps, runs, results).

    Stopping anywhere on it but at its end is the mistake that the sentence names.
    """

    def record(path: F) -> F:
        _SOLVERS.append(Solver(function, sentence, path))
        return path

    return record


def known_conventions() -> Mapping[str, Convention]:
    declared()  # each is defined beside a function that has its option
    return _CONVENTIONS


def known_mistakes() -> list[Mistake]:
    import_folder("variants")
    return _MISTAKES


def known_solvers(function: str) -> list[Solver]:
    import_folder("variants")
    return [each for each in _SOLVERS if each.function == function]


def variants(function: Function, options: Mapping[str, Any], title: str) -> Iterator[Variant]:
    """All that the function might compute instead of what `options` ask, the nearest first."""
    others = [
        [None, *(c for c in known_conventions().values() if c.option == key and c.value != value)]
        for key, value in options.items()
    ]
    departures = sorted(([*filter(None, each)] for each in itertools.product(*others)), key=len)

    def under(conventions: list[Convention]) -> Variant:
        return Variant(
            "; ".join(c.sentence.format(function=title) for c in conventions),
            partial(function.right, **{**options, **{c.option: c.value for c in conventions}}),
            tuple(c.name for c in conventions),
        )

    yield from (under(each) for each in departures if len(each) == 1)
    right = partial(function.right, **options)
    for each in known_mistakes():
        if each.function == function.name:
            yield Variant(each.sentence, partial(each.compute, right), tier=each.tier)
    yield Variant("the right result, with an argument changed in place", partial(_in_place, right))
    yield from (under(each) for each in departures if 1 < len(each) <= MOST_DEPARTURES)


def _in_place(right: Callable[..., Any], *arguments: Any) -> Any:
    result = right(*deepcopy(arguments))
    next(each for each in arguments if isinstance(each, np.ndarray)).flat[0] += 1
    return result
