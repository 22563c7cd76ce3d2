"""The exact laws keep to the contract's bounds, and their anchors reach them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from overfit_laws.functions import polynomials as careful
from overfit_laws.problems.polynomials import mapped, monomials
from overfit_laws.problems.recipes import build
from overfit_laws.problems.search import anchors, tables

from .laws import assert_holds, laws_of
from .solutions import textbook

WITH_INPUTS = [
    "fit",
    "fit_surface",
    "fit_ridge",
    "held_out_predictions",
    "loo_mse",
    "noise_variance",
]
INTERPOLATION = "as_many_coefficients_as_points_interpolate"


def condition(x, degree, tier):
    return np.linalg.cond(monomials(x if tier == "mathematics" else mapped(x), degree))


def highest_leverage(x, degree):
    return np.sum(np.linalg.qr(monomials(mapped(x), degree))[0] ** 2, axis=1).max()


def offset(x):
    return np.max(np.abs(x).max(axis=0) / np.ptp(x, axis=0))


def assert_fair(x, degree, at, tier):
    assert len(x) >= monomials(x, degree).shape[1]
    assert condition(x, degree, tier) <= (1e4 if tier == "mathematics" else 1e8) * (1 + 1e-6)
    reach = np.maximum(x.min(axis=0) - at, at - x.max(axis=0)) / np.ptp(x, axis=0)
    assert reach.max() <= (0.5 if tier == "mathematics" else 0.1) + 1e-9
    assert offset(x) <= 1e6


def audited(name, tier, law):
    """A right solution that first checks what it is asked."""

    def function(x, y, degree, *rest):
        assert type(degree) is int
        assert 0 <= degree <= (6 if (name, tier) == ("fit_ridge", "numerics") else 20)
        assert tier == "numerics" or x.dtype == y.dtype == float
        assert_fair(x, degree, x, tier)
        assert law == INTERPOLATION or highest_leverage(x, degree) <= 0.99 + 1e-9
        if name == "fit_ridge":
            assert type(rest[0]) is float
            assert rest[0] >= 0
        if name == "held_out_predictions":
            assert np.array_equal(np.sort(np.concatenate(rest[0])), np.arange(len(x)))
        if name in ("held_out_predictions", "loo_mse"):
            for fold in rest[0] if rest else np.arange(len(x))[:, None]:
                assert_fair(np.delete(x, fold), degree, x[fold], tier)
        if not name.startswith("fit"):
            return getattr(careful, name)(x, y, degree, *rest)
        raw_ridge = (name, tier) == ("fit_ridge", "mathematics")
        model = getattr(textbook if raw_ridge else careful, name)(x, y, degree, *rest)

        def predict(new):
            assert_fair(x, degree, new, tier)
            return model(new)

        return predict

    return function


@pytest.mark.slow
@pytest.mark.parametrize("tier", ["mathematics", "numerics"])
@pytest.mark.parametrize("name", WITH_INPUTS)
def test_every_call_is_within_its_tier(name, tier, rng):
    for law in laws_of(name, tier):
        assert_holds(law, name, tier, audited(name, tier, law), rng, examples=8)


@pytest.mark.parametrize("name", WITH_INPUTS)
@given(data=st.data())
def test_a_drawn_table_is_small_and_within_the_mathematics_tier(name, data):
    problem = data.draw(tables(name, 0, 11, 30))
    rest = {"fit_ridge": [problem.alpha], "held_out_predictions": [problem.folds]}.get(name, [])
    result = audited(name, "mathematics", None)(problem.x, problem.y, problem.degree, *rest)
    if callable(result):
        result(problem.everywhere)
    assert problem.p < problem.n <= 60
    assert problem.y.any()


def anchored(name, tier):
    return [build(recipe, name, tier) for recipe in anchors(name, tier, True)]


@pytest.mark.parametrize("name", WITH_INPUTS)
def test_anchors_reach_the_bounds_of_mathematics(name):
    problems = anchored(name, "mathematics")
    assert max(condition(p.x, p.degree, "mathematics") for p in problems) > 3e3
    fits = [(p.x, p.degree) for p in problems]
    if name == "held_out_predictions":
        fits = [(np.delete(p.x, fold), p.degree) for p in problems for fold in p.folds]
    assert max(highest_leverage(*fit) for fit in fits) > 0.98
    assert {p.degree for p in problems} >= set(range(8 if name == "fit_surface" else 11))


@pytest.mark.parametrize("name", ["fit", "held_out_predictions", "loo_mse", "noise_variance"])
def test_anchors_reach_the_bounds_of_numerics(name):
    problems = anchored(name, "numerics")
    assert max(condition(p.x, p.degree, "numerics") for p in problems) > 1e7
    assert max(offset(p.x) for p in problems) > 5e5
    assert max(p.degree for p in problems) == 20
    assert any(p.x.dtype.kind == p.y.dtype.kind == "i" for p in problems)
