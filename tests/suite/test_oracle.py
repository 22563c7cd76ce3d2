"""The oracle, against answers known by construction and against the slow, obvious way."""

from fractions import Fraction

import numpy as np
import pytest

from overfit_laws.problems import oracle
from overfit_laws.problems.penalties import Penalty

from .solutions.styles import gauss_jordan


@pytest.mark.parametrize("alpha", [0.0, 0.3, 1e6])
@pytest.mark.parametrize(("low", "span"), [(-1, 2), (1.7e9, 100), (1e-9, 1e-9)])
def test_it_equals_elimination_in_fractions_to_the_last_bit(low, span, alpha, rng):
    x, at, y = low + span * rng.random(12), low + span * rng.random(4), rng.normal(size=12)
    expected = gauss_jordan(Fraction, x, y, 5, alpha)(at)
    assert np.array_equal(oracle.ridge(x, y, 5, at, alpha, Penalty()), expected)


def test_it_recovers_a_surface_exactly_far_from_its_data(rng):
    def surface(points):
        u, v = (points - 2000).T
        return 3 - u * v + 2 * u**2 * v - v**3

    points, far = 2000 + np.argwhere(np.ones((5, 5))), rng.integers(-9000, 9000, (6, 2))
    assert np.array_equal(oracle.predictions(points, surface(points), 4, far), surface(far))


def test_a_leverage_is_the_fit_to_a_unit_vector(rng):
    x = rng.random(9)
    expected = [oracle.predictions(x, unit, 4, x)[row] for row, unit in enumerate(np.eye(9))]
    assert np.array_equal(oracle.leverages(x, 4), expected)


def test_a_mean_square_does_not_overflow():
    assert oracle.mean_square(np.array([2**40, 0]), np.array([0, 0])) == 2.0**79
