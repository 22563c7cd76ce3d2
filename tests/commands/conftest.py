"""Each test of a command works in an empty folder."""

from pathlib import Path

import pytest

from overfit.cli import main


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(capsys):
    """`overfit check` on some text, or on a path: its exit code and all that it prints."""

    def check(what, *options):
        if isinstance(what, str):
            Path("learner.py").write_text(what, "utf-8")
        code = main(["check", "learner.py" if isinstance(what, str) else str(what), *options])
        return code, "".join(capsys.readouterr())

    return check
