"""Whatever a learner's file holds, its functions are found. These load it in this process."""

import asyncio
import builtins
import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from overfit_laws import Course
from overfit_laws.loading import data_files
from overfit_laws.loading.shell import Shell
from overfit_laws.loading.submission import Submission
from overfit_laws.loading.uses import Uses
from overfit_laws.supervision.journal import Journal
from overfit_laws.supervision.watch import Watch

from .files import RIGHT, notebook, write

POWERED = "def mse(y, p):\n    return ((y - p) ** POWER).mean()\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loading changes the process, which is put back afterwards."""
    for name in ("path", "meta_path", "argv"):
        monkeypatch.setattr(sys, name, list(getattr(sys, name)))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setattr(sys, "path_importer_cache", {})
    monkeypatch.setattr(os, "environ", os.environ.copy())
    for name in ("display", "get_ipython"):
        monkeypatch.setattr(builtins, name, None, raising=False)

    loop = asyncio.new_event_loop()
    monkeypatch.setattr(Shell, "loop", loop)

    def load(content, beside=None, name=None, **course):
        is_cells = isinstance(content, list)
        path = tmp_path / "class" / "own" / (name or ("hw.ipynb" if is_cells else "hw.py"))
        write({path.parent / other: text for other, text in {**(beside or {}), path: ""}.items()})
        content = notebook(*content) if is_cells else content
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        submission = Submission(path, Course(**course), {"mse"}, Journal(), Watch())
        submission.load(tmp_path / "work")
        return submission

    yield load
    loop.close()
    for name, module in list(sys.modules.items()):
        found = getattr(module, "__dict__", {})
        if str(tmp_path) in f"{found.get('__file__')} {found.get('__spec__')}":
            del sys.modules[name]


def works(submission):
    return submission.module.mse(np.zeros(2), np.array([1.0, 3.0])) == 5


def notes(submission):
    return submission.journal.run.notes


CELLS = {
    "a written module": ["%%writefile two.py\nN = 2", "from two import N as POWER"],
    "written text": [
        "%%writefile a.txt\nIt's to the 2",
        "with open('a.txt') as f: POWER = int(f.read()[-2])",
    ],
    "an appended file": ["%%file a.py\nN = 1", "%%file -a a.py\nPOWER = N + 1", "%run a.py"],
    "a written variable": ["POWER = 2", "%%writefile other.py\nPOWER = 3"],
    "await": ["import asyncio\nPOWER = await asyncio.sleep(0, 2)"],
    "a timed expression": ["POWER = %time 1 + 1"],
    "a timed statement": ["%time POWER = 2"],
    "timing in a function": ["def f(a):\n    b = %time a + 1\n    return b\nPOWER = f(1)"],
    "timing in a block": ["if True:\n    %timeit 1 / 0\n    POWER = 2"],
    "a title over a cell magic": ["#@title Settings\n\n%%time\nPOWER = 2"],
    "two cell magics": ["%%capture\n%%time\n!ls\nPOWER = 2"],
    "env": ["n = 2\n%env P=$n\n%env Q 1", "import os\nq = %env Q\nPOWER = int(os.environ['P'])"],
    "no per cent sign": ["mkdir plots", "pip install numpy\nPOWER = 2"],
    "a late future": ["%load_ext a\nfrom __future__ import annotations", "POWER: Nope = 2"],
    "shell lines": ["!echo it's (fine \\\n  still\nd = {}\nd['k'] = !ls\nlen?\nPOWER = 2"],
    "a shell cell": ["POWER = 2", "%%bash\nPOWER=3\nfor f in *; do echo $f; done"],
    "a remainder": ["  POWER = (5\n  % 3)"],
    "prompts": [">>> POWER = 2"],
    "a missing folder": ["%cd /content/drive/My Drive\n%matplotlib inline\nPOWER = 2"],
    "a draft": ["POWER = 2\ndisplay(POWER)\ndef mse(y, p): return 0"],
}


@pytest.mark.parametrize("layout", CELLS)
def test_a_notebook_runs_as_in_ipython(load, layout):
    submission = load([*CELLS[layout], POWERED])
    assert notes(submission) == []
    assert works(submission)


