"""A noisy sine on a few even points, fitted many times at each degree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from overfit.polynomial.basis import blocks
from overfit.polynomial.fitting import fit
from overfit.polynomial.inputs import Floats, non_negative, whole_number
from overfit.polynomial.theory import ExpectedErrors, expected_errors

TEST_INPUTS = np.linspace(0.005, 0.995, 200)
MAX_POINTS, MAX_TRIALS = 2000, 1_000_000


@dataclass(frozen=True)
class Sine:
    """For each degree: mean errors over the trials, and their exact expectations."""

    n: int
    sigma: float
    trials: int
    degrees: list[int]
    train_mse: list[float]
    test_mse: list[float]
    expected: list[ExpectedErrors]
    example: Floats  # the first trial's training values
    example_fits: list[Floats]  # each degree's fit to them, on TEST_INPUTS


def truth(x: Floats) -> Floats:
    return np.sin(2 * np.pi * x)


def theory(n: int, degree: int, sigma: float) -> ExpectedErrors:
    """The exact expectations for n even training points."""
    return expected_errors(np.linspace(0, 1, n), truth, degree, sigma**2, x_new=TEST_INPUTS)


def run(
    degrees: Sequence[int] = (1, 3, 5, 9, 12),
    n: int = 15,
    sigma: float = 0.2,
    trials: int = 1000,
    seed: int = 0,
) -> Sine:
    """Each trial draws noise for the n training values, then for the 200 test values."""
    n, trials = whole_number(n, "n", least=1), whole_number(trials, "trials", least=1)
    sigma = non_negative(sigma, "sigma")
    if n > MAX_POINTS or trials > MAX_TRIALS:
        raise ValueError(f"the limits are {MAX_POINTS} points and {MAX_TRIALS} trials")
    if max(degrees) >= n:
        raise ValueError(f"degree {max(degrees)} needs more than {n} points; lower it, or raise n")
    rng = np.random.default_rng(whole_number(seed, "seed"))
    x = np.linspace(0, 1, n)
    both = np.concatenate([x, TEST_INPUTS])
    example = truth(x) + sigma * np.random.default_rng(seed).standard_normal(n)
    train, test, fits = [], [], []
    for degree in degrees:
        hat = fit(x, truth(x), degree).hat(both)  # a fit is linear in y, so one serves all trials
        squares = np.zeros(len(both))
        for batch in blocks(trials, len(both)):
            y = truth(both) + sigma * rng.standard_normal((batch.stop - batch.start, len(both)))
            errors = y[:, :n] @ hat.T - y
            squares += np.einsum("ij,ij->j", errors, errors)
        train.append(float(squares[:n].mean()) / trials)
        test.append(float(squares[n:].mean()) / trials)
        fits.append(hat[n:] @ example)
    expected = [theory(n, degree, sigma) for degree in degrees]
    return Sine(n, sigma, trials, list(degrees), train, test, expected, example, fits)
