"""Write docs/conformance.md: `python -m tests.conformance.page`, or `tox -e conformance`."""

import textwrap
import warnings
from importlib import import_module
from pathlib import Path

from overfit_laws import evidence
from overfit_laws.judging.example import example
from overfit_laws.laws import Effort, breaks
from overfit_laws.results import TIERS
from overfit_laws.subject import Subject

from ..suite.laws import LAWS, laws_of
from .libraries import ENTRIES

PAGE = Path(__file__).parents[2] / "docs" / "conformance.md"
MODULES = {"scikit-learn": "sklearn", "XGBoost": "xgboost", "LightGBM": "lightgbm"}
EFFORT = Effort(examples=25, shrink=True)
INTRODUCTION = """\
<!-- Written by `tox -e conformance`. -->

# Conformance

Which laws public libraries obey, through the functions that they have, with their default settings.
`tests/conformance/libraries.py` has the calls. Each law is tried on its anchors and on 25 drawn
examples. A broken law counts against a library only if the declared right version passes the same
example. The [numerics tier](checking.md#the-two-tiers) asks for more than these libraries promise.

Versions: {versions}.

| Library | Through | Function | Mathematics | Numerics |
|---|---|---|---|---|"""


def broken_laws(entry, tier):
    """The smallest counterexample to each law that the entry breaks."""
    subject = Subject.of(entry.function, entry.version, tier)
    for name in laws_of(entry.function, tier):
        with evidence.unbudgeted():
            if found := LAWS[name].search(subject, EFFORT):
                assert not breaks(subject.with_version(subject.right), found.example), name
                yield name, found.failure, example(subject, found)


def section(entry, broken):
    yield f"## {entry.library}: {entry.through}, as `{entry.function}`"
    assert entry.fault, f"find out why {entry.through} breaks a law"
    yield textwrap.fill(entry.fault, 100)
    for tier, (name, failure, code) in broken:
        yield f"<details><summary><code>{name}</code> ({tier})</summary>"
        said = (
            f"Checked: {failure.what}. Expected: {failure.expected}. Observed: {failure.observed}."
        )
        yield textwrap.fill(said, 100)
        yield f"```text\n{code.removeprefix('import numpy as np').strip()}\n```\n\n</details>"


def page():
    libraries = dict.fromkeys(entry.library for entry in ENTRIES)
    versions = (f"{n} {import_module(MODULES.get(n, n)).__version__}" for n in libraries)
    rows, sections = [INTRODUCTION.format(versions=", ".join(versions))], []
    for entry in ENTRIES:
        broken = [(tier, each) for tier in TIERS for each in broken_laws(entry, tier)]
        cells = [entry.library, f"`{entry.through}`", f"`{entry.function}`"]
        for tier in TIERS:
            total, lost = len(laws_of(entry.function, tier)), sum(t == tier for t, _ in broken)
            cells.append(f"**{total - lost} of {total}**" if lost else f"all {total}" * bool(total))
        rows.append(f"| {' | '.join(cells)} |")
        sections += section(entry, broken) if broken else []
    return "\n\n".join(["\n".join(rows), *sections]) + "\n"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
