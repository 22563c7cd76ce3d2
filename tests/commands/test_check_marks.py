"""Marks for a class, and for an autograder: a row for each learner, and nothing lost."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from overfit_laws import Course
from overfit_laws.commands import learners

from .files import (
    FOLDS,
    LAW,
    MATHEMATICS,
    RESULTS,
    RIGHT,
    WRONG,
    graded,
    notebook,
    results,
    rows,
    write,
)

MARKS = ("--marks", "marks.csv")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals, links and modes")


@pytest.mark.slow
def test_a_class_gets_a_row_and_a_report_for_every_file(check):
    files = {
        "=1+1.py": RIGHT,
        "crash.py": "def mse(y, p): return 1 / 0",
        "empty.ipynb": "",
        "idle.py": "def mse(y, p): raise NotImplementedError",
        "sum.py": WRONG,
        "taken.py": "from overfit_laws.functions.polynomials import mse",
        "zoë/work.py": WRONG,
        ".ipynb_checkpoints/old.py": RIGHT,
        "laws.py": "def test_nothing(): ...",
        "late.zip": "",
    }
    write({f"class/{name}": text for name, text in files.items()})
    options = ["class/laws.py", "--functions=mse", "--feedback=class/reports", *MARKS]
    code, output = check(Path("class"), *options)
    assert code == 1
    assert "to mark in: late.zip\n" in output
    found = rows()
    assert {name: float(row["total"]) for name, row in found.items() if name != "taken.py"} == {
        "'=1+1.py": 2,
        "crash.py": 0,
        "empty.ipynb": 0,
        "idle.py": 0,
        "sum.py": 0,
        "zoë/work.py": 0,
    }
    assert len({(row["seed"], row["out of"]) for row in found.values()}) == 1
    assert found["'=1+1.py"]["comment"] == ""
    assert found["crash.py"]["comment"].endswith("Calling mse: ZeroDivisionError: division by zero")
    assert found["idle.py"]["comment"] == "not attempted: mse"
    assert "overfit_laws" in found["taken.py"]["comment"]
    reports = {p.name: p.read_text("utf-8") for p in Path("class/reports").rglob("*.txt")}
    assert [name for name, text in reports.items() if "ZeroDivision" in text] == ["crash.py.txt"]
    assert "not a Jupyter notebook" in reports["empty.ipynb.txt"]
    sentence = reports["work.py.txt"].partition("Behaves like:")[2].partition("\n")[0]
    assert f"each:\n    2  mse  Behaves like:{sentence}\n" in output


COURSE = """
    from overfit_laws import Course
    course = Course(functions=["mse"], files=["hw.py", "lab.ipynb"], forbidden=["numpy.linalg"])
    course.sets("folds", "folds", owed=False)(lambda learner, *given: learner.folds(*given))
