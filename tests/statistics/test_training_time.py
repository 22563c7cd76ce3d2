"""Training time.

The number of steps is a lever on capacity, as the degree and alpha are. From zeros and with no
penalty, descent's weights are a fixed matrix times y. These laws read that matrix off your own
`gradient_descent`, and work out its expected errors exactly, with no simulation.
"""

import numpy as np
from numpy.polynomial.legendre import legvander

from overfit_laws import expect, law
from overfit_laws.problems.descent import Bowl, Point

ORDER = 650
INPUTS = np.linspace(-1, 1, 10)
NOISE = 0.3


def design(x, degree):
    """Polynomials with the constant first, in a basis that descent can finish on."""
    return legvander(x, degree)


def trained(subject, X, y, steps):
    """The weights after so many steps from zeros, at the rate 1/L."""
    at = Point(X, y, np.zeros(X.shape[1]), 0.0)
    return subject(*at.arguments, 1 / Bowl.of(subject, at).steepest, steps)


def weights_per_row(subject, X, steps):
    """Column i holds the weights for a y that is 1 in row i, and 0 elsewhere."""
    return np.column_stack([trained(subject, X, y, steps) for y in np.eye(len(X))])


@law("gradient_descent")
def test_the_weights_grow_with_training_time(subject):
    """From zeros, the weights get longer with every step, up to those of least squares.

    A direction of curvature λ has been learned to the extent 1 − (1 − rate·λ)ᵗ after t steps. Ridge
    learns it to the extent λ / (λ + penalty). Both hold back the flat directions, so stopping early
    is a penalty in all but name, and a weaker one the longer you train.

    Catches: jumping to the solution; the number of steps ignored.

    Hint: A few steps must leave the fit unfinished.
    """
    X, y = design(INPUTS, 8), np.sin(np.pi * INPUTS) + NOISE * (-1) ** np.arange(10)
    sizes = [np.linalg.norm(trained(subject, X, y, steps)) for steps in (1, 4, 16, 64)]
    expect.at_least(np.diff(sizes), 0.01, "the growth of ‖w‖ from 1 to 4, 16 and 64 steps")
    expect.at_most(sizes, np.linalg.norm(np.linalg.lstsq(X, y)[0]), "‖w‖, beside least squares")


@law("gradient_descent")
def test_descent_spends_its_degrees_of_freedom_gradually(subject):
    """The trace of the hat matrix grows with the steps, and reaches p only in the limit.

    The trace counts the parameters that a fit really uses, and the expected gap between test and
    training error is 2σ² · trace / n. So a large model that is trained briefly is a small model.

    Catches: jumping to the solution; a penalty that is there at alpha = 0; a rate that dies away.

    Hint: Each step should learn a little more, and enough steps all that least squares does.
    """
    X = design(INPUTS, 4)
    traces = [np.trace(X @ weights_per_row(subject, X, steps)) for steps in (1, 3, 10, 100)]
    expect.at_least(np.diff(traces), 0.1, "the growth of the trace from 1 to 3, 10 and 100 steps")
    expect.close(traces[-1], 5, 0.05, "the trace after 100 steps, with 5 weights")


@law("gradient_descent")
def test_along_a_descent_test_error_falls_and_then_rises(subject):
    """A flexible model predicts best part of the way down, while its training error only falls.

    Descent learns first the directions that the data determine well, which removes bias, and last
    those that are mostly noise, which adds variance. Here degree 9 is fitted to 10 noisy points of
    a sine: one step underfits, 10 are about right, and 1,000 overfit.

    Catches: jumping to the solution; stopping by itself; a penalty that is there at alpha = 0.

    Hint: Descent should not protect itself from overfitting. That is the caller's job.
    """
    X, new = design(INPUTS, 9), np.linspace(-1, 1, 201)

    def expected_errors(steps):
        weights = weights_per_row(subject, X, steps)
        fitted, predicted = X @ weights - np.eye(10), design(new, 9) @ weights
        truth = np.sin(np.pi * INPUTS)
        training = np.mean((fitted @ truth) ** 2) + NOISE**2 * np.sum(fitted**2) / 10
        bias = np.mean((predicted @ truth - np.sin(np.pi * new)) ** 2)
        return training, bias + NOISE**2 * (np.sum(predicted**2) / len(new) + 1)

    training, test = np.transpose([expected_errors(steps) for steps in (1, 10, 1000)])
    expect.at_most(np.diff(training), 0, "the change of the expected training MSE with more steps")
    expect.at_least(test[0], 1.5 * test[1], "the expected test MSE after 1 step, beside 10")
    expect.at_least(test[2], 1.5 * test[1], "the expected test MSE after 1,000 steps, beside 10")
