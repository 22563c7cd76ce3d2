"""Whatever a learner's file does, its functions are found and every call comes back."""

import json
import textwrap
import time

import numpy as np
import pytest

from overfit_laws import expect, source
from overfit_laws.failure import Verdict
from overfit_laws.subject import Subject
from overfit_laws.submission import Submission

MSE = "import numpy as np\ndef mse(y, predicted):\n    return np.mean((y - predicted) ** 2)\n"
X = np.array([0.1, 1 / 3, 2.0])


@pytest.fixture
def load(tmp_path):
    opened = []

    def load(text, name="learner.py", time_limit=5.0, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(textwrap.dedent(text).encode(encoding))
        opened.append(Submission({"submission": (path, source.read_cells(path))}, time_limit))
        opened[-1].load()
        return opened[-1]

    yield load
    for submission in opened:
        submission.close()


def subject(submission, name, tier="mathematics"):
    return Subject(name, tier, submission.function(name, tier))


def works(submission):
    return subject(submission, "mse")(X, X + 2) == pytest.approx(4)


def failure_of(judged, example):
    with pytest.raises(Verdict) as caught:
        judged.try_example(example)
    return caught.value.failure


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "It's prose."}, *code]})


def test_top_level_lines_that_fail_are_noted_and_skipped(load):
    lines = ["open('missing.csv')", "import no_such_module", "raise SystemExit(3)", "input()"]
    lines += ["import os; os._exit(7)", "print('σ' * 10**6)", "breakpoint()", "display(1)"]
    submission = load("\n".join(lines) + "\n" + MSE)
    assert works(submission)
    notes = list(submission.notes.values())
    assert [note.split()[2] for note in notes] == ["1", "2", "3", "4", "5"]
    assert "exit code 7" in notes[4]


def test_top_level_hangs_cost_a_bounded_time(load):
    hangs = "while True: pass\n" * 30
    text = f"one = int(1)\n{hangs}TWO = int(2)\n{MSE.replace('** 2', '** TWO * one')}"
    submission = load(text, time_limit=0.5)
    assert works(submission)
    assert sum("still running" in note for note in submission.notes.values()) == 3


def test_slow_top_level_lines_cost_a_bounded_time(load, monkeypatch):
    monkeypatch.setattr("overfit_laws.submission.TOP_LEVEL", 0.05)
    submission = load("import time\n" + "time.sleep(0.1)\n" * 100 + MSE)
    assert works(submission)
    assert len(submission.notes) >= 97


def test_a_plot_neither_blocks_nor_litters(load, tmp_path):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.savefig('plot.png')\nplt.show()\n"
    submission = load(plot + MSE, time_limit=60)
    assert works(submission)
    assert not submission.notes
    assert [path.name for path in tmp_path.iterdir()] == ["learner.py"]


def test_neighbouring_files_can_be_read_and_are_not_spoilt(load, tmp_path):
    (tmp_path / "power.txt").write_text("2")
    (tmp_path / "my_helpers.py").write_text("from numpy import mean")
    submission = load("""
        from my_helpers import mean
        POWER = int(open("power.txt").read())
        open("power.txt", "w").close()
        def mse(y, predicted): return mean((y - predicted) ** POWER)
    """)
    assert works(submission)
    assert (tmp_path / "power.txt").read_text() == "2"
    assert not (tmp_path / "__pycache__").exists()


def test_the_main_block_is_not_run_and_a_result_does_not_hide_its_function(load):
    submission = load(
        f"{MSE}mse = mse(np.ones(2), np.ones(2))\nif __name__ == '__main__':\n    mse = print\n"
    )
    assert works(submission)


def test_a_function_may_use_other_processes(load):
    text = """
        from joblib import Parallel, delayed
        def square(error): return error**2
        def mse(y, p): return sum(Parallel(2)(delayed(square)(e) for e in y - p)) / len(y)
    """
    assert works(load(text, time_limit=60))


