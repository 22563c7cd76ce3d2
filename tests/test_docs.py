"""The examples in the README and the docs run, page by page, in an empty folder.

A python block is executed, or written to NAME if it starts with `# file: NAME`. In an sh block,
each line that starts with `overfit` is run.
"""

import re
import shlex
import textwrap
from pathlib import Path

import pytest

from overfit.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^ *```(python|sh)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, indented in BLOCK.findall(page.read_text("utf-8")):
        code = textwrap.dedent(indented)
        if language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("overfit "):
                    words = shlex.split(line, comments=True)[1:]
                    assert main(words) in ((0, 1) if words[0] == "check" else (0,)), line
        elif named := re.match(r"# file: (\S+)", code):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(code, "utf-8")
        else:
            exec(compile(code, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#\s]+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
