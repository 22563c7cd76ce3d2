"""Each public course passes a right solution, and fails just the function that is made wrong."""
# ruff: noqa: E501

import json
import re
from pathlib import Path

import pytest

from overfit.cli import main

pytestmark = pytest.mark.slow

# For each course: (right code, what takes its place, the function that must fail, how it is named).
# The helpers among them show that their callers do not fail too.
SLIPS = {
    "uw-cse446": [
        ("np.arange(1, degree + 1)", "np.arange(degree, 0, -1)", "PolynomialRegression.polyfeatures", ""),
        ("[0] + [self.reg_lambda]", "[self.reg_lambda] + [self.reg_lambda]", "PolynomialRegression.fit", "constant penalised"),
        ("predict(Xtest), Ytest)", "predict(Xtest[: i + 1]), Ytest[: i + 1])", "learningCurve", ""),
    ],
    "stanford-cs229": [
        ("np.arange(k + 1)", "np.arange(1, k + 2)", "LinearModel.create_poly", ""),
        ("return X @ self.theta", "'''To do.'''", "LinearModel.predict", "Not attempted"),
    ],
    "usc-csci567": [
        ("lambd * np.eye(X.shape[1])", "lambd * len(X) * np.eye(X.shape[1])", "regularized_linear_regression", "multiplied by n"),
        ("gram + 0.1 *", "gram + 0.2 *", "linear_regression_invertible", "twice"),
        ("np.hstack([X**j for j in range(1, power + 1)])", "X", "mapping_data", "Not attempted"),
    ],
    "gatech-cs4641": [
        ("np.sqrt(np.mean((pred - label) ** 2))", "np.mean((pred - label) ** 2)", "Regression.rmse", ""),
        ("[0] + [c_lambda]", "[c_lambda] + [c_lambda]", "Regression.ridge_fit_closed", "constant penalised"),
    ],
    "epfl-cs433": [
        ("2 * len(y) * lambda_", "lambda_", "ridge_regression", "plain sum"),
        ("return initial_w, compute_mse(y, tx, initial_w)", "return initial_w, 2 * compute_mse(y, tx, initial_w)", "mean_squared_error_gd", "half"),
        ("np.random.permutation(len(x))", "np.arange(len(x))", "split_data", ""),
    ],
    "coursera-ml-ex5": [
        ("grad[1:] = lambda_ * theta[1:]", "grad[:] = lambda_ * theta", "linearRegCostFunction", "constant penalised"),
        ("X[i] ** (j + 1)", "0", "polyFeatures", "Not attempted"),
    ],
    "stanford-cs231n": [
        ("np.sqrt(sum((a - b) ** 2))", "sum((a - b) ** 2)", "KNearestNeighbor.compute_distances_two_loops", "squared"),
        ("counts.argmax()", "len(counts) - 1 - counts[::-1].argmax()", "KNearestNeighbor.predict_labels", "larger label"),
    ],
}  # fmt: skip


def solution(course):
    return (Path(__file__).with_name("solutions") / f"{course.replace('-', '_')}.py").read_text()


def failures(course, text, folder):
    (folder / "work.py").write_text(text)
    results = folder / "results.json"
    main(["check", str(folder / "work.py"), "--course", course, "--results", str(results)])
    tests = json.loads(results.read_text())["tests"]
    assert tests
    return {t["name"].split()[0]: t["output"] for t in tests if t["status"] != "passed"}


@pytest.mark.parametrize("course", SLIPS)
def test_a_right_solution_passes(course, tmp_path):
    assert failures(course, solution(course), tmp_path) == {}


@pytest.mark.parametrize("course", SLIPS)
def test_only_the_wrong_functions_fail(course, tmp_path):
    text = solution(course)
    for right, wrong, _, _ in SLIPS[course]:
        assert text.count(right) == 1, right
        text = text.replace(right, wrong)
    found = failures(course, text, tmp_path)
    assert set(found) == {function for _, _, function, _ in SLIPS[course]}
    for _, _, function, words in SLIPS[course]:
        assert not words or re.search(f"(^|Behaves like: .*){words}", found[function])


def test_a_pasted_example_is_in_the_courses_own_names(tmp_path, capsys):
    wrong = solution("gatech-cs4641").replace("[0] + [c_lambda]", "[c_lambda] + [c_lambda]")
    code = failures("gatech-cs4641", wrong, tmp_path)["Regression.ridge_fit_closed"].split("\n\n")[
        1
    ]
    assert ".ridge_fit_closed(xtrain1, ytrain1, " in code
    capsys.readouterr()
    exec(f"{wrong}\n{code}", {})
    assert re.match("expected .*\nobserved ", capsys.readouterr().out)


def test_only_definitions_are_run_in_the_file_and_in_its_modules(tmp_path):
    trace = tmp_path / "the grader was called"
    call = f"def grade(): open({str(trace)!r}, 'w')\ngrade()\nGRADE = grade()\n"
    module = "import numpy as np\nFIRST = np.int64(1)\n"
    module += "def polyFeatures(X, p): return X ** np.arange(FIRST, p + 1)\n"
    (tmp_path / "features.py").write_text(call + module)
    found = failures("coursera-ml-ex5", call + "from features import polyFeatures", tmp_path)
    assert not trace.exists()
    assert set(found) == {"linearRegCostFunction", "learningCurve", "validationCurve"}
    assert all(output.startswith("Not attempted") for output in found.values())
