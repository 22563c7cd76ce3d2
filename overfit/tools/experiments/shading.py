"""Estimating a smooth illumination from a few noisy background pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from overfit.polynomial.basis import size, total_degree_powers
from overfit.polynomial.by_degree import fit_degrees
from overfit.polynomial.fitting import fit
from overfit.polynomial.inputs import Floats, Indices, non_negative, whole_number

from . import scene
from .hypotheses import Hypothesis, judge

MAX_DEGREE, MAX_SEEDS = 30, 1000


@dataclass(frozen=True)
class RidgeResult:
    """Ridge at the top degree, and how many seeds it does better on than no penalty."""

    test_mse: float
    gap: float
    seeds_with_lower_test_mse: int
    seeds_with_lower_gap: int


@dataclass(frozen=True)
class Regions:
    border_mse: float
    interior_mse: float


@dataclass(frozen=True)
class Condition:
    """One noise level and sample size. Arrays run over the degrees, as means over the seeds."""

    sigma: float
    n: int
    degrees: list[int]
    condition: Floats  # of the monomial design matrix; the median over seeds
    train_mse: Floats
    test_mse: Floats  # against the noise-free field
    test_min: Floats
    test_max: Floats
    gap: Floats
    predicted_gap: Floats
    best_degree: int
    best_degree_per_seed: list[int]
    ridge: RidgeResult
    at_best_degree: Regions
    at_top_degree: Regions


@dataclass(frozen=True)
class Shading:
    background_pixels: int
    test_pixels: int
    approximation_floor: Floats  # by degree: the test error of a fit to the whole noise-free field
    conditions: list[Condition]
    hypotheses: list[Hypothesis]


def run(
    sizes: Sequence[int] = (30, 100, 300),
    sigmas: Sequence[float] = (0.02, 0.04),
    seeds: int = 10,
    max_degree: int = 10,
    alpha: float = 4e-4,
) -> Shading:
    """Fit each size at each noise level, at every degree that has fewer coefficients than pixels.

    The training pixels are the first n of a seed's order. The test pixels follow the first 300, or
    the largest size if that is more.
    """
    sizes = sorted({whole_number(n, "a size", least=2) for n in sizes})
    sigmas = sorted({non_negative(sigma, "sigma") for sigma in sigmas})
    seeds, top = whole_number(seeds, "seeds", least=1), whole_number(max_degree, "max_degree")
    alpha, reserved = non_negative(alpha, "alpha"), max(300, *sizes)
    if reserved > len(scene.BACKGROUND) // 2 or top > MAX_DEGREE or seeds > MAX_SEEDS:
        raise ValueError(
            f"the limits are {len(scene.BACKGROUND) // 2} pixels (half of the background), "
            f"degree {MAX_DEGREE} and {MAX_SEEDS} seeds"
        )
    draws = [scene.draw(seed) for seed in range(seeds)]
    degrees = {n: [d for d in range(top + 1) if size(2, d) < n] for n in sizes}
    conditioning = {
        n: np.median([_condition_numbers(order[:n], degrees[n]) for order, _ in draws], axis=0)
        for n in sizes
    }
    tests = [_regions(order[reserved:]) for order, _ in draws]
    conditions, training_curves = [], []
    for sigma, n in product(sigmas, sizes):
        errors = np.array(
            [
                _errors(scene.image(sigma, noise), order[:n], test, degrees[n], alpha)
                for (order, noise), test in zip(draws, tests, strict=True)
            ]
        )
        conditions.append(_summarise(sigma, n, degrees[n], conditioning[n], errors))
        training_curves += list(errors[:, 0, :-1])
    floor = _errors(scene.FIELD, scene.BACKGROUND, tests[0], list(range(top + 1)))[1]
    pixels = len(scene.BACKGROUND)
    return Shading(pixels, pixels - reserved, floor, conditions, judge(conditions, training_curves))


def surfaces(
    image: Floats, train: Indices, degrees: list[int], alpha: float | None = None
) -> tuple[Floats, Floats]:
    """Each degree's fit at every pixel, and its training MSE; with an alpha, then ridge's too."""
    x, y = scene.POINTS[train], image[train]
    nodes, to_pixels = _interpolation(max(degrees))
    fits = fit_degrees(x, y, degrees)
    values, training = fits.predict(nodes), fits.train_mse
    if alpha is not None:
        ridge = fit(x, y, max(degrees), alpha)
        values = np.vstack([values, ridge.predict(nodes)])
        training = np.append(training, ridge.train_mse)
    tables = values.reshape(len(values), max(degrees) + 1, -1)
    return (to_pixels @ tables @ to_pixels.T).reshape(len(values), -1), training


@cache
def _interpolation(degree: int) -> tuple[Floats, Floats]:
    """A small grid whose values fix a surface, and the matrix from its side to the pixels' side."""
    side, nodes = scene.POINTS[: scene.SIDE, 0], chebpts1(degree + 1)
    grid = np.stack(np.meshgrid(nodes, nodes), axis=-1).reshape(-1, 2)
    return grid, chebvander(side, degree) @ np.linalg.inv(chebvander(nodes, degree))


