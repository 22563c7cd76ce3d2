"""The polynomial problems on which an exact law is tried.

In the mathematics tier Hypothesis mostly draws the table itself, so that a failure shrinks to a few
small numbers. Large and ill-conditioned problems are built from recipes. The anchors are fixed
recipes, which make sure that a known kind of mistake is caught whatever the seed.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace

from hypothesis import strategies as st

from ..laws import Cases
from ..subject import Subject
from .ingredients import COEFFICIENTS, DESIGNS, FIELDS, GRID, HEIGHTS, UNITS
from .measures import penalty_of
from .polynomials import count_terms
from .recipes import Problem, Recipe, build, complete

SEEDS = st.integers(0, 2**16)
# For `Problem.as_y`: a second y, unrelated to the first. No digit is 0, so that it has a size.
DIGITS = Cases(
    st.lists(st.integers(-9, 8).map(lambda digit: digit + (digit >= 0)), min_size=1, max_size=12),
    [[3, -1, 4, -1, 5, -9, 2, -6, 5, -3, 8]],
)
# For `Problem.polynomial`.
TERMS = Cases(
    st.lists(st.sampled_from(COEFFICIENTS), min_size=1, max_size=12), [[1, -2, 2, 1, -1, -2, -1]]
)

# Each names the units of two inputs. A curve takes the first.
ANCHORS = {
    "mathematics": [
        Recipe(0, 2, "scattered", ("to ten", "fraction")),
        Recipe(1, 2, "scattered", ("to ten", "negative"), seed=1),
        Recipe(2, 3, "even", ("fraction", "wide"), height="negative", k=3),
        Recipe(3, 6, "repeated", ("wide", "standard"), height="bright", strength=1, k=4),
        Recipe(6, 9, "scattered", ("standard", "standard"), height="faint", strength=-2, k=5),
    ],
    "numerics": [
        Recipe(1, 2, "scattered", ("counts", "pixels"), height="whole"),
        Recipe(2, 3, "scattered", ("timestamps", "cold"), k=3),
        Recipe(3, 4, "even", ("milliseconds", "years"), height="whole", k=4),
        Recipe(4, 5, "scattered", ("tiny", "huge"), height="tiny", strength=2, k=3),
        Recipe(10, 9, "dense at the ends", ("huge", "decimal years"), height="huge", k=5),
    ],
}

# Recipes that press on one bound of a tier each.
EXTREMES = {
    "mathematics": [
        Recipe(0, 1, "even", ("standard", "standard")),
        Recipe(1, 1, "even", ("standard", "standard"), k=99),
        Recipe(3, 1, "even", ("standard", "standard"), k=99),  # a leverage of 0.986
        Recipe(2, 10, "even", ("standard", "standard"), "vignette", noise=0.003),
        Recipe(1, 22, "skewed", ("to ten", "fraction"), "spike", strength=3, k=12),
        Recipe(2, 12, "clustered", ("standard", "wide"), "sinusoid", "large", strength=-6),
        Recipe(2, 9, "correlated", ("fraction", "fraction"), strength=-4),
    ],
    "numerics": [
        Recipe(0, 2, "even", ("years", "counts"), height="whole"),
        Recipe(8, 30, "even", ("counts", "counts"), height="whole"),
        Recipe(12, 25, "clustered", ("pixels", "pixels"), k=5),
        Recipe(12, 40, "skewed", ("standard", "standard"), "spike", k=5),
        Recipe(5, 60, "correlated", ("decimal years", "tiny"), k=3),
    ],
}


def problems(
    *, min_degree: int = 0, max_degree: int = 20, max_spare: int = 30, thorough: bool = False
) -> Callable[[Subject], Cases]:
    """Polynomial problems within the subject's tier, for `law` to draw from.

    A thorough law pins its function down alone: it also gets every degree, unit and extreme.
    """

    def cases(subject: Subject) -> Cases:
        name, tier = subject.name, subject.tier
        penalty = penalty_of(subject)

        def penalised(problem: Problem) -> Problem:
            return problem if problem.penalty == penalty else replace(problem, penalty=penalty)

        def made(recipe: Recipe) -> Problem:
            return penalised(build(recipe, name, tier, min_degree))

        top = min(max_degree, highest_degree(name, tier, False))
        strategy = recipes(name, tier, top, max_spare).map(made)
        if tier == "mathematics":
            small = tables(name, min_degree, top, max_spare).map(penalised)
            large = strategy
            strategy = st.integers(0, 3).flatmap(lambda pick: small if pick < 3 else large)
        fixed = (
            replace(
                recipe,
                degree=min(recipe.degree, max_degree),
                spare=recipe.spare if thorough else min(recipe.spare, max_spare),
            )
            for recipe in anchors(name, tier, thorough)
        )
        return Cases(strategy, map(made, fixed), lambda failed: map(made, _smaller(failed.recipe)))

    return cases


def highest_degree(function: str, tier: str, thorough: bool) -> int:
    """A tier's limit on the degree, less where only a thorough law's anchors can afford it."""
    if function == "fit_surface":
        return 8 if thorough else 4
    if tier == "mathematics":
        return 11
    return 6 if function == "fit_ridge" else 20


@functools.cache
def anchors(function: str, tier: str, thorough: bool) -> list[Recipe]:
    """The fixed recipes for one function."""
    chosen = list(ANCHORS[tier])
    if thorough:
        chosen += EXTREMES[tier] + _ladder(function, tier)
    inputs, top = _count_inputs(function), highest_degree(function, tier, thorough)
    return [replace(r, degree=min(r.degree, top), units=r.units[:inputs]) for r in chosen]


def _ladder(function: str, tier: str) -> list[Recipe]:
    """Every unit, a run of degrees up to the highest, and last a problem with many rows."""
    names, heights = list(UNITS[tier]), list(HEIGHTS[tier])
    by_units = [
        Recipe(
            3 if function == "fit_surface" else 6,
            12,
            "scattered",
            (name, "standard") if step % 2 else (name, name),
            height=heights[step % len(heights)],
            strength=-(step % 3) * 3,
            k=3 + step,
            seed=step,
        )
        for step, name in enumerate(names)
    ]
    if tier == "mathematics":
        rungs = dict.fromkeys(range(4, 8 if function == "fit_surface" else 12), "standard")
    elif function == "fit_surface":
        rungs = {5: "pixels"}
    else:
        rungs = {8: "years", 11: "timestamps", 14: "tiny", 20: "pixels"}
    by_degree = [
        Recipe(degree, 2 * degree, "dense at the ends", (name, name), strength=-3, k=4)
        for degree, name in rungs.items()
    ]
    rows = 210 if function == "loo_mse" else 2100  # a fair loo_mse may refit for each row
    large = Recipe(2, rows, "scattered", ("standard", "standard"), k=3)
    return by_units + by_degree + ([large] if tier == "mathematics" else [])


@functools.cache
def recipes(function: str, tier: str, max_degree: int, max_spare: int) -> st.SearchStrategy[Recipe]:
    """The strategy for one function's recipes."""
    return st.builds(
        Recipe,
        degree=st.integers(0, max_degree),
        spare=st.integers(1, max_spare),
        design=st.sampled_from(list(DESIGNS)),
        units=st.tuples(*[st.sampled_from(list(UNITS[tier]))] * _count_inputs(function)),
        field=st.sampled_from(list(FIELDS)),
        height=st.sampled_from(list(HEIGHTS[tier])),
        noise=st.sampled_from([0.3, 0.0, 0.01, 3.0]),
        strength=_strengths(function),
        k=_fold_counts(function),
        seed=SEEDS,
    )


