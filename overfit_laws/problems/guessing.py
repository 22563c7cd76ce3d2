"""Models that guess at coin tosses: whatever they score above a half is luck."""

import numpy as np
import scipy

from .polynomials import Array


def coins(rng: np.random.Generator, *shape: int) -> Array:
    return rng.integers(2, size=shape, dtype=bool)


def best_accuracy(models: int, rows: int) -> float:
    """The expected accuracy of the best of so many independent guessers."""
    # A count's mean is the sum over k of its chance of exceeding k.
    return np.mean(1 - scipy.special.bdtr(np.arange(rows), rows, 0.5) ** models)
