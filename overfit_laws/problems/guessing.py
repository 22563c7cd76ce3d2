"""Models that guess at coin tosses: whatever they score above a half is luck."""

import numpy as np
import scipy


def coins(rng, *shape):
    return rng.integers(2, size=shape, dtype=bool)


def best_accuracy(models, rows):
    """The expected accuracy of the best of so many independent guessers."""
    # A count's mean is the sum over k of its chance of exceeding k.
    return np.mean(1 - scipy.special.bdtr(np.arange(rows), rows, 0.5) ** models)
