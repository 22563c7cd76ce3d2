"""No exact law rejects a right solution."""

import pytest

from .laws import laws_of, try_anchors, try_law
from .solutions.styles import STYLES

# Between them these pin every function down, so they meet random problems as well.
DECISIVE = {
    "predictions_match_exact_arithmetic",
    "held_out_predictions_equal_refits",
    "leave_one_out_follows_from_the_leverages",
    "noise_variance_divides_by_the_degrees_of_freedom",
}


@pytest.mark.parametrize(
    ("name", "tier", "function"),
    [pytest.param(*style[1:], id="-".join(style[:3])) for style in STYLES],
)
def test_a_right_solution_passes(name, tier, function, rng):
    laws = laws_of(name, tier)
    assert laws
    for law in laws:
        if law in DECISIVE:
            try_law(law, name, tier, function, rng)
        else:
            try_anchors(law, name, tier, function)
