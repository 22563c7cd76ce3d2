"""`overfit starter`: write a learner's file to fill in."""

import argparse
import json
import textwrap
from pathlib import Path

from overfit.common.output import check_target

from . import course
from .declaration import Function, declared
from .options import chosen

HEADER = '''"""Least squares, validation and the choice of degree, from scratch.

Fill in one function at a time, then run `overfit check` on this file. A function that still
raises NotImplementedError reads "not attempted".

A predictor is a function, or an object with .predict, that maps m >= 1 inputs shaped like the
training inputs to an array of shape (m,). Arguments are positional, and nothing may modify them.
Inputs can be unsorted or repeated, but always determine the fit.
"""

import numpy as np'''


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="FILE", help="a new .py or .ipynb file")
    parser.add_argument("--course", metavar="NAME", help="the course (default: polynomials)")
    parser.add_argument(
        "--functions", action="append", default=[], metavar="A,B", help="write only these functions"
    )


def run(args: argparse.Namespace) -> int:
    own = course.load(args.course).functions
    names = chosen(args.functions, declared(), "--functions") or own
    order = dict.fromkeys([*own, *names])
    cells = [HEADER, *(_stub(declared()[name]) for name in order if name in names)]
    notebook = args.path.suffix.lower() == ".ipynb"
    check_target(args.path)
    try:
        with args.path.open("x", encoding="utf-8") as file:
            file.write((_notebook(cells) if notebook else "\n\n\n".join(cells)) + "\n")
    except FileExistsError:
        raise ValueError(f"{args.path} already exists; choose another name") from None
    print(f"Wrote {args.path}. Fill in a function, then run: overfit check {args.path}")
    return 0


def _stub(function: Function) -> str:
    name = function.name
    text = textwrap.fill(f'"""{function.returns}"""', 88, subsequent_indent="    ")
    return (
        f"def {name}({', '.join(function.parameters)}):\n    {text}\n    raise NotImplementedError"
    )


def _notebook(cells: list[str]) -> str:
    blank: dict[str, object] = {"cell_type": "code", "execution_count": None}
    blank |= {"metadata": {}, "outputs": []}
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": [blank | {"source": cell.splitlines(keepends=True)} for cell in cells],
        "metadata": {"kernelspec": kernel},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    return json.dumps(notebook, indent=1)
