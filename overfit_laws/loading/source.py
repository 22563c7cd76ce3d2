"""Reading a script or a notebook into top-level statements that can be run one at a time.

IPython turns its own syntax into calls of `get_ipython()`, which `shell` answers. It is imported
only for code that is not plain Python.
"""

import __future__

import ast
import json
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.util import decode_source
from pathlib import Path
from types import CodeType
from typing import cast

MAX_BYTES = 200_000_000  # a notebook carries its pictures
MAX_LINES = 20_000

TIMED = ("time", "timeit", "capture", "prun")  # cell magics that run their cell as Python
WRITTEN = ("writefile", "file")
# The magics that people write without a %.
_AUTOMAGIC = re.compile(r"\s*(?=(pip3?|conda|cd|ls|mkdir|env|run|matplotlib|pylab)\s+[^=(\s])")
_UNREADABLE = (SyntaxError, ValueError, RuntimeError, MemoryError)


@dataclass(frozen=True)
class Cell:
    """A whole script, or one code cell of a notebook."""

    label: str
    text: str
    tree: ast.Module = field(default_factory=lambda: ast.Module([], []))
    error: str = ""  # why a notebook's cell is left out
    written: str = ""  # the file that %%writefile saves this code in
    flags: int = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


def read_cells(path: Path) -> list[Cell]:
    """The file's code. A syntax error spoils one cell, or for a script is a ValueError."""
    if not path.is_file():
        raise ValueError(f"{path}: there is no such file")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than {MAX_BYTES // 10**6} MB")
    text = _decoded(path)
    notebook = path.suffix.lower() == ".ipynb" or re.match(r'\s*\{\s*"(cells|metadata)"', text)
    texts = _code_cells(path, text) if notebook else {path.name: text}
    if sum(text.count("\n") for text in texts.values()) > MAX_LINES:
        raise ValueError(f"{path} has more than {MAX_LINES:,} lines of code")
    cells = [cell for label, text in texts.items() for cell in _cells(label, text)]
    if not notebook and cells[-1].error:
        raise ValueError(cells[-1].error)
    nodes = (node for cell in cells for node in cell.tree.body if isinstance(node, ast.ImportFrom))
    if any(node.module == "__future__" for node in nodes):
        lazy = __future__.annotations.compiler_flag
        return [replace(cell, flags=cell.flags | lazy) for cell in cells]
    return cells


def compiled(cell: Cell, statements: list[ast.stmt]) -> CodeType:
    """Some of a cell's statements as code, compiled as they would be in the whole cell."""
    module = ast.Module(statements, [])
    return cast(CodeType, compile(module, cell.label, "exec", cell.flags, dont_inherit=True))


def defines(statement: ast.stmt, wanted: Collection[str]) -> bool:
    """Whether a statement looks like something the functions need, and not like a trial of them."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
        return True
    if isinstance(statement, ast.Assign):
        names = [target.id for target in statement.targets if isinstance(target, ast.Name)]
        if isinstance(statement.value, ast.Lambda) or any(
            n in wanted or n.isupper() for n in names
        ):
            return True
    return not any(isinstance(node, ast.Call | ast.While) for node in ast.walk(statement))


def magic(statement: ast.stmt) -> list[str]:
    """The name, the line and any cell of the magic that a statement is."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(_, "run_line_magic" | "run_cell_magic"), given)):
            return [str(each.value) for each in given if isinstance(each, ast.Constant)]
    return []


def translated(text: str) -> str:
    """IPython's syntax as Python."""
    from IPython.core.inputtransformer2 import TransformerManager

    return str(TransformerManager().transform_cell(text))  # type: ignore[no-untyped-call]


def _decoded(path: Path) -> str:
    """The text as Python would decode it or, failing that, as Windows would have saved it."""
    with suppress(SyntaxError, UnicodeError):
        return decode_source(path.read_bytes())
    from overfit.common.text import read_text

    return read_text(path)


def _code_cells(path: Path, text: str) -> dict[str, str]:
    try:
        book = json.loads(text)
        if "cells" not in book:
            import nbformat

            book = nbformat.reads(text, as_version=4)
        return {
            f"{path.name}, cell {number}": re.sub(r"\r\n?", "\n", "".join(cell["source"]))
            for number, cell in enumerate(book["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except Exception as error:  # nbformat has errors of many kinds
        raise ValueError(f"{path} is not a Jupyter notebook; save it again as .ipynb") from error


def _cells(label: str, text: str) -> Iterator[Cell]:
    """A cell or, under a cell magic, the Python in it, whose lines keep their numbers."""
    cell = _parsed(label, text)
    match magic(cell.tree.body[0]) if len(cell.tree.body) == 1 else []:
        case [name, _, body] if name in TIMED:
            yield from _cells(label, "\n" * cell.tree.body[0].lineno + body)
        case [name, line, body] if name in WRITTEN:
            yield cell
            code = _parsed(label, "\n" * cell.tree.body[0].lineno + body)
            if not code.error or line.rstrip("'\" ").endswith(".py"):
                yield replace(code, written=line.split()[-1] if line.split() else label)
        case _:
            yield cell


def _parsed(label: str, text: str) -> Cell:
    with suppress(*_UNREADABLE):
        return _python(label, text)
    lines = text.split("\n")
    # IPython would drop blank lines at the top, and miss a cell magic under Colab's #@title.
    top = next((row for row, line in enumerate(lines) if line.strip()[:1] not in ("", "#")), 0)
    while True:
        try:
            return _python(label, "\n" * top + translated("\n".join(lines[top:])))
        except SyntaxError as error:
            row = min(error.lineno or 1, len(lines)) - 1
            if not (indent := _AUTOMAGIC.match(lines[row])):
                line = lines[row].strip()[:200]
                cause = f"{label}, line {row + 1}: syntax error: {error.msg}\n    {line}"
                return Cell(label, text, error=cause)
            lines[row] = f"{indent[0]}%{lines[row].lstrip()}"
        except _UNREADABLE as error:
            return Cell(label, text, error=f"{label} cannot be read as Python: {error}")


def _python(label: str, text: str) -> Cell:
    with warnings.catch_warnings(action="ignore"):
        cell = Cell(label, text, ast.parse(text, label))
        for statement in cell.tree.body:
            compiled(cell, [statement])  # `return` outside a function shows only here
    return cell
