"""A fitted polynomial written out so that typing it in gives the model's predictions.

In powers of a year, the terms of a cubic cancel to one part in a million, and at degree 8 no
number of digits is enough. Such a polynomial is written in centred variables instead.
"""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from overfit.polynomial.fitting import RankWarning, fit
from overfit.polynomial.inputs import Floats
from overfit.polynomial.model import Model
from overfit.tables.variables import Variable

TOLERANCE = 1e-6  # of the spread of y
PLAIN_DIGITS = range(6, 11)
CENTRED_DIGITS = range(6, 18)
CHECKED_ROWS = 2000


@dataclass(frozen=True)
class Equation:
    """`subject` is the sum of `terms`, in the symbols that `where` defines, to within `error`.

    `coefficients` has each monomial, its coefficient and that one's standard error. It leaves out
    those that the model holds at 0, such as a dummy's square.
    """

    subject: str
    terms: list[str]
    where: dict[str, str]
    coefficients: list[tuple[str, float, float]]
    error: float
    faithful: bool


def equation(
    model: Model, x: Floats, y: Floats, variables: Sequence[Variable], new: Floats
) -> Equation:
    """The shortest form that reproduces the model on its rows `x` and on the `new` ones.

    `variables` are y and then each input.
    """
    names = [variable.name for variable in variables]
    quoted = [name if name.isidentifier() else f"[{name}]" for name in names]
    subject, *meanings = (
        f"log({q})" if v.log else q for q, v in zip(quoted, variables, strict=True)
    )
    rows = [x[:: len(x) // CHECKED_ROWS + 1], x[x.argmin(axis=0)], x[x.argmax(axis=0)]]
    points = np.vstack([*rows, new[:: len(new) // CHECKED_ROWS + 1]])
    expected = model.predict(points)
    spread = np.maximum(np.ptp(y), np.abs(expected - y.mean()))
    allowed = TOLERANCE * spread + 1e-14 * np.abs(y).max()

    def shortest(coef: Floats, at: Floats, choices: range) -> tuple[list[str], Floats]:
        with np.errstate(all="ignore"):  # a form that overflows is simply not good enough
            monomials = np.column_stack([np.prod(at**row, axis=1) for row in model.powers])
            # A term that is rounding error everywhere, as x is in an exact y = x², is left out.
            shares = np.abs(monomials * coef) / allowed[:, None]
            coef = np.where(shares.max(axis=0) < 1e-6, 0.0, coef)
            for digits in choices:
                written = [f"{value:.{digits}g}" for value in coef]
                errors = np.abs(monomials @ np.array(written, dtype=float) - expected)
                if (errors <= allowed).all():
                    break
        return written, errors

    letter, plain = "x", meanings if quoted[1:] == names[1:] else []
    coef, std = model.coef, model.coef_std
    written, errors = shortest(coef, points, PLAIN_DIGITS)
    if not (errors <= allowed).all():
        origin, scale = np.array([_frame(column) for column in x.T]).T
        with warnings.catch_warnings(action="ignore", category=RankWarning):  # already given
            centred = fit((x - origin) / scale, y, model.degree)
        coef, std = centred.coef, centred.coef_std * _widening(model, centred, scale)
        written, errors = shortest(coef, (points - origin) / scale, CENTRED_DIGITS)
        meanings, letter = list(map(_centred, meanings, origin, scale)), "u"

    spares = _symbols(letter, names)
    symbols = [m if m in plain else spare for m, spare in zip(meanings, spares, strict=True)]
    monomials = [_monomial(powers, symbols) for powers in model.powers.tolist()]
    pairs = zip(written, monomials, strict=True)
    first, *rest = [_term(*pair) for pair in pairs if pair[0] != "0"] or ["0"]
    listed = zip(monomials, coef, std, strict=True)
    return Equation(
        subject=subject,
        terms=[first.removeprefix("+ ").replace("- ", "-"), *rest],
        where={s: meaning for s, meaning in zip(symbols, meanings, strict=True) if s != meaning},
        coefficients=[(m or "constant", c, e) for m, c, e in listed if c or e or not m],
        error=float(errors.max()),
        faithful=bool((errors <= allowed).all()),
    )


def _widening(model: Model, centred: Model, scale: Floats) -> float:
    """The model's allowance for copied or correlated rows, which a given degree does not make.

    Centring only rescales the highest term in use, so that term's two standard errors show it.
    """
    top = np.flatnonzero(centred.coef_std).max(initial=0)
    with np.errstate(all="ignore"):
        ratio = model.coef_std[top] * np.prod(scale ** model.powers[top]) / centred.coef_std[top]
    return float(ratio) if 1 < ratio < math.inf else 1.0


def _frame(column: Floats) -> tuple[float, float]:
    """A round number near the middle of the values, and a power of ten near their spread."""
    if np.isin(column, [0, 1]).all():  # a dummy reads best as it is
        return 0.0, 1.0
    middle = float(np.median(column))
    distances = np.abs(column - middle)
    if not distances.any():
        return middle, 1.0
    decade = math.floor(math.log10(np.median(distances[distances > 0])))
    return round(middle, -decade), float(f"1e{decade}")


def _centred(name: str, origin: float, scale: float) -> str:
    shift, divisor = (repr(float(value)).removesuffix(".0") for value in (abs(origin), scale))
    shifted = f"{name} {'-' if origin >= 0 else '+'} {shift}"
    return f"({shifted}) / {divisor}" if scale != 1 else shifted if origin else name


def _symbols(letter: str, names: Sequence[str]) -> list[str]:
    """The letter, numbered for several inputs, and doubled until it is no column's name."""
    symbols = [letter] if len(names) == 2 else [f"{letter}{i}" for i in range(1, len(names))]
    return _symbols(letter * 2, names) if set(symbols) & set(names) else symbols


def _monomial(powers: list[int], symbols: Sequence[str]) -> str:
    return "*".join(s if p == 1 else f"{s}^{p}" for s, p in zip(symbols, powers, strict=True) if p)


def _term(coefficient: str, monomial: str) -> str:
    sign = "-" if coefficient.startswith("-") else "+"
    return f"{sign} {coefficient.lstrip('-')}*{monomial}".removesuffix("*")
