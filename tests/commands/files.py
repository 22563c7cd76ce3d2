"""Learners' files, and reading what is written about them."""

import csv
import json
import re
import textwrap
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
RIGHT = "import numpy as np\ndef mse(y, p): return np.mean((y - np.asarray(p, float)) ** 2)\n"
WRONG = RIGHT.replace("np.mean", "np.sum")
FOLDS = "import numpy as np\ndef folds(n, k, rng): return np.array_split(rng.permutation(n), k)\n"
LAW = "mse_is_the_mean_of_the_squared_errors"
MATHEMATICS = ("-m", "not numerics")
RESULTS = ("--results", "results.json")


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(textwrap.dedent(text), "utf-8")


def notebook(*cells):
    """Its first cell is text, so code starts at cell 2."""
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "It's prose."}, *code]})


def results():
    return json.loads(Path("results.json").read_text("utf-8"))


def graded():
    """The tests of results.json, by name. The mathematics tier goes by the function's alone."""
    return {test["name"].removesuffix(" (mathematics)"): test for test in results()["tests"]}


def rows(name="marks.csv"):
    lines = Path(name).read_text("utf-8-sig").splitlines()
    return {row["file"]: row for row in csv.DictReader(lines)}


def example_in(output):
    return re.search(r"below your functions:\n\n((?:.+\n?)+)", output)[1]