def _regions(test: Indices) -> Floats:
    """Weights, (3, pixels), that average over the test pixels, their border and their interior."""
    tested = np.bincount(test, minlength=len(scene.FIELD))
    members = np.array([tested, tested * scene.BORDER, tested * ~scene.BORDER])
    return np.asarray(members / members.sum(axis=1, keepdims=True))


def _errors(
    image: Floats, train: Indices, regions: Floats, degrees: list[int], alpha: float | None = None
) -> Floats:
    """(4, fits): the training, test, border and interior MSE."""
    errors, training = surfaces(image, train, degrees, alpha)
    errors -= scene.FIELD
    errors *= errors
    return np.vstack([training, regions @ errors.T])


def _condition_numbers(pixels: Indices, degrees: list[int]) -> list[float]:
    u, v = (
        np.vander(values, degrees[-1] + 1, increasing=True) for values in scene.POINTS[pixels].T
    )
    across, down = total_degree_powers(2, degrees[-1]).T
    r = np.asarray(np.linalg.qr(u[:, across] * v[:, down], mode="r"))
    return [float(np.linalg.cond(r[: size(2, d), : size(2, d)])) for d in degrees]


def _summarise(
    sigma: float, n: int, degrees: list[int], condition: Floats, errors: Floats
) -> Condition:
    """`errors` is (seeds, 4, fits), with ridge as the last fit."""
    train, test, border, interior = errors.transpose(1, 0, 2)
    gap = test + sigma**2 - train
    best = int(test[:, :-1].mean(axis=0).argmin())
    return Condition(
        sigma=sigma,
        n=n,
        degrees=degrees,
        condition=condition,
        train_mse=train[:, :-1].mean(axis=0),
        test_mse=test[:, :-1].mean(axis=0),
        test_min=test[:, :-1].min(axis=0),
        test_max=test[:, :-1].max(axis=0),
        gap=gap[:, :-1].mean(axis=0),
        predicted_gap=np.array([2 * sigma**2 * size(2, d) / n for d in degrees]),
        best_degree=best,
        best_degree_per_seed=test[:, :-1].argmin(axis=1).tolist(),
        ridge=RidgeResult(
            test_mse=float(test[:, -1].mean()),
            gap=float(gap[:, -1].mean()),
            seeds_with_lower_test_mse=int(np.sum(test[:, -1] < test[:, -2])),
            seeds_with_lower_gap=int(np.sum(gap[:, -1] < gap[:, -2])),
        ),
        at_best_degree=Regions(float(border[:, best].mean()), float(interior[:, best].mean())),
        at_top_degree=Regions(float(border[:, -2].mean()), float(interior[:, -2].mean())),
    )