"""


@pytest.mark.slow
def test_where_a_course_names_its_files_a_subfolder_is_one_learner(check):
    norm = "import numpy as np\ndef mse(y, p): return np.linalg.norm(y - p) ** 2 / len(y)"
    write(
        {
            "with_files.py": COURSE,
            "class/a/src/hw.py": "from aid import mse",
            "class/a/src/aid.py": RIGHT,
            "class/b/hw.py": FOLDS,
            "class/b/lab.ipynb": notebook(RIGHT),
            "class/c/essay.pdf": "",
            "class/d/hw.py": norm,
        }
    )
    check(
        Path("class"),
        "--course=with_files.py",
        "--require=mse",
        "--chapters=validation",
        *MARKS,
        *MATHEMATICS,
    )
    found = rows()
    shown = ("total", "mse (mathematics)", "folds (mathematics)")
    assert {name: [row[key] for key in shown] for name, row in found.items()} == {
        "a": ["1.0", "1.0", ""],
        "b": ["2.0", "1.0", "1.0"],
        "c": ["0.0", "0.0", "0.0"],
        "d": ["0.0", "0.0", ""],
    }
    assert list(found["a"])[-4:] == [*shown[1:], "comment", "seed"]
    assert "hw.py: there is no such file" in found["c"]["comment"]
    assert "numpy.linalg.norm, which the course forbids" in found["d"]["comment"]
    check(Path("class/a"), "--course=with_files.py", "-k", LAW, *MATHEMATICS, *RESULTS)
    assert results()["score"] == 1


def test_a_learners_files_are_found_however_they_were_handed_in():
    names = ["a/HW.PY", "a/aid.py", "b/hw (1).py", "b/aid.py", "c/x/lab.ipynb", "c/x/y/hw.py"]
    write({name: "" if "aid" in name else RIGHT for name in [*names, "loose.py", "c/.old/hw.py"]})
    course, here = Course(functions=["mse"], files=["hw.py", "lab.ipynb"]), Path()
    found = learners.in_class(here, course, ())
    assert {each.name: [path.as_posix() for path in each.paths] for each in found} == {
        "a": ["a/HW.PY"],
        "b": ["b/hw (1).py"],
        "c": ["c/x/y/hw.py", "c/x/lab.ipynb"],
        "loose.py": ["loose.py"],
    }
    assert [learners.is_one_learner(Path(name), course, ()) for name in "a."] == [True, False]


def test_results_have_visibility_a_plain_test_and_a_failure_of_no_weight(check):
    write({"laws.py": "def test_it_is_signed(submission): assert hasattr(submission, 'AUTHOR')"})
    options = ["--points=mse=0", "--visibility=after_due_date,mathematics=visible", *RESULTS]
    check(WRONG, "laws.py", "--functions=mse", *options)
    tests = graded()
    assert {name: (test["status"], test.get("visibility")) for name, test in tests.items()} == {
        "mse": ("failed", "visible"),
        "mse (numerics)": ("failed", None),
        "it_is_signed": ("failed", None),
    }
    assert "AUTHOR" in tests["it_is_signed"]["output"]
    assert results()["visibility"] == "after_due_date"


def test_the_comment_names_a_crash_behind_a_more_basic_failure(check):
    check(f"{WRONG}def folds(n, k, rng): 1 / 0", "--chapters=validation", *MATHEMATICS, *MARKS)
    comment = rows()["learner.py"]["comment"]
    assert comment.startswith(LAW)
    assert comment.endswith("Calling folds: ZeroDivisionError: division by zero")


def test_a_file_that_cannot_be_checked_gets_zero_marks(check):
    options = ["--functions=fit,mse", "--points=fit=6,numerics=0.5", *RESULTS]
    code, output = check("def fit(:", *options)
    assert code == 2
    assert "learner.py, line 1" in output
    tests = results()["tests"]
    assert [(t["score"], t["max_score"]) for t in tests] == [(0, 6), (0, 1), (0, 3), (0, 0.5)]
    assert all("syntax error" in test["output"] for test in tests)


VERSION_1 = (
    '\ufeff"file","total","out of","mathematics","numerics","mse (mathematics)","comment","seed"\n'
    '"old.py",0.0,1.0,0.0,0,0.0,"","7"\n'
)


@pytest.mark.parametrize(
    ("option", "name", "text"),
    [
        ("--marks=grades.csv", "grades.csv", "name,midterm\nlearner,71\n"),
        ("--marks=grades.csv", "grades.csv", VERSION_1.replace('"seed"', '"seed","days late"')),
        ("--feedback=notes", "notes/learner.py.txt", "My own remarks"),
    ],
    ids=["another table", "an added column", "other notes"],
)
def test_a_teachers_own_file_is_never_replaced(check, option, name, text):
    write({name: text})
    code, output = check(RIGHT, option)
    assert (code, Path(name).name in output, Path(name).read_text("utf-8")) == (2, True, text)


@posix
def test_an_earlier_table_is_replaced_through_a_link_and_keeps_its_mode(check):
    write({"marks.csv": VERSION_1})
    Path("marks.csv").chmod(0o640)
    Path("latest.csv").symlink_to("marks.csv")
    check(RIGHT, "-k", LAW, *MATHEMATICS, "--marks=latest.csv")
    assert Path("marks.csv").read_text("utf-8").startswith(VERSION_1.partition("\n")[0])
    assert float(rows()["learner.py"]["total"]) == 1
    assert Path("marks.csv").stat().st_mode & 0o777 == 0o640


def test_marks_are_printed_when_their_file_can_no_longer_be_written(check, tmp_path):
    Path("share").mkdir()
    write({"class/a.py": f"import shutil\nshutil.rmtree({str(tmp_path / 'share')!r})\n{RIGHT}"})
    code, output = check(Path("class"), "-k", LAW, "--marks=share/marks.csv")
    assert code == 2
    assert "\na.py " in output
    assert "share" in output


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    return True


def leaving_a_child(pids):
    """Lines that start a process in a session of its own, and tell its id and the worker's."""
    return f"""import os, pathlib, subprocess, tempfile
child = subprocess.Popen(["sleep", "200"], start_new_session=True)
tempfile.mkdtemp()
def tell(): pathlib.Path({str(pids)!r}).write_text(f"{{child.pid}} {{os.getpid()}}")
"""


