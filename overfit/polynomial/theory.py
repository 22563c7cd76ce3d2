"""Expected errors in closed form, for a known truth and a fixed design.

The fit is linear: ŷ = Hy with y = f + noise. Its mean is the fit to f itself, which gives the bias,
and its variance at a point is σ² times the squared length of that point's row of H. Averaged over
the training inputs, with fresh noise for the in-sample error:

    training  = bias² + σ² tr (I − H)² / n      which is bias² + σ² (n − p) / n with no penalty
    in-sample = bias² + σ² (1 + tr H² / n)      which is bias² + σ² (n + p) / n
    gap       = 2σ² tr H / n                    which is 2σ² p / n
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .fitting import fit
from .inputs import Floats, as_column, non_negative, whole_number


@dataclass(frozen=True)
class ExpectedErrors:
    """Means over fresh noise. The arrays have an entry for each new input."""

    train_mse: float
    in_sample_mse: float
    gap: float
    bias: Floats
    variance: Floats
    test_mse: float  # mean bias² + mean variance + σ²


def expected_errors(
    x: ArrayLike,
    truth: Callable[[Any], ArrayLike],
    degree: int,
    noise_variance: float,
    *,
    x_new: ArrayLike | None = None,
    alpha: float = 0.0,
    penalty: str = "monomial",
) -> ExpectedErrors:
    """What fitting `truth(x)` plus noise gives on average, at `x` and `x_new` (by default `x`)."""
    noise = non_negative(noise_variance, "noise_variance")
    if not callable(truth):
        raise ValueError("truth must be a function of the inputs, such as numpy.sin")
    known = np.asarray(x)
    new = known if x_new is None else np.asarray(x_new)
    degree, alpha = whole_number(degree, "degree"), non_negative(alpha, "alpha")
    mean = fit(known, truth(known), degree, alpha, penalty=penalty)
    train = mean.train_mse + noise * mean.residual_degrees_of_freedom / len(known)
    gap = 2 * noise * mean.effective_parameters / len(known)
    predicted = mean.predict(new)
    bias = predicted - as_column(truth(new), "truth(x_new)", len(predicted))[0]
    variance = noise * mean.variance_at(new)
    test = float(np.mean(bias**2 + variance)) + noise
    return ExpectedErrors(train, train + gap, gap, bias, variance, test)
