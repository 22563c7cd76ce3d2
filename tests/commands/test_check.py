"""`overfit check` and `pytest --implementation`, run as a user would."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from overfit.cli import main

CHECKOUT = Path(__file__).parents[2]
RIGHT = "import numpy as np\ndef mse(y, p): return np.mean((y - np.asarray(p, float)) ** 2)\n"
WRONG = RIGHT.replace("np.mean", "np.sum")
TEXTBOOK = """import numpy as np
def fit(x, y, degree):
    X = np.vander(x, degree + 1)
    return np.poly1d(np.linalg.solve(X.T @ X, X.T @ y))
"""
LAW = "mse_is_the_mean_of_the_squared_errors"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(capsys):
    def check(text, *options):
        Path("learner.py").write_text(text, "utf-8")
        code = main(["check", "learner.py", *options])
        return code, "".join(capsys.readouterr())

    return check


def run_pytest(folder, *options):
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", *map(str, options)]
    env = os.environ | {"PYTHONIOENCODING": "utf-8"}
    child = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    return child.returncode, child.stdout + child.stderr


def example_in(output):
    return re.search(r"below your functions:\n\n(.*?)\n\n", output, re.DOTALL)[1]


def test_a_right_file_passes_whatever_pytest_settings_surround_it(check, monkeypatch):
    Path("pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    for name in ("conftest.py", "random.py", "numpy.py"):
        Path(name).write_text("raise SystemExit")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--no-such-option")
    monkeypatch.setenv("PYTEST_PLUGINS", "no_such_plugin")
    code, output = check(RIGHT)
    assert code == 0
    for status in ("passed", "not attempted", "demonstration"):
        assert f"\n  {status} " in output
    assert output.index("\nCapacity") < output.index("\nValidation") < output.index("\nOptimism")
    assert len(list(Path().iterdir())) == 5


def test_missing_functions_are_folded_and_the_summary_adds_up(check):
    options = ["--chapters", "recovery,ridge", "-m", "not numerics"]
    text = TEXTBOOK + "from overfit import fit as fit_surface"
    output = check(text, *options)[1]
    assert re.search(r"\nRidge\n  not attempted  \d+ laws of fit_ridge\n\n", output)
    total, *lines = output.rpartition("\nMathematics:")[2].partition("\n\n")[0].splitlines()
    passed = [int(count) for count in re.findall(r"(\d+) passed", " ".join(lines))]
    assert len(passed) == 2
    assert total.startswith(f" {sum(passed)} passed, ")
    assert "not attempted  At alpha = 0" in check(TEXTBOOK, *options, "-v")[1]


def test_one_bug_gives_one_explanation_and_the_seed_repeats_it(check):
    wrong = TEXTBOOK.replace("X.T @ y))", "X.T @ y)[::-1])")
    code, output = check(wrong, "--chapters", "capacity,recovery")
    assert code == 1
    assert re.findall(r"Law: +(\S+)", output) == ["degree_one_is_the_textbook_line[fit]"]
    assert all(word in output for word in ("Expected:", "Observed:", "Hint:", "more laws fail"))
    assert not re.search("Traceback|Falsifying|site-packages|test session", output)
    printed = []
    exec(wrong + example_in(output), {"print": printed.append})
    assert printed
    again = check(wrong, "--chapters", "capacity,recovery", "--hypothesis-seed", output.split()[-1])
    assert again == (code, output)


def test_a_textbook_solution_reads_as_a_success_with_a_next_step(check):
    code, output = check(TEXTBOOK, "--chapters", "recovery", "--results", "results.json")
    assert code == 1
    assert "Your mathematics is right" in output
    scores = {t["name"]: t["score"] for t in json.loads(Path("results.json").read_text())["tests"]}
    assert (scores["fit (mathematics)"], scores["fit (numerics)"]) == (1, 0)


def test_a_required_function_fails_when_it_is_misspelt(check):
    code, output = check(RIGHT + "def fold(n, k, rng): ...", "--require", "mse,folds")
    assert code == 1
    assert "the required folds" in output


def test_a_known_failure_exits_zero_earns_nothing_and_hides_no_other(check):
    Path("known.txt").write_text(f"--expect-failure={LAW}\n")
    code, output = check(WRONG, "-k", LAW, "@known.txt", "--results", "results.json")
    assert (code, "known failure" in output) == (0, True)
    assert json.loads(Path("results.json").read_text())["score"] == 0
    assert check(WRONG, "-k", LAW, "--expect-failure", f"{LAW}[mse-numerics]")[0] == 1


def test_laws_that_were_not_run_earn_nothing(check):
    text = RIGHT + "def fit(x, y, degree): pass"
    code, output = check(text, "-x", "--tb=short", "--results", "results.json")
    assert code == 1
    assert "test session starts" in output
    assert json.loads(Path("results.json").read_text())["score"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--functions", "fitt"], "there is no 'fitt'"),
        (["--chapters", "rigde"], "ridge"),
        (["--expect-failure", LAW[:-1]], LAW),
        (["--functions", "mse", "--require", "fit"], "none of the chosen laws judges fit"),
        (["-k", "no_such_law"], "no law"),
        (["--no-such-option"], "--no-such-option"),
        (["--adapter", "missing.py"], "missing.py"),
        (["--points", "fit=many"], "NAME=NUMBER"),
        (["--results", "learner.py"], "also an input"),
    ],
)
def test_a_wrong_option_exits_two(check, options, message):
    code, output = check(RIGHT, *options)
    assert code == 2
    assert message in output
    assert len(output.splitlines()) == 1


def test_a_file_that_cannot_be_checked_gets_zero_marks(check):
    options = ["--functions=fit,mse", "--points=fit=6,numerics=0.5", "--results=results.json"]
    code, output = check("def fit(:", *options)
    assert code == 2
    assert "learner.py, line 1" in output
    tests = json.loads(Path("results.json").read_text())["tests"]
    assert [(t["score"], t["max_score"]) for t in tests] == [(0, 6), (0, 1), (0, 3), (0, 0.5)]
    assert all("syntax error" in test["output"] for test in tests)


def test_a_class_gets_a_row_for_every_file():
    files = {
        "=1+1.py": RIGHT,
        "crash.py": "import os\ndef mse(y, p): os._exit(0)",
        "empty.ipynb": "",
        "idle.py": "def mse(y, p): raise NotImplementedError",
        "zoë/work.py": WRONG,
        ".ipynb_checkpoints/old.py": RIGHT,
    }
    for name, text in files.items():
        Path("class", name).parent.mkdir(exist_ok=True)
        Path("class", name).write_text(text)
    assert main(["check", "class", "--functions", "mse", "--marks", "marks.csv"]) == 1
    rows = list(csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines()))
    totals = [(row["file"], float(row["total"]), bool(row["comment"])) for row in rows]
    assert totals == [
        ("'=1+1.py", 2, False),
        ("crash.py", 0, True),
        ("empty.ipynb", 0, True),
        ("idle.py", 0, True),
        ("zoë/work.py", 0, True),
    ]
    assert len({(row["seed"], row["out of"]) for row in rows}) == 1


def test_a_learners_message_cannot_drive_the_terminal(check):
    output = check("def mse(y, p): raise ValueError('\\x1b[2J')", "-k", LAW)[1]
    assert "\\x1b[2J" in output
    assert "\x1b" not in output


def documented_files():
    page = (CHECKOUT / "docs" / "checking.md").read_text("utf-8")
    return dict(re.findall(r"# file: (\S+)\n(.*?)```", page, re.DOTALL))


@pytest.mark.parametrize("recipe", ["coefficients", "model_class", "two_steps", "estimator"])
def test_the_documented_adapters_work(check, recipe):
    Path("adapter.py").write_text(documented_files()[f"adapt_{recipe}.py"])
    options = [
        "--adapter",
        "adapter.py",
        "--require",
        "fit",
        "-k",
        "textbook_line and not numerics",
    ]
    assert check(documented_files()[f"{recipe}.py"], *options)[0] == 0


def test_an_adapted_failure_can_be_pasted_and_a_missing_name_is_not_attempted(check):
    adapter = documented_files()["adapt_coefficients.py"]
    Path("adapter.py").write_text(adapter + "def mse(y, p): return submission.loss(y, p)")
    wrong = documented_files()["coefficients.py"].replace("True", "False")
    code, output = check(wrong, "--adapter", "adapter.py", "-k", f"textbook_line or {LAW}")
    assert code == 1
    assert re.search("not attempted +mse", output)
    pasted = subprocess.run([sys.executable, "-c", wrong + example_in(output)], capture_output=True)
    assert pasted.stdout.startswith(b"["), pasted.stderr


@pytest.mark.parametrize(
    ("text", "call", "expected"),
    [
        ("", "submission.loss", 2),
        ("import numpy as np\ndef other(): ...", "submission.loss", 2),
        ("", "getattr(submission, 'loss')", 2),
        (RIGHT.replace("mse", "loss"), "getattr(submission, 'loss', None) or submission.cost", 0),
        ("def loss(y, p): raise NotImplementedError", "submission.loss", 0),
        ("def folds(n, k, rng): ...", "submission.loss", 0),
    ],
)
def test_a_file_with_nothing_for_the_adapter_exits_two(check, text, call, expected):
    Path("adapter.py").write_text(f"import submission\ndef mse(y, p): return ({call})(y, p)")
    code, output = check(text, "--adapter", "adapter.py", "-k", LAW)
    assert code == expected
    assert ("learner.py defines none" in output) == (expected == 2)


@pytest.mark.parametrize(("text", "expected"), [(RIGHT, 0), (WRONG, 1), ("def (", 2)])
def test_pytest_takes_a_file_from_another_project(tmp_path, text, expected):
    Path("pytest.ini").write_text("[pytest]\naddopts = -k nothing\n")
    Path("conftest.py").write_text("raise SystemExit(9)")
    Path("learner.py").write_text(text)
    code, output = run_pytest(CHECKOUT, "--implementation", tmp_path / "learner.py")
    assert code == expected, output
    assert ("Checklist for" in output) == (expected != 2)
    assert "Traceback" not in output


def test_plain_pytest_prints_the_checklist_and_other_failures(tmp_path):
    Path("test_other.py").write_text("def test_other(): assert 1 + 1 == 3")
    law = f"tests/properties/test_validation.py::test_{LAW}"
    code, output = run_pytest(CHECKOUT, "-c", "pyproject.toml", law, tmp_path / "test_other.py")
    assert code == 1
    assert "Checklist for overfit" in output
    assert "assert (1 + 1) == 3" in output


def test_the_plugin_is_inert_in_another_project(tmp_path):
    Path("conftest.py").write_text(
        "def pytest_addoption(parser): parser.addoption('--implementation')"
    )
    Path("test_theirs.py").write_text(
        "import sys\n"
        "def test_theirs(request):\n"
        "    assert request.config.getoption('implementation') == 'theirs'\n"
        "    assert 'overfit_laws.entry' in sys.modules\n"
        "    assert not {'numpy', 'overfit_laws.plugin'} & set(sys.modules)\n"
    )
    alone = ["--disable-plugin-autoload", "-p", "overfit"]
    code, output = run_pytest(tmp_path, *alone, "--implementation", "theirs")
    assert code == 0, output
    assert "Checklist" not in output