@functools.cache
def tables(
    function: str, min_degree: int, max_degree: int, max_spare: int
) -> st.SearchStrategy[Problem]:
    """The strategy for small tables on a coarse grid, whose every number is Hypothesis's choice."""
    inputs = _count_inputs(function)
    top = max(min_degree, min(max_degree, 4 if inputs == 1 else 2))
    plainest_first = sorted(itertools.product(GRID, repeat=inputs), key=_plainness)
    point, degrees = st.sampled_from(plainest_first), st.integers(min_degree, top)
    settings = st.tuples(_strengths(function), _fold_counts(function), SEEDS)
    value = st.integers(-9, 9)

    @st.composite
    def table(draw: st.DrawFn) -> Problem:
        degree = draw(degrees)
        # Enough distinct inputs for the fit, then more rows, which may repeat them.
        needed = max(2, count_terms(degree, inputs))
        x = draw(st.lists(point, min_size=needed, max_size=needed, unique=True))
        x += draw(st.lists(point, min_size=int(degree > 0), max_size=min(max_spare, 6)))
        y = draw(st.lists(value, min_size=len(x), max_size=len(x)))
        strength, k, seed = draw(settings)
        recipe = Recipe(degree, 0, "drawn", ("wide",) * inputs, strength=strength, k=k, seed=seed)
        return complete(recipe, function, x, y)

    return table()


def _plainness(point: tuple[float, ...]) -> int:
    return max(map(GRID.index, point))


def _strengths(function: str) -> st.SearchStrategy[int]:
    return st.integers(-6, 3) if function == "fit_ridge" else st.just(0)


def _fold_counts(function: str) -> st.SearchStrategy[int]:
    return st.integers(2, 12) if function == "held_out_predictions" else st.just(2)


def _smaller(recipe: Recipe) -> Iterator[Recipe]:
    """The recipe at lower degrees and with fewer rows, smallest first."""
    spares = sorted({min(spare, recipe.spare) for spare in (1, 3, 10)})
    return (replace(recipe, degree=d, spare=s) for d in range(recipe.degree + 1) for s in spares)


def _count_inputs(function: str) -> int:
    return 2 if function == "fit_surface" else 1
