"""Naming a mistake: finding the variant that a failing function behaves like.

Nothing is named on a guess. The variant has to give the function's own results on every one of some
fresh inputs. If both are wrong on most of those, each is a counterexample on which they agree. If
not, the variant must belong to the tier that failed, and also give the function's results on the
law's counterexample and on inputs close by. A random function is compared by its traits, and the
variant must fail on its counterexample too.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from .. import evidence
from ..catalogue import Variant, known_conventions, variants
from ..failure import NotAttempted
from ..laws import Counterexample, breaks
from ..results import TIERS
from ..subject import Call, Subject
from .replay import Outcome, distance, replay, sampled

SAMPLES = 10
NEARLY = 0.02  # relative; more than any convention on a solver's tolerance allows
CLOSER = 0.05  # the variant must be this much nearer to the function than the right version is


def behaves_like(subject: Subject, found: Counterexample, seed: Sequence[int]) -> Variant | None:
    """The first variant that the function agrees with, on the law's own example if any does."""
    function = subject.function
    if not (function.traits or function.sample):
        return None
    compare = (_ByTraits if function.traits else _ByValues)(subject, found, seed)
    fallback = None
    for variant in variants(function, vars(subject.options), subject.task.name):
        if variant.tier not in {TIERS[0], subject.tier}:
            continue
        other = subject.with_version(variant.version)
        # A variant is wrong on purpose, and may be so in a way that trips the law's own arithmetic.
        with suppress(Exception, NotAttempted), evidence.unbudgeted():
            if compare.agrees(other, variant.tier):
                if compare.agrees_on_counterexample(other):
                    return variant
                fallback = fallback or variant
    return fallback


def allowed_by(subject: Subject, found: Counterexample, seed: Sequence[int]) -> tuple[str, ...]:
    """A convention that would pass a nearly right function, as one for an iterative solver does."""
    if found.failure.hint or subject.function.traits or not subject.function.sample:
        return ()
    rng = np.random.default_rng(seed)
    calls = [sampled(subject, rng) for _ in range(SAMPLES)]
    own = list(replay(subject, calls))
    for each in known_conventions().values():
        if each.option in subject.function.options:
            reading = replace(subject.reading, conventions=(*subject.reading.conventions, each))
            under = replace(subject, reading=reading)
            pairs = zip(own, replay(under.with_version(under.right), calls), strict=False)
            with suppress(Exception), evidence.unbudgeted():
                near = all(distance(subject, *pair) <= NEARLY for pair in pairs)
                if near and not breaks(under, found.example):
                    return (each.name,)
    return ()


class _ByValues:
    def __init__(self, subject: Subject, found: Counterexample, seed: Sequence[int]) -> None:
        rng = np.random.default_rng(seed)
        self.subject, self.right = subject, subject.with_version(subject.right)
        self.fresh = [self._both([sampled(subject, rng)]) for _ in range(SAMPLES)]
        self.counterexample = self._both(found.calls)
        self.nearby = [self._both(_jittered(found.calls, rng)) for _ in range(2)]

    def agrees(self, other: Subject, tier: str) -> bool:
        telling = 0
        for trial in self.fresh:
            if (wrong := self._shared_errors(other, *trial)) is None:
                return False
            telling += bool(wrong)
        if telling >= SAMPLES / 2:
            # The smallest example is often degenerate, where two spellings of a mistake part ways.
            return True
        if tier != self.subject.tier:  # lost digits can hide whatever else a variant gets wrong
            return False
        nearby = (self._shared_errors(other, *trial) for trial in self.nearby)
        return bool(self._shared_errors(other, *self.counterexample)) and None not in nearby

    def agrees_on_counterexample(self, other: Subject) -> bool:
        return self._shared_errors(other, *self.counterexample) is not None

    def _both(self, calls: list[Call]) -> tuple[list[Call], list[Outcome], list[Outcome]]:
        return calls, list(replay(self.subject, calls)), list(replay(self.right, calls))

    def _shared_errors(
        self, other: Subject, calls: list[Call], own: list[Outcome], right: list[Outcome]
    ) -> int | None:
        """In how many calls the two are wrong alike. None if they differ in one."""
        theirs, tolerance = list(replay(other, calls)), self.subject.function.tolerance
        if len(theirs) != len(own):
            return None
        shared = 0
        truths = {outcome.call: outcome for outcome in right}
        for ours, variant in zip(own, theirs, strict=True):
            apart = distance(self.subject, ours, variant)
            error = distance(self.subject, ours, truths.get(ours.call, Outcome(ours.call)))
            if apart > tolerance or (error > tolerance and apart > CLOSER * error):
                return None
            shared += error > tolerance and not ours.error  # many mistakes raise the same error
        return shared


class _ByTraits:
    def __init__(self, subject: Subject, found: Counterexample, seed: Sequence[int]) -> None:
        self.found, self.seed = found, seed
        self.own: list[Any] | None = None
        with suppress(Exception, NotAttempted):
            self.own = list(self._of(subject))
            if self.own == [None] or self._is_alike(subject.with_version(subject.right)):
                self.own = None

    def agrees(self, other: Subject, tier: str) -> bool:
        no_result = bool(self.found.failure.hint)
        return self._is_alike(other) and (no_result or breaks(other, self.found.example))

    def agrees_on_counterexample(self, other: Subject) -> bool:
        return True  # random results can do no more than fail there

    def _is_alike(self, other: Subject) -> bool:
        if self.own is None:
            return False
        return all(a == b for a, b in zip_longest(self.own, self._of(other), fillvalue=object()))

    def _of(self, subject: Subject) -> Iterator[Any]:
        assert subject.function.traits
        traits = subject.function.traits(subject, np.random.default_rng(self.seed))
        return traits if isinstance(traits, Iterator) else iter([traits])


def _jittered(calls: list[Call], rng: np.random.Generator) -> list[Call]:
    """The same calls, with the floats in their arrays moved a little. A constant column stays."""
    moved: dict[Call | None, Call | None] = {None: None}

    def near(value: Any) -> Any:
        if not (isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.ndim):
            return value
        return value + 0.01 * value.std(axis=0) * rng.standard_normal(value.shape)

    for call in [*(each.maker for each in calls), *calls]:
        if call and call not in moved:
            moved[call] = Call([near(value) for value in call.arguments], moved[call.maker])
    return [jittered for call in calls if (jittered := moved[call])]
