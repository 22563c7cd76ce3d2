"""What the exact laws measure of a fitting function, in the suite's own arithmetic."""

from typing import Any

import numpy as np

from .. import expect
from ..subject import Subject
from .penalties import PLAIN, Penalty
from .polynomials import Array, Field
from .recipes import Problem
from .tiers import leverages, tolerance


def penalty_of(subject: Subject) -> Penalty:
    """What the course's conventions make of a ridge penalty."""
    return Penalty(**vars(subject.options)) if subject.name == "fit_ridge" else PLAIN


def fitted(
    subject: Subject,
    problem: Problem,
    *,
    x: Array | None = None,
    y: Array | None = None,
    degree: int | None = None,
    alpha: float | None = None,
) -> Field:
    """The subject's predictor for a problem, with any part of that problem replaced."""
    arguments = [
        problem.x if x is None else x,
        problem.y if y is None else y,
        problem.degree if degree is None else degree,
    ]
    if subject.name == "fit_ridge":
        arguments.append(problem.alpha if alpha is None else alpha)
    return subject(*arguments)


def residuals(subject: Subject, problem: Problem, **changes: Any) -> Array:
    """y less the fitted values."""
    predict = fitted(subject, problem, **changes)
    return changes.get("y", problem.y) - predict(changes.get("x", problem.x))


def training_mse(subject: Subject, problem: Problem, **changes: Any) -> float:
    """The mean squared residual."""
    return float(np.mean(residuals(subject, problem, **changes) ** 2))


def leverage(subject: Subject, problem: Problem, row: int, **changes: Any) -> float:
    """A row's weight in its own fitted value: fit a y that is 1 there and 0 elsewhere."""
    unit = (np.arange(problem.n) == row).astype(float)
    return fitted(subject, problem, y=unit, **changes)(problem.x[[row]])[0]


def hat_trace(subject: Subject, problem: Problem, **changes: Any) -> float:
    """The sum of the leverages."""
    return sum(leverage(subject, problem, row, **changes) for row in range(problem.n))


def expect_predictions(
    predict: Field, truth: Array, problem: Problem, what: str, slack: float = 0.0
) -> None:
    """`predict` gives `truth` at the training inputs and at fresh ones.

    `truth` holds the values at `problem.everywhere`. Those outside the training range can be
    large, so the training rows are judged first, on their own scale. If a penalty's prices may be
    higher by the share `slack`, a prediction may move by slack · √leverage · ‖y‖ / 2 more.
    """
    for at, rows, where in (
        (problem.x, slice(problem.n), "x"),
        (problem.fresh, slice(problem.n, None), "new inputs"),
    ):
        allowed: Any = tolerance(problem.y, truth[: rows.stop])
        if slack:
            reach = np.sqrt(leverages(problem.x, problem.degree, at))
            allowed += slack * reach * np.linalg.norm(problem.y) / 2
        expect.close(predict(at), truth[rows], allowed, f"{what}, at {where}")
