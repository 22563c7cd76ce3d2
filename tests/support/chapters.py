"""The law files in teaching order."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CHAPTERS = (
    "properties/test_hygiene.py",
    "properties/test_capacity.py",
    "properties/test_recovery.py",
    "properties/test_optimality.py",
    "properties/test_projection.py",
    "properties/test_symmetry.py",
    "properties/test_ridge.py",
    "properties/test_validation.py",
    "properties/test_agreement.py",
    "statistics/test_optimism.py",
    "statistics/test_noise.py",
    "statistics/test_bias_variance.py",
    "statistics/test_capacity_lever.py",
    "statistics/test_selection.py",
    "statistics/test_data_lever.py",
    "statistics/test_honest_estimates.py",
    "statistics/test_where.py",
    "statistics/test_five_forms.py",
    "statistics/test_remedies.py",
    "statistics/test_effective_capacity.py",
    "statistics/test_past_interpolation.py",
    "statistics/test_false_claims.py",
    "properties/test_flat_field.py",
    "statistics/test_flat_field_band.py",
)


def chapter_of(path):
    """A law file's place in teaching order, last if it is not listed. None for any other file."""
    path = path.resolve()
    if path.parent not in (ROOT / "properties", ROOT / "statistics"):
        return None
    name = path.relative_to(ROOT).as_posix()
    return CHAPTERS.index(name) if name in CHAPTERS else len(CHAPTERS)
