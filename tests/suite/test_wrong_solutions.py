"""Each wrong solution breaks the law that should catch it, under every seed.

Only the laws' fixed anchors are run, so no catch here is luck.
"""

import numpy as np
import pytest

from overfit_laws.failure import LawFailed
from overfit_laws.subject import Subject

from .laws import LAWS, try_anchors
from .solutions import wrong_curves, wrong_ridge, wrong_surfaces, wrong_validation  # noqa: F401
from .solutions.mistakes import MISTAKES


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "tier", "law", "function"),
    [pytest.param(*mistake[1:], id=f"{mistake[1]}-{mistake[0]}") for mistake in MISTAKES],
)
def test_a_wrong_solution_is_caught(name, tier, law, function):
    assert (name, tier) in LAWS[law][1]
    with pytest.raises(LawFailed):
        try_anchors(law, name, tier, function)


def test_a_failing_anchor_is_shrunk():
    failing = []

    def fit(x, y, degree):
        if degree >= 2:
            failing.append((degree, len(x)))
        return np.polynomial.Polynomial.fit(x, y, degree) + float(degree >= 2)

    with pytest.raises(LawFailed):
        LAWS["residuals_sum_to_zero"][0].on_anchors(Subject("fit", "mathematics", fit, patience=60))
    assert failing == [(2, 6), (2, 4)]


def test_every_law_catches_some_mistake():
    assert set(LAWS) == {law for _, _, _, law, _ in MISTAKES}
