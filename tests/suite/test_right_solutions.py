"""No law rejects a right solution."""

from importlib import import_module
from pathlib import Path

import pytest

from overfit_laws.declaration import declared
from overfit_laws.results import TIERS

from .laws import assert_holds, laws_of
from .solutions import STYLES

for path in sorted(Path(__file__).parent.glob("solutions/styles*.py")):
    import_module(f".solutions.{path.stem}", __package__)

DECLARED = [
    ("declared", name, tier, function.right)
    for name, function in declared().items()
    for tier in TIERS
    if function.library and laws_of(name, tier)  # plain pytest judges the others itself
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "tier", "version"),
    [pytest.param(*style[1:], id="-".join(style[:3])) for style in DECLARED + STYLES],
)
def test_a_right_solution_passes(name, tier, version, rng):
    laws = laws_of(name, tier)
    assert laws
    for law in laws:
        assert_holds(law, name, tier, version, rng, examples=3)
