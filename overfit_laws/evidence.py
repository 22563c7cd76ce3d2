"""Statistical assertions that state their false-alarm rate and their power.

A run has one false-alarm budget, cut into equal shares. Each assertion here spends one, and
raises once none is left, so by the union bound a right implementation fails a run with
probability at most the budget. That far into the tails a normal approximation is badly wrong,
so every limit is an exact quantile or a proven bound.

An assertion takes a function that draws trials, and works out for itself how many it needs to
see a 10% error 99 times in 100. It draws them once: nothing is retried.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
import scipy  # whose submodules load on first use
from numpy.typing import NDArray

from . import expect

ERROR = 0.10  # the smallest relative error that a test must see
MISS = 0.01  # how often it may miss one: its power is 99%
SEQUENTIAL_MISS = 0.001  # a sequential test stops early, so it can afford more power


@dataclass
class Budget:
    """The chance that a right implementation fails a run, and the assertions that share it."""

    total: float = 1e-6
    shares: int = 1000
    spent: int = 0

    def spend(self) -> float:
        """Take one share, and return the false-alarm rate that it allows."""
        if self.spent >= self.shares:
            raise RuntimeError(
                f"this run has made more than {self.shares} statistical assertions, so its "
                f"false-alarm rate could exceed {self.total:g}: raise Budget.shares"
            )
        self.spent += 1
        return self.total / self.shares


budget = Budget()


@contextmanager
def unbudgeted() -> Iterator[None]:
    """Assertions in this block decide no verdict, so they spend none of the run's shares."""
    spent, budget.spent = budget.spent, 0
    try:
        yield
    finally:
        budget.spent = spent


@dataclass(frozen=True)
class Spread:
    """How far one trial X can stray: log E exp(s(X − EX)) ≤ s²·variance / (2(1 − |s|·scale))."""

    variance: float
    scale: float = 0.0

    @classmethod
    def bounded(cls, low: float, high: float) -> Self:
        """Of any trial that lies between two limits (Hoeffding's lemma)."""
        return cls((high - low) ** 2 / 4)

    @classmethod
    def quadratic(cls, matrix: NDArray[Any], vector: NDArray[Any]) -> Self:
        """Of zᵀ·matrix·z + vector·z, for a symmetric matrix and standard normal z."""
        # Along an eigenvector with eigenvalue λ, where the vector has the component b,
        # log E exp(s(λz² + bz − λ)) = s²b²/(2(1 − 2sλ)) − log(1 − 2sλ)/2 − sλ
        #                            ≤ s²(2λ² + b²) / (2(1 − 2|sλ|)),
        # and the Frobenius norm bounds every |λ|.
        norm = np.linalg.norm(matrix)
        return cls(2 * norm**2 + vector @ vector, 2 * norm)

    def radius(self, trials: int, chance: float) -> float:
        """How far the mean of the trials can stray to one side, but for that chance."""
        rarity = -math.log(chance) / trials
        return math.sqrt(2 * self.variance * rarity) + self.scale * rarity


@dataclass(frozen=True)
class Plan:
    """How many trials to draw, and the limits (both allowed) within which their total must fall."""

    trials: int
    low: float
    high: float


def mean_is(sample: Callable[[int], Any], expected: float, spread: Spread, what: str) -> None:
    """Assert that the trials of `sample(trials)`, which have this spread, average `expected`."""
    plan = mean_plan(expected, spread, budget.spend())
    _judge(plan, np.sum(sample(plan.trials)), expected, what)


def chi_squared_is(sample: Callable[[int], Any], freedom: float, what: str) -> None:
    """Assert that the trials of `sample(trials)` add up as χ² variables of this freedom do."""
    plan = chi_squared_plan(freedom, budget.spend())
    _judge(plan, np.sum(sample(plan.trials)), freedom, what)


def rate_is(
    count: Callable[[int], Any],
    expected: float,
    what: str,
    *,
    events: int = 1,
    error: float = ERROR,
) -> None:
    """Assert that an event has this probability. `count(trials)` says how often it happened.

    Several events of one probability can be counted in the same trials: they split the share.
    """
    plan = rate_plan(expected, budget.spend() / events, error)
    counts = np.reshape(count(plan.trials), events)
    furthest = counts[np.argmax(np.maximum(plan.low - counts, counts - plan.high))]
    _judge(plan, furthest, expected, what)


