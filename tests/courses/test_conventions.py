"""A teacher finds their conventions by checking their own solution."""

import re

import pytest

from overfit.cli import main

RIDGE = """import numpy as np
def ridge(X, y, alpha):
    penalty = alpha * {}
    return np.linalg.solve(X.T @ X + penalty, X.T @ y) * {}
"""
EXEMPT = "np.diag(np.arange(X.shape[1]) > 0)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("penalty", "factor", "conventions"),
    [
        ("2 * len(y) * np.eye(X.shape[1])", 1, '"constant_penalised", "alpha_times_2n"'),
        (EXEMPT, 1.0001, '"iterative_solver"'),
    ],
)
def test_what_a_failure_says_to_declare_makes_it_pass(
    penalty, factor, conventions, tmp_path, capsys
):
    work, course = tmp_path / "work.py", tmp_path / "course.py"
    work.write_text(RIDGE.format(penalty, factor))
    assert main(["check", str(work), "--functions", "ridge"]) == 1
    (declared,) = re.findall(r"declare (conventions=.*)\.", capsys.readouterr().out)
    assert declared == f"conventions=[{conventions}]"
    course.write_text(f"from overfit_laws import Course\ncourse = Course(['ridge'], {declared})")
    assert main(["check", str(work), "--course", str(course)]) == 0