@posix
@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_run_that_is_cut_short_keeps_its_marks_and_leaves_nothing(tmp_path, name):
    pids, temporary = tmp_path / "pids", tmp_path / "temporary"
    temporary.mkdir()
    stalls = f"{leaving_a_child(pids)}{RIGHT}def folds(n, k, rng): tell(); sum(iter(int, 1))"
    write({"class/a.py": RIGHT, "class/b.py": stalls})
    whole_class = name in ("SIGINT", "SIGTERM")
    options = ["class", "--jobs=1"] if whole_class else ["class/b.py", *RESULTS]
    options += ["--functions=mse,folds", "--chapters=validation", "--time-limit=100", *MARKS]
    command = [sys.executable, "-m", "overfit", "check", *options, *MATHEMATICS]
    with subprocess.Popen(
        command,
        env=os.environ | {"TMPDIR": str(temporary)},
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: [
            signal.signal(s, signal.SIG_DFL) for s in (signal.SIGINT, signal.SIGHUP)
        ],
    ) as run:
        try:
            assert soon(lambda: pids.exists() and pids.read_text())
            assert name != "SIGKILL" or soon(
                lambda: Path("marks.csv").exists() and results()["score"]
            )
        finally:
            run.send_signal(number := getattr(signal, name))
    assert run.returncode in (128 + number, -signal.SIGKILL)
    if whole_class:
        assert {file: float(row["total"]) for file, row in rows().items()} == {"a.py": 1}
    else:
        assert (results()["score"], "was stopped" in results()["output"]) == (1, True)
    assert soon(lambda: all(map(is_gone, pids.read_text().split())))
    assert soon(lambda: not any(temporary.iterdir()))


@posix
def test_a_learners_process_does_not_outlive_a_whole_run(check, tmp_path):
    assert check(f"{leaving_a_child(tmp_path / 'pids')}tell()\n{RIGHT}", "-k", LAW)[0] == 0
    assert soon(lambda: all(map(is_gone, Path("pids").read_text().split())))


@posix
def test_a_closed_pipe_loses_no_marks_and_hides_no_failure():
    write({"hw.py": WRONG})
    command = [sys.executable, "-u", "-m", "overfit", "check", "hw.py", "-k", LAW, *MARKS]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        run.stdout.close()
    assert run.returncode == 128 + signal.SIGPIPE
    assert LAW in rows()["hw.py"]["comment"]


SPREAD = """
    import numpy as np
    from overfit_laws import function, kinds, law
    @function(kinds.Number())
    def spread(y): return np.std(y)
    @law("spread")
    def test_it_is_half_the_distance(subject): assert subject(np.array([0.0, 4.0])) == 2
"""


def test_a_function_from_a_file_of_laws_takes_points_and_visibility(check):
    write({"laws.py": SPREAD})
    options = ["--functions=spread", "--points=spread=3", "--visibility=spread=hidden", *RESULTS]
    assert check("def spread(y): return y.std()", "laws.py", *options)[0] == 0
    assert [(test["score"], test["visibility"]) for test in results()["tests"]] == [(3, "hidden")]


def test_the_printed_marks_have_a_total(check):
    write({"class/a.py": RIGHT})
    heading, row, *_ = check(Path("class"), "--functions=mse", "--points=mse=3")[1].splitlines()
    assert (heading.split()[:4], row.split()[:3]) == (
        ["file", "total", "out", "of"],
        ["a.py", "6", "6"],
    )
