"""`overfit check` and `pytest --implementation`, run as a user would."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from .files import (
    CHECKOUT,
    LAW,
    MATHEMATICS,
    RESULTS,
    RIGHT,
    WRONG,
    example_in,
    graded,
    notebook,
    results,
    write,
)

TEXTBOOK = """import numpy as np
def fit(x, y, degree):
    X = np.vander(x, degree + 1)
    return np.poly1d(np.linalg.solve(X.T @ X, X.T @ y))
"""


def run_pytest(folder, *options):
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider", *map(str, options)]
    env = os.environ | {"PYTHONIOENCODING": "utf-8"}
    child = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
    return child.returncode, child.stdout + child.stderr


def test_a_right_file_passes_whatever_pytest_settings_surround_it(check, monkeypatch):
    Path("pytest.ini").write_text("[pytest]\naddopts = --no-such-option\n")
    for name in ("conftest.py", "random.py", "numpy.py"):
        Path(name).write_text("raise SystemExit")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--no-such-option")
    monkeypatch.setenv("PYTEST_PLUGINS", "no_such_plugin")
    code, output = check(RIGHT, "--all")
    assert code == 0
    for status in ("passed", "not attempted", "demonstration"):
        assert f"\n  {status} " in output
    assert output.index("\nCapacity") < output.index("\nValidation") < output.index("\nOptimism")
    assert len(list(Path().iterdir())) == 5


def test_two_wrong_functions_fit_on_a_screen_and_lead_with_a_failure(check):
    wrong = TEXTBOOK.replace("degree + 1", "max(degree, 1)") + RIGHT.replace(
        "np.mean", "0.5 * np.mean"
    )
    code, output = check(wrong)
    lines = output.splitlines()
    assert (code, lines[2].startswith("FAILED fit")) == (1, True)
    assert len(lines) <= 50
    assert output.count("Behaves like:") == 2
    assert re.search(r"\n  fit +failed +failed\n  mse +failed +failed\n", output)
    assert output.count("not attempted") == 1
    assert not re.search("demonstration|\x1b", output)


def test_a_terminal_gets_colour(check, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert re.search(r"\x1b\[[\d;]+mFAILED", check(WRONG, "-k", LAW)[1])


def test_a_teachers_laws_and_plain_tests_are_run_on_the_learners_own_modules(check):
    laws = """
        from hypothesis import strategies as st
        from overfit_laws import law

        @law("mse", n=st.integers(3, 9))
        def test_the_impossible(subject, n):
            \"""No function passes this.\"""
            assert False

        def test_the_helper(submission):
            assert submission.aid.OWNER == "learner"
    """
    write({"teacher/laws.py": laws, "teacher/aid.py": "OWNER = 0", "aid.py": "OWNER = 'learner'"})
    code, output = check(f"import aid\n{RIGHT}", "teacher/laws.py", "--functions=mse", *RESULTS)
    assert code == 1
    assert "FAILED mse (mathematics): No function passes this." in output
    assert [name for name, test in graded().items() if test["status"] == "failed"] == ["mse"]
    assert graded()["the_helper"]["status"] == "passed"


def test_errors_are_placed_in_the_learners_own_files(check):
    cells = [
        "import aid\ndef mse(y, p): return aid.squares(y - p)",
        "def folds(n, k, rng): input()",
    ]
    write({"hw.ipynb": notebook(*cells), "aid.py": "def squares(errors):\n    return erors**2"})
    output = check(Path("hw.ipynb"), "--chapters=validation", *MATHEMATICS)[1]
    assert "at aid.py, line 2: return erors**2" in output
    assert re.search(r"EOFError.*\n +at hw.ipynb, cell 3, line 1", output)


def test_a_plain_script_pays_for_no_notebook_library(check):
    loaded = "import sys\nassert not {'IPython', 'nbformat'} & set(sys.modules)\n"
    code, output = check(loaded + RIGHT, "-k", LAW)
    assert (code, "skipped" in output) == (0, False)