def rate_at_least(trial: Callable[[], Hashable], sound: float, unsound: float, what: str) -> None:
    """Assert that `trial()` is true at the rate `sound` or more, in as few trials as will do.

    This is Wald's sequential test, for trials that are costly. At any rate from `sound` up the
    likelihood ratio is a supermartingale, so by Ville's inequality it ever reaches 1/α with
    probability at most α. Its inverse bounds the misses at any rate up to `unsound` likewise.
    """
    guilty, innocent = -math.log(budget.spend()), math.log(SEQUENTIAL_MISS)
    log_ratio, successes, trials = 0.0, 0, 0
    while innocent < log_ratio < guilty:
        success = bool(trial())
        log_ratio += math.log(unsound / sound if success else (1 - unsound) / (1 - sound))
        successes += success
        trials += 1
    expect.that(
        log_ratio <= innocent,
        what,
        expected=f"at least {sound:.0%} of samples",
        observed=f"{successes} of {trials} samples",
    )


def all_occur(trial: Callable[[], Hashable], outcomes: int, what: str) -> None:
    """Assert that `trial()` gives each of so many equally likely outcomes, sooner or later."""
    # Some outcome is still missing after t trials with probability ≤ outcomes·(1 − 1/outcomes)^t.
    trials = math.ceil(math.log(budget.spend() / outcomes) / math.log1p(-1 / outcomes))
    seen = set()
    for _ in range(trials):
        seen.add(trial())
        if len(seen) == outcomes:
            return
    expect.that(False, what, expected=outcomes, observed=f"{len(seen)} in {trials} trials")


@cache
def mean_plan(expected: float, spread: Spread, alarm: float) -> Plan:
    """Limits from the spread's tail bound. An error may widen the spread in proportion."""

    def powerful(trials: int) -> bool:
        blur = spread.radius(trials, alarm / 2) + (1 + ERROR) * spread.radius(trials, MISS)
        return blur <= ERROR * abs(expected)

    trials = _enough(powerful)
    radius = spread.radius(trials, alarm / 2)
    return Plan(trials, trials * (expected - radius), trials * (expected + radius))


@cache
def chi_squared_plan(freedom: float, alarm: float) -> Plan:
    """Limits from exact quantiles: a sum of independent χ² variables is χ² too."""

    def plan(trials: int) -> Plan:
        total = trials * freedom
        return Plan(
            trials,
            2 * scipy.special.gammaincinv(total / 2, alarm / 2),
            scipy.special.chdtri(total, alarm / 2),
        )

    def powerful(trials: int) -> bool:
        limits, total = plan(trials), trials * freedom
        too_small = scipy.special.chdtrc(total, limits.low / (1 - ERROR))
        too_large = scipy.special.chdtr(total, limits.high / (1 + ERROR))
        return bool(max(too_small, too_large) <= MISS)

    return plan(_enough(powerful))


@cache
def rate_plan(rate: float, alarm: float, error: float = ERROR) -> Plan:
    """Limits from exact binomial quantiles."""

    def plan(trials: int) -> Plan:
        counts = range(trials + 1)
        low = bisect_left(
            counts, True, key=lambda k: scipy.special.bdtr(k, trials, rate) > alarm / 2
        )
        high = bisect_left(
            counts, True, key=lambda k: scipy.special.bdtrc(k, trials, rate) <= alarm / 2
        )
        return Plan(trials, low, high)

    def powerful(trials: int) -> bool:
        limits = plan(trials)
        too_rare = scipy.special.bdtrc(limits.low - 1, trials, rate * (1 - error))
        too_common = scipy.special.bdtr(limits.high, trials, min(rate * (1 + error), 1))
        return bool(max(too_rare, too_common) <= MISS)

    return plan(_enough(powerful))


def _enough(powerful: Callable[[int], bool]) -> int:
    """A number of trials that is powerful enough, within 5% of where power is first reached."""
    trials = 1
    while not powerful(trials):
        trials = math.ceil(1.05 * trials)
        if trials > 10**7:
            raise ValueError("the effect is too small beside the spread for a simulation to see it")
    return trials


def _judge(plan: Plan, total: float, expected: float, what: str) -> None:
    low, high = plan.low / plan.trials, plan.high / plan.trials
    expect.that(
        plan.low <= total <= plan.high,
        what,
        expected=f"{expected:.4g} (chance allows {low:.4g} to {high:.4g})",
        observed=f"{total / plan.trials:.4g} over {plan.trials} trials",
    )
