"""`overfit.check`, called from a notebook and from a module."""

import runpy

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import overfit


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    yield InteractiveShell.instance()
    InteractiveShell.instance().cleanup()
    InteractiveShell.clear_instance()


def test_a_notebook_gets_html_in_which_the_learners_text_stays_text(shell):
    shell.run_cell("KEY = '<b>'\ndef square(e):\n    return {}[KEY]")
    shell.run_cell("def mse(y, p): return square(y - p).mean()")
    with capture_output() as shown:
        ran = shell.run_cell(
            "import overfit\nfound = overfit.check(functions='mse', numerics=False)"
        )
    assert ran.success
    (page,) = (output.data["text/html"] for output in shown.outputs)
    assert "<b>" not in page
    assert "KeyError: &#x27;&lt;b&gt;&#x27;" in page
    assert "line 3: return {}[KEY]" in page
    assert not shell.user_ns["found"].passed


def test_a_module_gets_text_and_its_course(tmp_path, capsys):
    text = "import overfit\ndef mae(y, p): return abs(y - p).mean()\n"
    (tmp_path / "mine.py").write_text(text + "found = overfit.check(course='linear')")
    assert runpy.run_path(str(tmp_path / "mine.py"))["found"].passed
    assert "mae   passed" in capsys.readouterr().out


def test_with_no_function_yet_it_says_which_to_write():
    with pytest.raises(ValueError, match=r"none of cost, gradient.* is defined yet"):
        overfit.check(course="descent")


@pytest.mark.slow
def test_a_limit_is_set_and_named_as_an_argument(tmp_path, capsys):
    text = "import overfit\ndef mse(y, p):\n    while True: pass\n"
    (tmp_path / "mine.py").write_text(text + "overfit.check(time_limit=0.2)")
    runpy.run_path(str(tmp_path / "mine.py"))
    shown = " ".join(capsys.readouterr().out.split())
    assert "0.2 s" in shown
    assert "raise time_limit" in shown
    with pytest.raises(ValueError, match="number of gigabytes"):
        overfit.check(memory_limit=0)