@pytest.mark.slow
def test_one_bug_gives_one_explanation_and_the_seed_repeats_it(check):
    wrong = TEXTBOOK.replace("X.T @ y))", "X.T @ y)[::-1])")
    code, output = check(wrong, "--chapters", "capacity,recovery")
    assert code == 1
    assert re.findall(r"Law: +(\S+)", output) == ["degree_one_is_the_textbook_line[fit]"]
    assert all(word in output for word in ("Expected:", "Observed:"))
    assert not re.search("Traceback|Falsifying|site-packages|test session", output)
    printed = []
    exec(wrong + example_in(output), {"print": lambda *words: printed.append(words[0])})
    assert printed == ["expected", "observed"]
    again = check(wrong, "--chapters", "capacity,recovery", "--hypothesis-seed", output.split()[-1])
    assert again == (code, output)


def test_a_textbook_solution_reads_as_a_success_with_a_next_step(check):
    code, output = check(TEXTBOOK, "--chapters", "recovery", *RESULTS)
    assert code == 1
    assert "Your mathematics is right" in output
    assert (graded()["fit"]["score"], graded()["fit (numerics)"]["score"]) == (1, 0)


def test_a_required_function_fails_when_it_is_misspelt(check):
    options = ["--require", "mse,folds", "--results", "results.json"]
    code, output = check(RIGHT + "def fold(n, k, rng): ...", *options)
    assert code == 1
    tests = json.loads(Path("results.json").read_text())["tests"]
    assert next(t for t in tests if "folds" in t["name"])["output"].startswith("Not attempted")
    assert "The required folds" in output


@pytest.mark.slow
def test_a_known_failure_exits_zero_earns_nothing_and_hides_no_other(check):
    Path("known.txt").write_text(f"--expect-failure={LAW}\n")
    code, output = check(WRONG, "-k", LAW, "@known.txt", *RESULTS)
    assert (code, "known failure" in output) == (0, True)
    assert results()["score"] == 0
    assert check(WRONG, "-k", LAW, "--expect-failure", f"{LAW}[mse-numerics]")[0] == 1


def test_laws_that_were_not_run_earn_nothing(check):
    text = RIGHT + "def fit(x, y, degree): pass"
    code, output = check(text, "-x", "--tb=short", *RESULTS)
    assert code == 1
    assert "test session starts" in output
    assert results()["score"] == 0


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
        (["--visibility", "later"], "after_due_date"),
        (["--results", "learner.py"], "also an input"),
    ],
)
def test_a_wrong_option_exits_two(check, options, message):
    code, output = check(RIGHT, *options)
    assert code == 2
    assert message in output
    assert len(output.splitlines()) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fit = 3\ndef Fit(x, y, degree): pass", "Is Fit meant to be fit"),
        (notebook("def mse(y, p) return 0"), "cell 2, line 1: syntax error"),
    ],
    ids=["misspelt", "unreadable"],
)
def test_a_file_with_none_of_the_functions_says_why(check, text, message):
    code, output = check(text, "-k", LAW)
    assert code == 2
    assert "defines none of the functions" in output
    assert message in output


def test_a_learners_message_cannot_drive_the_terminal(check):
    output = check("def mse(y, p): raise ValueError('\\x1b[2J')", "-k", LAW)[1]
    assert "\\x1b[2J" in output
    assert "\x1b" not in output


def documented_files():
    page = (CHECKOUT / "docs" / "checking.md").read_text("utf-8")
    return dict(re.findall(r"# file: (\S+)\n(.*?)```", page, re.DOTALL))


@pytest.mark.slow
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
    adapter += "def mse(y, p): return submission.loss(y, p)\nfit_surface = None"
    Path("adapter.py").write_text(adapter)
    wrong = documented_files()["coefficients.py"].replace("True", "False")
    code, output = check(
        wrong, "--adapter", "adapter.py", "-k", f"textbook_line or {LAW}", *RESULTS
    )
    assert code == 1
    assert "not attempted: mse\n" in output
    assert "mse needs loss" in output
    assert "fit_surface" not in graded()
    Path("adapter.py").unlink()
    pasted = subprocess.run([sys.executable, "-c", wrong + example_in(output)], capture_output=True)
    assert pasted.stdout.startswith(b"["), pasted.stderr


@pytest.mark.slow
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


@pytest.mark.slow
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


def test_a_project_with_its_own_overfit_module_can_run_pytest(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", raising=False)
    test = "import overfit\ndef test_mine(): assert overfit.MINE"
    write({"overfit.py": "MINE = True", "test_mine.py": test})
    code, output = run_pytest(tmp_path)
    assert code == 0, output
