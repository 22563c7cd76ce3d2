"""`overfit starter`."""

import inspect
import runpy

import pytest

from overfit.cli import main


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mine.py", "mine.ipynb"])
def test_a_starter_reads_not_attempted(tmp_path, capsys, name):
    path = str(tmp_path / name)
    assert main(["starter", path]) == 0
    assert main(["check", path]) == 0
    output = capsys.readouterr().out
    assert "passed" not in output
    assert "Note:" not in output
    assert "Next: write fit." in output


def test_functions_can_be_chosen(tmp_path):
    assert main(["starter", str(tmp_path / "mine.py"), "--functions", "mse,fit"]) == 0
    names = runpy.run_path(str(tmp_path / "mine.py"))
    signatures = {k: str(inspect.signature(v)) for k, v in names.items() if inspect.isfunction(v)}
    assert signatures == {"fit": "(x, y, degree)", "mse": "(y, predicted)"}


def test_a_file_is_never_overwritten(tmp_path, capsys):
    (tmp_path / "mine.py").write_text("an evening's work")
    assert main(["starter", str(tmp_path / "mine.py")]) == 2
    assert "already exists" in capsys.readouterr().err
    assert (tmp_path / "mine.py").read_text() == "an evening's work"


def test_it_says_which_functions_it_cannot_write(tmp_path, capsys):
    course = "from overfit_laws import Course\ncourse = Course(['mse'])\n"
    (tmp_path / "course.py").write_text(course + "course.sets('train', 'ridge')(print)")
    assert main(["starter", str(tmp_path / "mine.py"), f"--course={tmp_path / 'course.py'}"]) == 0
    assert "Add train yourself" in capsys.readouterr().out