READ = "import pathlib\nPOWER = int(pathlib.Path({}).read_text())"
NEIGHBOURS = {
    "run": ("%run settings.py", {"settings.py": "if __name__ == '__main__': POWER = 2"}),
    "run with our names": ("n = 1\n%run -i ./more", {"more.py": "POWER = n + 1"}),
    "run a notebook": ("%run 'first part.ipynb'", {"first part.ipynb": notebook("POWER = 2")}),
    "cd": ("%cd data\n" + READ.format("'p'"), {"data/p": "2"}),
    "a joined path": ("import os\n" + READ.format("os.path.join('a', 'b', 'p')"), {"a/b/p": "2"}),
    "a formatted name": (READ.format("f'set{3}.csv'"), {"set3.csv": "2"}),
    "a pattern": ("import glob\n" + READ.format("*glob.glob('*.dat')"), {"p.dat": "2"}),
    "the folder above": (READ.format("'../data/p'"), {"../data/p": "2"}),
    "a helper's data": ("from aid import *", {"aid.py": READ.format("'d/p'"), "d/p": "2"}),
    "a module above": (
        "import sys\nsys.path.append('..')\nfrom aid import *",
        {"../aid.py": "POWER = 2"},
    ),
    "a module named submission": ("from submission import *", {"submission.py": "POWER = 2"}),
    "a stale module": ("%%writefile aid.py\nPOWER = 2", {"aid.py": "POWER = 3"}),
}


@pytest.mark.parametrize("layout", NEIGHBOURS)
def test_the_files_around_it_are_found(load, layout):
    cell, beside = NEIGHBOURS[layout]
    submission = load([cell, "from aid import *" * ("aid.py" in beside), POWERED], beside)
    assert notes(submission) == []
    assert works(submission)


def test_pylab_brings_its_names(load):
    assert works(load(["%pylab inline", "def mse(y, p): return mean(np.square(y - p))"]))


@pytest.mark.parametrize("only_definitions", [False, True])
@pytest.mark.parametrize("magic", ["%%writefile hw.py", "%%time", "%%capture out", "%%timeit"])
def test_functions_under_a_cell_magic_are_judged(load, magic, only_definitions):
    submission = load([f"{magic}\n{RIGHT}"], only_definitions=only_definitions)
    assert works(submission)
    assert submission.module.mse.__code__.co_firstlineno == 3


def test_nothing_reaches_a_shell_or_the_learners_files(load, tmp_path):
    kept = tmp_path / "class" / "own" / "kept.txt"
    cells = [f"!rm {kept}", f"%%bash\nrm {kept}", f"%rm {kept}", f"%%writefile {kept}\nlost"]
    cells += [f"%cd {kept.parent}", "import aid\nopen('kept.txt', 'w').close()", RIGHT]
    assert works(load(cells, {"kept.txt": "work", "aid.py": ""}))
    assert kept.read_text() == "work"
    assert sorted(path.name for path in kept.parent.iterdir()) == ["aid.py", "hw.ipynb", "kept.txt"]


def test_copying_data_is_bounded_and_leaves_other_learners_out(load, monkeypatch):
    monkeypatch.setattr(data_files, "MAX_BYTES", 35)
    beside = {f"data/{row}.csv": "x" * 10 for row in range(9)} | {"other.py": "", "other/a.csv": ""}
    load("FOLDER, KINDS = 'data', ('.py', '.csv')", beside)
    assert [path.parent.name for path in Path().rglob("*.*")] == ["data"] * 3


def test_what_fails_is_skipped_with_a_note_in_its_place(load):
    cells = ["Part (b): a line is too stiff", "\n\n%%time\n1 / 0\nPOWER = 2", "import aid", POWERED]
    submission = load(cells, {"aid.py": "\nnope"})
    assert works(submission)
    prose, timed, helper = notes(submission)
    assert "hw.ipynb, cell 2, line 1: syntax error" in prose
    assert "cell 3, line 4 was skipped: ZeroDivisionError" in timed
    assert helper.endswith("(at aid.py, line 2)")


def test_a_notebook_of_format_3_is_read(load):
    cell = {"cell_type": "code", "language": "python", "input": RIGHT, "outputs": []}
    sheet = {"cells": [cell | {"metadata": {}}], "metadata": {}}
    book = {"metadata": {}, "nbformat": 3, "nbformat_minor": 0, "worksheets": [sheet]}
    assert works(load(json.dumps(book), name="hw.ipynb"))


