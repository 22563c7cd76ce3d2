"""Six claims about the shading experiment, each judged on the run at hand."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from overfit.polynomial.inputs import Floats

if TYPE_CHECKING:
    from .shading import Condition

CLAIMS = {
    "H1": "Training MSE never rises with degree",
    "H2": "With the fewest pixels, the best degree is neither the lowest nor the highest",
    "H3": "The best degree does not fall as n grows",
    "H4": "Ridge lowers both the test MSE and the gap at the top degree",
    "H5": "More noise lowers the best degree",
    "H6": "At the top degree the border errs more than the interior",
}


@dataclass(frozen=True)
class Hypothesis:
    """A claim's outcome, for one noise level or size where it is judged for each."""

    id: str
    sigma: float | None
    n: int | None
    held: bool


def judge(conditions: list["Condition"], training_curves: list[Floats]) -> list[Hypothesis]:
    """`conditions` ascend by noise, then size. A claim with nothing to compare is left out."""
    falling = all((curve[1:] <= curve[:-1] * (1 + 1e-12)).all() for curve in training_curves)
    found = [Hypothesis("H1", None, None, falling)]
    for sigma in sorted({c.sigma for c in conditions}):
        fewest, *more = (c for c in conditions if c.sigma == sigma)
        found.append(Hypothesis("H2", sigma, None, fewest.best_degree in fewest.degrees[1:-1]))
        if more:
            held = all(a.best_degree <= b.best_degree for a, b in pairwise([fewest, *more]))
            found.append(Hypothesis("H3", sigma, None, held))
    for c in conditions:
        held = bool(c.ridge.test_mse < c.test_mse[-1] and c.ridge.gap < c.gap[-1])
        found.append(Hypothesis("H4", c.sigma, c.n, held))
    for n in sorted({c.n for c in conditions}):
        if len(best := [c.best_degree for c in conditions if c.n == n]) > 1:
            found.append(Hypothesis("H5", None, n, all(a > b for a, b in pairwise(best))))
    for c in conditions:
        held = c.at_top_degree.border_mse > c.at_top_degree.interior_mse
        found.append(Hypothesis("H6", c.sigma, c.n, held))
    return found
