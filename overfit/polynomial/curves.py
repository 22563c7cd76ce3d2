"""Error against degree, against the number of rows, and against the penalty."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from .design import Design
from .folds import CrossValidation, Folds, resolve
from .inputs import each, non_negative, prepare, whole_number
from .scoring import fold_curve, refit, score
from .selection import Curve


def validation_curve(
    x: ArrayLike,
    y: ArrayLike,
    degrees: Iterable[int],
    cv: CrossValidation = 5,
    *,
    alpha: float = 0.0,
    weights: ArrayLike | None = None,
    penalty: str = "monomial",
    seed: int = 0,
) -> Curve:
    """Training and validation error at each degree.

    `cv` is a number of folds, shuffled by `seed`; "loo"; a scikit-learn splitter; or (train, test)
    pairs of row numbers. The other arguments are those of `fit`.
    """
    data, alpha = prepare(x, y, weights, penalty), non_negative(alpha, "alpha")
    candidates = [(degree, alpha) for degree in each(degrees, "degree", whole_number)]
    return score(Design(data, max(candidates)[0]), candidates, resolve(cv, data, seed), "degree")


def ridge_path(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    alphas: Iterable[float],
    cv: CrossValidation = "loo",
    *,
    weights: ArrayLike | None = None,
    penalty: str = "monomial",
    seed: int = 0,
) -> Curve:
    """Training and validation error at each alpha, by default with exact leave-one-out."""
    data, degree = prepare(x, y, weights, penalty), whole_number(degree, "degree")
    candidates = [(degree, alpha) for alpha in each(alphas, "alpha", non_negative)]
    return score(Design(data, degree), candidates, resolve(cv, data, seed), "alpha")


def learning_curve(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    cv: CrossValidation = 5,
    *,
    sizes: Iterable[int] | None = None,
    alpha: float = 0.0,
    weights: ArrayLike | None = None,
    penalty: str = "monomial",
    seed: int = 0,
) -> Curve:
    """Training and validation error at each number of training rows.

    Each fold trains on random subsets of its training rows, so the rows' order does not matter.
    By default ten sizes are log-spaced, from a little over the number of coefficients to all rows.
    """
    design = Design(prepare(x, y, weights, penalty), whole_number(degree, "degree"))
    data, candidates = design.data, [(design.degree, non_negative(alpha, "alpha"))]
    folds = resolve(cv, data, seed) or Folds(list(np.arange(data.n)[:, None]))
    most = data.n - max(map(len, folds.tests))
    most = most if folds.trains is None else min(map(len, folds.trains))
    if sizes is None:
        fewest = max(1, min(2 * design.size, most // 2))
        sizes = np.unique(np.geomspace(fewest, most, 10).round())
    listed = each(sizes, "size", lambda value, name: whole_number(value, name, least=1))
    if max(listed) > most:
        raise ValueError(f"size {max(listed)} is more than the {most} rows that a fold trains on")
    rng = np.random.default_rng([seed, 1])
    errors = []
    for train, test in folds:
        order, held_out = rng.permutation(train), data.take(test)
        errors.append([refit(data.take(order[:m]), held_out, candidates)[:, 0] for m in listed])
    return fold_curve(data, "training rows", listed, np.swapaxes(errors, 1, 2))