def test_future_annotations_reach_every_statement(load):
    assert works(load("from __future__ import annotations\n" + MSE.replace("(y,", "(y: Nope,")))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(load, encoding):
    assert works(load(f"# Zoë’s café\n{MSE}".replace("\n", "\r\n"), encoding=encoding))


def test_notebook_magics_are_dropped_and_python_is_kept(load):
    cells = [
        "%matplotlib inline\n!echo it's (fine \\\n  and continued\nfiles = !ls\nnp.mean?",
        "pip install numpy",
        "%%bash\nfor f in *; do echo $f; done",
        "if True:\n    %timeit 1 + 1",
        "%time import numpy as np",
        "  POWER = (5\n  % 3)",
        "def mse(y, predicted): return 0",
        "%%time\ndef mse(y, predicted): return np.mean((y - predicted) ** POWER)",
    ]
    submission = load(notebook(*cells), "learner.ipynb")
    assert works(submission)
    assert not submission.notes


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.py", "x = 1\ndef fit(x, y, degree)\n    pass", "a.py, line 2: syntax error"),
        ("a.py", "return 1", "a.py, line 1: syntax error"),
        ("a.py", "x = 1\0", "a.py"),
        ("a.py", "", "none of the functions"),
        ("a.py", "fit = 3\ndef Fit(x, y, degree): pass", "Is Fit meant to be fit"),
        ("a.py", "\n" * 20_001 + "x", "more than 20,000 lines"),
        ("a.ipynb", notebook(MSE, "x = = 1"), "a.ipynb, cell 3, line 1: syntax error"),
        ("a.ipynb", '{"cells": [', "not a Jupyter notebook"),
        ("a.ipynb", "[1]", "not a Jupyter notebook"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_checked_says_why(load, name, text, message):
    with pytest.raises(ValueError, match=message):
        load(text, name)


@pytest.mark.parametrize(
    ("body", "observed"),
    [
        ("while True: pass", "still running after 0.5 s\nat learner.py, line 5"),
        ("while True:\n        try: time.sleep(9)\n        except: pass", "still running"),
        ("sum(itertools.repeat(1))", "still running"),
        ("os._exit(0)", "exit code 0"),
        ("os.abort()", "Python itself ended"),
        ("raise KeyboardInterrupt", "Python itself ended"),
    ],
)
def test_a_hang_or_crash_fails_one_function_once(load, body, observed):
    text = f"{MSE}def loo_mse(x, y, degree):\n    {body}\nimport itertools, os, time"
    submission = load(text, time_limit=0.5)
    judged = subject(submission, "loo_mse")
    first = failure_of(judged, lambda: judged(X, X, 1))
    assert observed in first.observed
    again = subject(submission, "loo_mse", "numerics")
    assert failure_of(again, lambda: again(X, X, 0)) is first
    assert works(submission)


def test_a_hang_in_numerics_leaves_the_mathematics(load):
    text = MSE.replace("    return", "    while y[0] > 1: pass\n    return")
    submission = load(text, time_limit=0.5)
    judged = subject(submission, "mse", "numerics")
    assert "still running" in failure_of(judged, lambda: judged(X + 2000, X)).observed
    assert works(submission)


def test_a_function_that_slows_down_by_steps_gets_more_time_in_numerics(load):
    submission = load("import time\ndef mse(y, p): time.sleep(y[0]); return 1", time_limit=0.5)
    judged = subject(submission, "mse", "numerics")
    assert [judged(np.array([seconds]), X) for seconds in (0.1, 1.0)] == [1, 1]


def test_waiting_for_the_next_call_is_no_hang(load):
    submission = load("def fit(x, y, degree): return lambda new: new", time_limit=0.5)
    predict = subject(submission, "fit")(X, X, 1)
    time.sleep(1)
    assert (predict(X) == X).all()


def test_a_function_that_always_nearly_times_out_ends_too(load, monkeypatch):
    monkeypatch.setattr("overfit_laws.submission.PER_LAW", 0.05)
    judged = subject(load("import time\ndef mse(y, p): time.sleep(0.1); return 1"), "mse")
    assert "speed" in failure_of(judged, lambda: [judged(X, X) for _ in range(50)]).what


@pytest.mark.parametrize(
    ("name", "body", "observed"),
    [
        ("fit", "1 / 0", "ZeroDivisionError: division by zero\nat learner.py, line 2"),
        ("fit", "sys.exit(0)", "SystemExit"),
        ("fit", "input()", "EOFError"),
        ("fit", "None", "None"),
        ("fit", "np.polyfit(x, y, 1)", "shape (2,)"),
        ("fit", "lambda new: new[:, None]", "shape (3, 1)"),
        ("fit", "lambda new: new * np.nan", "nan"),
        ("fit", "lambda new: new * 1j", "complex"),
        ("fit", "lambda new: np.negative(new, out=new)", "modified"),
        ("fit", "x.fill(0) or np.sin", "modified"),
        ("loo_mse", "'0.5'", "str"),
        ("loo_mse", "y", "shape (3,)"),
        ("select_degree", "2", "2"),
        ("select_degree", "0.5", "0.5"),
    ],
)
def test_a_bad_call_gives_a_plain_failure(load, name, body, observed):
    judged = subject(load(f"import sys, numpy as np\ndef {name}(x, y, d): return {body}"), name)
    assert observed in failure_of(judged, lambda: judged(X, X, 1)(X)).observed


def test_a_predictor_of_the_training_inputs_gets_its_own_hint(load):
    judged = subject(load("def fit(x, y, degree): return lambda new: y"), "fit")
    assert "training inputs" in failure_of(judged, lambda: judged(X, X, 1)(X[:1])).hint


def test_an_unused_generator_is_shown_by_its_seed(load):
    judged = subject(load("def folds(n, k, rng): pass"), "folds")
    code = failure_of(judged, lambda: judged(4, 2, np.random.default_rng(7))).code
    assert code.splitlines()[1:] == ["rng = np.random.default_rng(7)", "print(folds(4, 2, rng))"]


@pytest.mark.parametrize("drawer", ["rng", "rng.spawn(1)[0]"])
def test_the_generator_advances_as_it_would_in_one_process(load, drawer):
    text = f"import numpy as np\ndef folds(n, k, rng): return np.split({drawer}.permutation(n), k)"
    here = {}
    exec(text, here)
    judged = subject(load(text), "folds")
    ours, theirs = np.random.default_rng(1), np.random.default_rng(1)
    for _ in range(3):
        assert np.array_equal(judged(12, 3, ours), here["folds"](12, 3, theirs))


@pytest.mark.parametrize("result", ["Model(y)", "Model(y).predict"])
def test_the_example_repeats_the_calls_exactly(load, result):
    text = textwrap.dedent(f"""
        def predict(y, x): return y[0] * x
        class Model:
            def __init__(self, y): self.y = y
            def predict(self, x): return predict(self.y, x)
        def fit(x, y, degree): return {result}
    """)
    judged, seen, printed = subject(load(text), "fit"), [], []

    def law():
        predict = judged(np.arange(3, dtype=np.int16), X[1:2] * X * 1e-300, np.int64(1))
        seen.extend(predict(np.linspace(0, shift, 40)) for shift in range(20))
        expect.that(False, "nothing")

    exec(text + failure_of(judged, law).code, {"print": printed.append})
    assert np.array_equal(printed, seen[-8:])


def test_the_example_restores_the_generator():
    def folds(n, k, rng):
        return np.array_split(rng.permutation(n), k)

    judged, seen, printed = Subject("folds", "mathematics", folds), [], []

    def law():
        rng = np.random.default_rng(5)
        seen.extend(judged(20, 2, rng) for _ in range(2))
        expect.that(False, "nothing")

    exec(failure_of(judged, law).code, {"folds": folds, "print": printed.append})
    assert np.array_equal(printed, seen)
