"""`fit`: resolve "auto", and call the core."""

import warnings
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .basis import size
from .design import MAX_COEFFICIENTS, Design
from .folds import CrossValidation, resolve
from .inputs import non_negative, prepare, whole_number
from .model import Model
from .search import Choice, Search

AUTO_DEGREE = 15
AUTO_COEFFICIENTS = 500


class RankWarning(UserWarning):
    """The data do not determine every coefficient."""


def fit(
    x: ArrayLike,
    y: ArrayLike,
    degree: int | Literal["auto"] = "auto",
    alpha: float | Literal["auto"] = 0.0,
    *,
    weights: ArrayLike | None = None,
    penalty: str = "monomial",
    max_degree: int | None = None,
    cv: CrossValidation = "loo",
    seed: int = 0,
) -> Model:
    """The polynomial of a total degree that minimises Σ weight · residual² + alpha · Σ coef².

    `x` is (n,) or (n, k), and `y` is (n,) or (n, 1). The constant is not penalised. With
    penalty="standardized" the penalty is on the monomials of standardized x, and has no units.

    degree="auto" takes the simplest degree, up to `max_degree`, whose `cv` error is within noise of
    the best. alpha="auto" takes the alpha with the lowest. `model.curve` shows the search, and
    `model.notes` says if far rows, copies or correlated noise were found and allowed for.
    """
    data = prepare(x, y, weights, penalty)
    fixed = None if _is_auto(alpha) else non_negative(alpha, "alpha")
    if searching := _is_auto(degree):
        degree = candidate_degrees(data.n, len(data.x), max_degree, penalised=fixed != 0)[-1]
    design = Design(data, whole_number(degree, "degree"))
    choice = Choice(design.degree, fixed or 0.0)
    if (searching or fixed is None) and data.n > 1:
        search = Search(design, fixed, resolve(cv, data, seed))
        if searching:
            choice = search.choose_degree()
        else:
            curve = search.over_alphas(design.degree)
            choice = Choice(design.degree, curve.best, curve)
    model = Model(design, choice)
    if not model.alpha and (message := _undetermined(design.leading(model.degree))):
        warnings.warn(message, RankWarning, stacklevel=2)
    elif searching and not degree and max_degree != 0:
        message = f"{data.n} row(s) are too few to validate a slope in {len(data.x)} input(s)"
        warnings.warn(f"{message}, so the fit is the mean", RankWarning, stacklevel=2)
    return model


def candidate_degrees(
    n_rows: int, n_inputs: int, max_degree: int | None = None, penalised: bool = False
) -> range:
    """The degrees that "auto" tries: those with fewer coefficients than rows.

    With no `max_degree`, it stops at degree 15, and past degree 1 at 500 coefficients.
    """
    top = AUTO_DEGREE if max_degree is None else whole_number(max_degree, "max_degree")
    most = min(n_rows - 1, AUTO_COEFFICIENTS if max_degree is None else MAX_COEFFICIENTS)
    degree = int(top > 0 and n_rows > (1 if penalised else n_inputs + 1))
    while degree < top and size(n_inputs, degree + 1) <= most:
        degree += 1
    return range(degree + 1)


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"


def _undetermined(design: Design) -> str | None:
    """Why the data do not determine the fit, if they do not."""
    x, factor = design.data.x, design.factor
    if factor.determined or factor.rank == (terms := np.count_nonzero(~design.redundant)):
        return None
    if len(x) > 1 and not (spans := np.ptp(x, axis=1)).all():
        cause = f"input {spans.argmin()} is constant"
    elif factor.rank == (points := len(np.unique(x.T, axis=0))):
        cause = f"there are more coefficients than the {points} distinct point(s)"
    else:
        cause = "inputs are collinear, a level has too few rows, or a far row hides the others"
    return (
        f"the data determine only {factor.rank} of the {terms} coefficients of degree "
        f"{design.degree} (the rank): {cause}. This is the smallest of the least-squares fits"
    )
