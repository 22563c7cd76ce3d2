"""A slip on the command line gets an error, and never a mark."""

import subprocess
import sys
from pathlib import Path

import pytest

from overfit.cli import main

RIGHT = "def mse(y, p): return ((y - p) ** 2).mean()"
COURSE = "from overfit_laws import Course\ncourse = Course(['mse'], files=['work.py'])"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"course.py": COURSE, "other.py": "def cost(X, y, w, alpha): ...", "mine.py": RIGHT}
    texts["slip.py"] = COURSE.replace("files", "points={'msee': 4}, files")
    for name, text in (texts | {"class/a/work.py": RIGHT, "class/b/work.py": ""}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["class", "--course", "course.py", "--results", "out.json"], "one learner's marks"),
        (["mine.py", "other.py"], "other.py holds no laws"),
        (["mine.py", "-m", "not numeric"], "Choose from numerics"),
        (["mine.py", "--marks", "out.xlsx"], "written as CSV"),
        (["mine.py", "--points=msee=2", "--results=out.json"], "--points: there is no 'msee'"),
        (["mine.py", "--visibility=msee=hidden"], "--visibility: there is no 'msee'"),
        (["mine.py", "--course=slip.py"], "the course's points: there is no 'msee'"),
        (["other.py"], "--course descent?"),
    ],
)
def test_it_exits_two_and_says_why(words, message, capsys):
    assert main(["check", *words]) == 2
    assert message in capsys.readouterr().err
    assert not list(Path().glob("out.*"))


@pytest.mark.slow
def test_a_file_of_laws_runs_alone_under_the_plugin():
    law = "from overfit_laws import law\n@law('mae')\ndef test_it(subject): assert subject is None"
    Path("my_laws.py").write_text(law)
    command = [sys.executable, "-m", "pytest", "-p", "overfit_laws.plugin", "my_laws.py"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 1
    assert "FAILED mae (mathematics)" in ran.stdout


def test_a_misspelt_function_beside_a_right_one_gets_a_note(capsys):
    Path("mine.py").write_text(f"{RIGHT}\ndef selectdegree(x, y, top): ...\ndef ridge(): ...")
    assert main(["check", "mine.py", "-m", "not numerics"]) == 0
    notes = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Note")]
    assert notes == ["Note: Is selectdegree meant to be select_degree?"]
