"""Building a problem from a recipe, so that it lies within its tier.

Nothing is drawn and rejected. A design that is too ill-conditioned gets a lower degree, and one
that leans too hard on a single row gets more rows, until every bound holds.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial

import numpy as np

from . import ingredients
from .ingredients import DESIGNS, FIELDS, GRID, HEIGHTS, UNITS
from .penalties import PLAIN, Penalty
from .polynomials import Array, Field, count_terms, mapped
from .tiers import (
    MAX_LEVERAGE,
    TIERS,
    Tier,
    alpha_exponent,
    leverages,
    squared_tolerance,
    tolerance,
)

READABLE_ROWS = 20  # up to here the numbers are short, since a learner may have to read them
SHORT_TERMS = 10  # past here the inputs lie on a binary grid, which keeps the oracle quick


@dataclass(frozen=True)
class Recipe:
    """The few choices that make a problem."""

    degree: int  # at most
    spare: int  # rows beyond the number of coefficients, at least
    design: str
    units: tuple[str, ...]  # one name for each input
    field: str = "rough"
    height: str = "plain"
    noise: float = 0.3
    strength: int = 0  # of the ridge penalty, in decades from a middling one
    k: int = 2  # folds, at most
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Problem:
    """Training data within a tier, for the function of the contract that is named."""

    recipe: Recipe
    function: str
    tier: str
    x: Array
    y: Array
    degree: int
    folds: list[Array]
    penalty: Penalty = PLAIN

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def p(self) -> int:
        return count_terms(self.degree, self.x.ndim)

    @property
    def tolerance(self) -> float:
        return tolerance(self.y)

    @property
    def squared_tolerance(self) -> float:
        return squared_tolerance(self.y)

    @cached_property
    def alpha(self) -> float:
        """A ridge penalty. Any smaller one is within the tier too."""
        if self.tier == "mathematics":
            return float(f"2.5e{self.recipe.strength}")
        strongest = alpha_exponent(self.x, self.degree, self.penalty)
        return float(f"1e{strongest - abs(self.recipe.strength)}")

    @property
    def prices(self) -> Array:
        """What the square of each feature's weight costs under that penalty."""
        return self.penalty.prices(self.alpha, self.n, self.degree)

    @property
    def slack(self) -> float:
        """The share by which a right solution's prices may be higher."""
        return self.penalty.slack(self.x, self.degree)

    def features(self, at: Array) -> Array:
        """The columns whose weights are penalised, ones first: by default, the powers of x."""
        return self.penalty.features(self.x, self.degree, at)

    @cached_property
    def fresh(self) -> Array:
        """New inputs, unsorted: inside the training range and as far past it as is fair."""
        x, tier = _columns(self.x), TIERS[self.tier]
        far = 1 + 1.9 * tier.reach
        corners = far * np.array([[1, -1], [-1, 1], [-1, -1], [1, 1]])[: 2 * x.shape[1]]
        rng = np.random.default_rng([self.recipe.seed, self.n, self.degree])
        t = np.vstack([rng.uniform(-1, 1, (3, 2)), corners])[:, : x.shape[1]]
        # Each point retreats toward its nearest training row, which is always a fair question.
        nearest = x[np.linalg.norm(t[:, None] - mapped(x), axis=2).argmin(axis=1)]
        wanted = x.min(axis=0) + (t + 1) / 2 * np.ptp(x, axis=0)
        steps = np.vstack([nearest + (wanted - nearest) * part for part in (1, 0.5, 0.2, 0.05)])
        snap = partial(_snap, names=self.recipe.units, tier=self.tier, rows=self.n, terms=self.p)
        # A fit to whole numbers is asked about whole numbers, or else about quarters.
        steps = snap(4 * steps) / 4 if x.dtype.kind == "i" and self.recipe.seed % 2 else snap(steps)
        steps = np.vstack([steps, nearest]).reshape(-1, *self.x.shape[1:])
        fair = tier.may_predict(self.x, self.degree, steps).reshape(-1, len(t))
        return steps[fair.argmax(axis=0) * len(t) + np.arange(len(t))]

    @property
    def everywhere(self) -> Array:
        """The training inputs, then the fresh ones."""
        return np.concatenate([self.x, self.fresh])

    def as_y(self, digits: Sequence[int]) -> Array:
        """Drawn digits, repeated for each row, as floats of the same size as y."""
        return np.resize(digits, self.n) * self._size / 10

    def polynomial(self, degree: int, coefficients: Sequence[int]) -> Field:
        """A true polynomial of exactly this degree, as a function of raw inputs."""
        shape = ingredients.polynomial(degree, self.x.ndim, coefficients)
        return lambda at: self._size * shape(mapped(at, self.x))

    def highest_degree(self, *designs: Array) -> int:
        """The highest degree, up to this problem's, at which other inputs are within the tier."""
        tier = TIERS[self.tier]
        return next(
            degree
            for degree in range(self.degree, -1, -1)
            if all(
                tier.condition(x, degree) <= tier.max_condition and _is_supported(x, degree)
                for x in designs
            )
        )

    @property
    def _size(self) -> float:
        return HEIGHTS[self.tier][self.recipe.height][0]


