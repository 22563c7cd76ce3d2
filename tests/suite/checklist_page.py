"""Write docs/checklist.md from the laws' docstrings: `python -m tests.suite.checklist_page`."""

import re
import textwrap
from pathlib import Path

from overfit_laws.chapters import chapter_name
from overfit_laws.laws import law_of
from overfit_laws.results import Lesson

from .laws import CHAPTERS

PAGE = Path(__file__).parents[2] / "docs" / "checklist.md"
INTRODUCTION = """\
<!-- Generated from the laws' docstrings by `python -m tests.suite.checklist_page`. -->

# The checklist

Every law of the suite, in teaching order: the claim, why it is true, and the mistakes it catches.
[Learning alone](learning.md) is a path through it with code to write, and
[Checking a file](checking.md) defines the functions that the laws judge. A demonstration judges no
function: it runs with `pytest` in a checkout, and earns no marks.

| Term | Meaning |
|---|---|
| n, p | the number of rows, and the number of coefficients: degree + 1 for a curve |
| σ² | the variance of the noise in y |
| residual, RSS, MSE | y minus its prediction; the sum of their squares; the mean of their squares |
| X | the design matrix: a row for each input, a column for each term of the polynomial |
| H | the hat matrix, which turns y into the fitted values Hy |
| leverage | a diagonal entry of H: the weight of a row's own y in its fitted value |
| gap | test MSE minus training MSE |"""


def chapters():
    """Each law file's module and laws, in teaching order."""
    for module in CHAPTERS:
        yield module, [law for name, law in vars(module).items() if name.startswith("test_")]


def page():
    contents = ["| Chapter | `--chapters` | Laws |", "|---|---|---|"]
    blocks = []
    for module, laws in chapters():
        chapter = Lesson.of(module)
        title = chapter.claim.rstrip(".")
        anchor = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
        name = chapter_name(Path(module.__file__))
        contents.append(f"| [{title}](#{anchor}) | `{name}` | {len(laws)} |")
        blocks += [f"## {title}", *map(_paragraph, chapter.why)]
        blocks += [block for law in laws for block in _law(law)]
    return "\n\n".join([INTRODUCTION, "\n".join(contents), *blocks]) + "\n"


def _law(law):
    lesson = Lesson.of(law)
    yield f"### {lesson.claim}"
    yield from map(_paragraph, lesson.why)
    if lesson.catches:
        yield _paragraph(f"**Catches:** {lesson.catches}")
    role = "is a demonstration"
    if judging := law_of(law):
        names = ", ".join(f"`{name}`" for name in judging.functions)
        role = f"judges {names} in {' and '.join(judging.tiers)}"
    yield _paragraph(f"`{law.__name__.removeprefix('test_')}` {role}.")


def _paragraph(text):
    """Wrapped, with no line starting on a sign or a number that Markdown would take for a list."""
    glued = re.sub(r" (?=([-+*>]|\d+[.)]) )", "\0", text)
    lines = textwrap.fill(glued, 100, break_long_words=False, break_on_hyphens=False)
    return lines.replace("\0", " ")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
