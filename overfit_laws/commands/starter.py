"""`overfit starter`: write a learner's file to fill in."""

import argparse
import inspect
import re
import sys
import textwrap
from pathlib import Path

from overfit.common.output import check_target

from ..course import DEFAULT, Course, load
from ..declaration import Function, declared
from ..options import chosen

INSTRUCTIONS = """\
Fill in one function at a time, then run `{command}` on this file.
A function that still raises NotImplementedError reads "not attempted". Arguments are positional,
and nothing may modify them."""


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, metavar="FILE", help="a new .py or .ipynb file")
    add("--course", metavar="NAME", help=f"a course's name, or its file (default: {DEFAULT})")
    add("--functions", action="append", default=[], metavar="A,B", help="write only these")


def run(args: argparse.Namespace) -> int:
    course = load(args.course)
    named = chosen(args.functions, declared(), "--functions")
    names = [
        name for name in dict.fromkeys([*course.functions, *named]) if name in (named or [name])
    ]
    if not names:
        raise ValueError(f"{args.course} has signatures of its own; start from its own template")
    options = [f"--course {args.course}"] * bool(args.course)
    options += [f"--functions {','.join(names)}"] * bool(named)
    cells = [_header(course, options), *(_stub(declared()[name], course) for name in names)]
    if args.path.suffix.lower() == ".ipynb":
        functions = f", functions={names!r}" * bool(named)
        call = f"import overfit\n\noverfit.check(course={args.course or DEFAULT!r}{functions})"
        text = _notebook([*cells, call])
    else:
        text = "\n\n\n".join(cells)
    check_target(args.path)
    try:
        with args.path.open("x", encoding="utf-8") as file:
            file.write(text + "\n")
    except FileExistsError:
        raise ValueError(f"{args.path} already exists; choose another name") from None
    command = " ".join(["overfit check", str(args.path), *options])
    print(f"Wrote {args.path}. Fill in a function, then run: {command}")
    mapped = dict.fromkeys(task.name for task in course.tasks if task.name not in names)
    if mapped and not named:
        print(f"Add {', '.join(mapped)} yourself: a course file does not give their signatures.")
    return 0


def _header(course: Course, options: list[str]) -> str:
    """The course file's docstring says what its functions share."""
    about = inspect.getdoc(sys.modules[course.module]) or "Homework."
    command = " ".join(["overfit check", *options])
    text = f"{about}\n\n{INSTRUCTIONS.format(command=command)}".replace("\\", "\\\\")
    return f'"""{text}\n"""\n\nimport numpy as np'


def _stub(function: Function, course: Course) -> str:
    readings = [r for task in course.tasks if task.function is function for r in task.readings]
    ways = [
        "; ".join(each.sentence.format(function=function.name) for each in reading.conventions)
        for reading in readings
    ]
    own = f" In this course: {', or '.join(ways)}." if any(ways) else ""
    shapes_whole = re.sub(r"\(\w+, [^()]*\)", lambda m: m[0].replace(" ", "\0"), function.returns)
    text = textwrap.fill(f'"""{shapes_whole}{own}"""', 88, subsequent_indent="    ")
    text = text.replace("\0", " ")
    signature = f"{function.name}({', '.join(function.parameters)})"
    return f"def {signature}:\n    {text}\n    raise NotImplementedError"


def _notebook(cells: list[str]) -> str:
    import nbformat.v4

    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    code = [nbformat.v4.new_code_cell(cell) for cell in cells]
    return str(
        nbformat.v4.writes(nbformat.v4.new_notebook(cells=code, metadata={"kernelspec": kernel}))
    )
