"""`fit`: resolve "auto", and call the core."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .basis import MAX_COEFFICIENTS, Basis, check_size, size
from .candidates import Candidates
from .extended_precision import MAX_WORK, PrecisionError
from .factor import Factor
from .factorize import factorise
from .folds import CrossValidation, Folds, resolve
from .inputs import Data, non_negative, prepare, whole_number
from .model import Model
from .penalty import Penalty
from .ridge_svd import singular_range
from .scoring import score
from .selection import Curve

AUTO_DEGREE = 15
AUTO_COEFFICIENTS = 500
_LOOK_AHEAD = 2  # degrees past its choice that a search tries, if it can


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
    the best. alpha="auto" takes the alpha with the lowest. `model.curve` shows the search.
    """
    data = prepare(x, y, weights)
    frame = Penalty.of(penalty, data)
    fixed = None if _is_auto(alpha) else non_negative(alpha, "alpha")
    if searching := _is_auto(degree):
        degrees = candidate_degrees(data.n, len(data.x), max_degree, penalised=fixed != 0)
    else:
        degrees = range(top := whole_number(degree, "degree"), top + 1)
        check_size(len(data.x), top)
    basis, factor = factorise(data, degrees[-1])
    curve, strength = None, fixed or 0.0
    if (searching or fixed is None) and data.n > 1:
        search = _Search(data, basis, factor, frame, fixed, resolve(cv, data, seed))
        if searching:
            curve, alphas = search.over_affordable_degrees()
            basis, factor = _leading(basis, factor, curve.simplest)
            strength = alphas[basis.degree]
        else:
            curve = search.over_alphas(basis.degree, MAX_WORK)
            strength = curve.best
    if not strength and not factor.determined:
        warnings.warn(_why_undetermined(data, basis, factor), RankWarning, stacklevel=2)
    elif searching and not degrees[-1] and max_degree != 0:
        message = f"{data.n} row(s) are too few to validate a slope in {len(data.x)} input(s)"
        warnings.warn(f"{message}, so the fit is the mean", RankWarning, stacklevel=2)
    return Model(data, basis, factor, strength, frame, curve)


def candidate_degrees(
    n_rows: int, n_inputs: int, max_degree: int | None = None, penalised: bool = False
) -> range:
    """The degrees that "auto" tries: those with fewer coefficients than rows.

    With no `max_degree`, it stops at degree 15, and past degree 1 at 500 coefficients.
    """
    top = AUTO_DEGREE if max_degree is None else whole_number(max_degree, "max_degree")
    most = min(n_rows - 1, AUTO_COEFFICIENTS if max_degree is None else MAX_COEFFICIENTS)
    degree = int(top > 0 and n_rows > (1 if penalised else n_inputs + 1))
    check_size(n_inputs, degree)
    while degree < top and size(n_inputs, degree + 1) <= most:
        degree += 1
    return range(degree + 1)


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"


def _leading(basis: Basis, factor: Factor, degree: int) -> tuple[Basis, Factor]:
    lower = basis.leading(degree)
    return lower, factor.leading(lower.size)


@dataclass(frozen=True)
class _Search:
    """Validation curves from the factor of the top degree. An `alpha` of None is to be chosen."""

    data: Data
    basis: Basis
    factor: Factor
    penalty: Penalty | None
    alpha: float | None
    folds: Folds | None

    def over_affordable_degrees(self) -> tuple[Curve, list[float]]:
        """Leave out high degrees that need slow arithmetic, if the choice is well below them."""
        top, budget = self.basis.degree, MAX_WORK / 1000
        while True:
            try:
                curve, alphas = self.over_degrees(top, budget)
            except PrecisionError as error:
                top, refusal = error.degree - 1, error
                continue
            ahead = _LOOK_AHEAD if budget < MAX_WORK else 1
            if top == self.basis.degree or curve.simplest + ahead <= top:
                return curve, alphas
            if budget >= MAX_WORK:
                raise refusal
            top, budget = self.basis.degree, 10 * budget

    def over_degrees(self, top: int, budget: float) -> tuple[Curve, list[float]]:
        """The curve up to `top`, and the alpha at each degree."""
        degrees, alpha = list(range(top + 1)), self.alpha
        alphas = [self.over_alphas(d, budget).best if alpha is None else alpha for d in degrees]
        candidates = Candidates(degrees, alphas, self.penalty, budget)
        factored = _leading(self.basis, self.factor, top)
        return score(self.data, candidates, self.folds, "degree", factored), alphas

    def over_alphas(self, degree: int, budget: float) -> Curve:
        """From an alpha that barely shrinks any component to one that removes them all."""
        basis, factor = _leading(self.basis, self.factor, degree)
        alphas = [0.0]
        if factor.rank > 1:
            logs = 2 * np.log10(singular_range(basis, factor, self.penalty))
            low, high = np.clip(logs + np.array([-6, 3]), -300, 300)
            grid = np.logspace(low, high, min(int(5 * (high - low)) + 1, 200)).tolist()
            alphas = [0.0, *grid] if factor.determined else grid
        candidates = Candidates([degree] * len(alphas), alphas, self.penalty, budget)
        return score(self.data, candidates, self.folds, "alpha", (basis, factor))


def _why_undetermined(data: Data, basis: Basis, factor: Factor) -> str:
    levels = [len(np.unique(values)) for values in data.x]
    scarce = int(np.argmin(levels))
    if len(levels) > 1 and levels[scarce] == 1:
        cause = f"input {scarce} is constant"
    elif max(levels) < basis.size and (points := len(np.unique(data.x.T, axis=0))) < basis.size:
        cause = f"there are more coefficients than the {points} distinct point(s)"
    elif levels[scarce] <= basis.degree:
        cause = f"input {scarce} has only {levels[scarce]} distinct values"
    else:
        cause = "the inputs are collinear, lie on one curve, or seem to beside a far outlier"
    return (
        f"the data determine only {factor.rank} of the {basis.size} coefficients of degree "
        f"{basis.degree} (the rank): {cause}. This is the smallest of the least-squares fits"
    )