@lru_cache(maxsize=512)
def build(recipe: Recipe, function: str, tier: str, min_degree: int = 0) -> Problem:
    """The problem nearest to the recipe on which `function` can fairly be judged in `tier`."""
    names, inputs = recipe.units, len(recipe.units)
    degree = max(min_degree, min(recipe.degree, *(UNITS[tier][name].max_degree for name in names)))
    # A penalty adds to the conditioning, so ridge gets less of it from the design in either tier.
    limit = TIERS["mathematics" if function == "fit_ridge" else tier].max_condition
    support = 0
    while True:
        rng = np.random.default_rng(recipe.seed)
        x = _inputs(recipe, names, tier, degree, support, rng)
        folds = _folds(len(x), recipe.k, rng)
        if TIERS[tier].condition(x, degree) > limit:
            if degree > min_degree:
                degree -= 1
                continue
            names = ("standard",) * inputs
        elif _is_supported(x, degree) and _may_hold_out(function, x, degree, folds, TIERS[tier]):
            break
        elif support > 4 * count_terms(degree, inputs) + 16 and degree > min_degree:
            degree, support = degree - 1, 0
            continue
        support = max(2, 2 * support)
    y = _values(recipe, tier, x, rng)
    for array in (x, y, *folds):
        array.flags.writeable = False  # problems are shared between laws
    return Problem(replace(recipe, units=names), function, tier, x, y, degree, folds)


def complete(
    recipe: Recipe, function: str, rows: Sequence[tuple[float, ...]], values: Sequence[int]
) -> Problem:
    """A drawn table, with as many more rows as it takes to lie in the mathematics tier."""
    tier, inputs, degree = TIERS["mathematics"], len(recipe.units), recipe.degree
    x = np.array(rows)[:, 0] if inputs == 1 else np.array(rows)
    for extra in itertools.cycle(_filling(inputs)):
        folds = _folds(len(x), recipe.k, np.random.default_rng(recipe.seed))
        conditioned = tier.condition(x, degree) <= tier.max_condition
        if conditioned and not _is_supported(x, degree):  # a second copy halves a leverage
            x = np.concatenate([x, x[[leverages(x, degree, x).argmax()]]])
        elif conditioned and _may_hold_out(function, x, degree, folds, tier):
            break
        else:
            x = np.concatenate([x, [extra]])
    y = np.resize(np.array(values, float), len(x))
    y[-1] += not y.any()  # a tolerance is a share of the largest |y|
    return Problem(recipe, function, "mathematics", x, y, degree, folds)


@cache
def _filling(inputs: int) -> Array:
    """Points of whole numbers, in the order in which they are added to a table."""
    whole = np.array([*itertools.product(GRID[:7], repeat=inputs)])
    return whole[:, 0] if inputs == 1 else np.random.default_rng(0).permutation(whole)


def _folds(n: int, k: int, rng: np.random.Generator) -> list[Array]:
    folds = np.array_split(rng.permutation(n), min(k, n))
    return folds[::-1] if k % 2 else folds  # the longer folds need not come first


def _is_supported(x: Array, degree: int) -> bool:
    return leverages(x, degree, x).max() <= MAX_LEVERAGE


def _may_hold_out(function: str, x: Array, degree: int, folds: list[Array], tier: Tier) -> bool:
    """Whether the fits that `function` makes on part of the rows are within the tier too."""
    if function == "loo_mse":
        # Rows of little leverage change nothing by leaving, unless they set the range.
        influential = np.flatnonzero(leverages(x, degree, x) > 0.3)
        folds = [np.array([row]) for row in {x.argmin(), x.argmax(), *influential}]
        if tier.condition(x, degree) > tier.max_condition * np.sqrt(1 - 0.3):
            return False
    elif function != "held_out_predictions":
        return True
    for fold in folds:
        rest = np.delete(x, fold)
        if not (
            tier.condition(rest, degree) <= tier.max_condition
            and (function == "loo_mse" or _is_supported(rest, degree))
            and tier.may_predict(rest, degree, x[fold]).all()
        ):
            return False
    return True


def _inputs(
    recipe: Recipe,
    names: Sequence[str],
    tier: str,
    degree: int,
    support: int,
    rng: np.random.Generator,
) -> Array:
    """The recipe's design, and `support` more rows that crowd the ends, where fits need them."""
    inputs, terms = len(names), count_terms(degree, len(names))
    t = mapped(DESIGNS[recipe.design](terms + recipe.spare, inputs, rng))
    ends = np.cos(np.linspace(0, np.pi, support))
    t = np.vstack([t, np.column_stack([rng.permutation(ends) for _ in names])])
    units = [UNITS[tier][name] for name in names]
    low, high = np.array([(each.low, each.high) for each in units]).T
    x = _snap(low + (t + 1) / 2 * (high - low), names, tier, len(t), terms)
    return x[:, 0] if inputs == 1 else x


def _snap(x: Array, names: Sequence[str], tier: str, rows: int, terms: int) -> Array:
    """Round each column as suits a problem of this size. Whole units give an integer array."""
    units = [UNITS[tier][name] for name in names]
    columns = []
    for column, each in zip(x.T, units, strict=True):
        span = each.high - each.low
        if each.whole:
            column = column.round()
        elif terms > SHORT_TERMS:
            step = 2.0 ** np.floor(np.log2(span) - 8)
            column = (column / step).round() * step
        elif rows <= READABLE_ROWS:
            column = column.round(2 - int(np.floor(np.log10(span))))
        columns.append(column + 0.0)  # no negative zeros
    return np.column_stack(columns).astype(np.int64 if all(u.whole for u in units) else float)


def _values(recipe: Recipe, tier: str, x: Array, rng: np.random.Generator) -> Array:
    size, level = HEIGHTS[tier][recipe.height]
    shape = FIELDS[recipe.field](mapped(_columns(x)), rng) + recipe.noise * rng.normal(size=len(x))
    y = level + size * shape
    if recipe.height == "whole":
        return y.round().astype(np.int64)
    return y.round(2 - int(np.floor(np.log10(size)))) + 0.0 if len(y) <= READABLE_ROWS else y


def _columns(x: Array) -> Array:
    return x.reshape(len(x), -1)