@pytest.mark.parametrize(
    "script",
    [
        f"{RIGHT}mse = mse(np.ones(2), np.ones(2))\nif __name__ == '__main__':\n    mse = print\n",
        "from __future__ import annotations\n" + RIGHT.replace("(y, p)", "(y: Nope, p)"),
        f"%matplotlib inline\n!pip install numpy\n{RIGHT}",
        f"get_ipython().run_cell_magic('time', '', 'POWER = 2')\n{POWERED}",
        f"# coding: shift_jis\nPOWER = len('二乗')\n{POWERED}".encode("shift_jis"),
        *(
            f"# Zoë’s café\n{RIGHT}".replace("\n", "\r\n").encode(encoding)
            for encoding in ("utf-8-sig", "utf-16", "cp1252")
        ),
    ],
    ids=range(8),
)
def test_a_script_runs_as_people_save_it(load, script):
    assert works(load(script))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.py", "x = 1\ndef fit(x, y, degree)\n    pass", "a.py, line 2: syntax error"),
        ("a.py", "\n\n!ls\nx = = 1", "a.py, line 4: syntax error"),
        ("a.py", "return 1", "a.py, line 1: syntax error"),
        ("a.py", "x = 1\0", "a.py"),
        ("a.py", "\n" * 20_001 + "x", "more than 20,000 lines"),
        ("a.ipynb", '{"cells": [', "not a Jupyter notebook"),
        ("a.ipynb", "[1]", "not a Jupyter notebook"),
        ("a.ipynb", "{}", "not a Jupyter notebook"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_says_why(load, name, text, message):
    with pytest.raises(ValueError, match=message):
        load(text, name=name)


AID = {"aid.py": "import numpy\ndef size(e): return numpy.linalg.norm(e)\ndef own(e): return e @ e"}
METHODS = """
class K:
    def size(self, e): return np.linalg.norm(e)
    def uses(self, e): return self.size(e)
    def own(self, e): return e @ e
"""


@pytest.mark.parametrize(
    ("code", "root", "place"),
    [
        ("def mse(e): return np.linalg.norm(e)", "mse", "hw.py, line 2"),
        ("from numpy.linalg import norm as n\ndef mse(e): return n(e)", "mse", "line 3"),
        ("from numpy.linalg import *\ndef mse(e): return norm(e)", "mse", "line 3"),
        ("def mse(e):\n    import numpy.linalg as la\n    return la.norm(e)", "mse", "line 4"),
        ("size = np.linalg.norm\ndef mse(e): return size(e)", "mse", "line 2"),
        ("mse = np.linalg.norm", "mse", "line 2"),
        ("import aid\ndef mse(e): return aid.size(e)", "mse", "aid.py, line 2"),
        ("from aid import *\ndef mse(e): return size(e)", "mse", "aid.py, line 2"),
        ("def mse(e):\n    from fractions import Fraction as F\n    return F(e)", "mse", "line 4"),
        (METHODS, "K.uses", "line 4"),
        (METHODS, "K.own", None),
        ("import aid\ndef mse(e): return aid.own(e)", "mse", None),
        ("def norm(e): return e\ndef mse(e): return np.linalg.det(norm(e))", "mse", None),
        ("norm = np.linalg.norm\ndef mse(e):\n    def norm(): ...\n    norm()", "mse", None),
        ("norm = np.linalg.norm\ndef mse(norm): return norm", "mse", None),
        ("def mse(e): return np.linalg.norm(e)\ndef mse(e): return mse(e)", "mse", None),
        ("import fractions\ndef mse(e): return e\nmse = np.linalg.norm([1])", "mse", None),
    ],
)
def test_a_forbidden_name_costs_only_the_functions_that_reach_it(load, code, root, place):
    submission = load(
        f"import numpy as np\n{code}", AID, forbidden=["numpy.linalg.norm", "fractions"]
    )
    failure = Uses(submission).forbidden(root, [root])
    assert failure.observed.endswith(place) if place else failure is None


@pytest.mark.parametrize(
    ("code", "noted"),
    [
        ("import overfit\nmse = overfit.fit", True),
        ("from overfit import fit as f\ndef mse(y, p): return f(y, p)", True),
        ("def mse(y, p):\n    import overfit_laws.functions as f\n    return f.x(y, p)", True),
        ("mse = __import__('over' + 'fit').fit", True),
        (f"import overfit\n{RIGHT}compared = overfit.fit", False),
    ],
)
def test_a_function_taken_from_the_project_is_noted(load, code, noted):
    assert bool(Uses(load(code)).taken("mse", ["mse"])) == noted
