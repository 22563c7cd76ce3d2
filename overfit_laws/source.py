"""Reading a script or a notebook into top-level statements that can be run one at a time."""

import __future__

import ast
import json
import re
import textwrap
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import cast

from overfit.common.text import read_text

MAX_BYTES = 200_000_000  # a notebook carries its pictures
MAX_LINES = 20_000

# IPython's own syntax: %magic, !shell, name = !shell, ?help, help?, and a bare `pip install`.
_MAGIC = re.compile(
    r"([\w, ]+=\s*)?[%!]|\?|[\w.*]+\?+\s*$|(pip3?|conda|cd|ls|matplotlib)\s+[^=(\s]"
)
_CELL_MAGIC = re.compile(r"(?:\s*#.*\n)*\s*%%(\w+)")
_PYTHON_CELLS = ("time", "timeit", "capture", "prun", "writefile", "file")


@dataclass(frozen=True)
class Cell:
    """A whole script, or one code cell of a notebook."""

    label: str
    text: str
    tree: ast.Module


def read_cells(path: Path) -> list[Cell]:
    """The file's code, without IPython's additions. A syntax error is a ValueError."""
    if not path.is_file():
        raise ValueError(f"{path}: there is no such file")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than {MAX_BYTES // 10**6} MB")
    text = read_text(path)
    notebook = path.suffix.lower() == ".ipynb" or re.match(r'\s*\{\s*"(cells|metadata)"', text)
    texts = _code_cells(path, text) if notebook else {path.name: text}
    if sum(text.count("\n") for text in texts.values()) > MAX_LINES:
        raise ValueError(f"{path} has more than {MAX_LINES:,} lines of code")
    return [_parse(label, text) for label, text in texts.items()]


def compiled(cell: Cell, statements: list[ast.stmt]) -> CodeType:
    """Some of a cell's statements as code, compiled as they would be in the whole cell."""
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    if any(getattr(node, "module", "") == "__future__" for node in cell.tree.body[:3]):
        flags |= __future__.annotations.compiler_flag
    module = ast.Module(statements, [])
    return cast(CodeType, compile(module, cell.label, "exec", flags, dont_inherit=True))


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


def _code_cells(path: Path, text: str) -> dict[str, str]:
    try:
        texts = {
            f"{path.name}, cell {number}": textwrap.dedent("".join(cell["source"]))
            for number, cell in enumerate(json.loads(text)["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ValueError(f"{path} is not a Jupyter notebook; save it again as .ipynb") from error
    return {label: text for label, text in texts.items() if _is_python(text)}


def _is_python(text: str) -> bool:
    magic = _CELL_MAGIC.match(text)
    return not magic or magic[1] in _PYTHON_CELLS


def _parse(label: str, text: str) -> Cell:
    """Only a line that Python rejects is taken for a magic, so `% 2` can begin a continued line."""
    lines = re.split(r"\r\n?|\n", text)
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                cell = Cell(label, "\n".join(lines), ast.parse("\n".join(lines), label))
                compiled(cell, cell.tree.body)  # `return` outside a function shows only here
                return cell
        except SyntaxError as error:
            row = min(error.lineno or 1, len(lines)) - 1
            line = lines[row].strip()
            if not _MAGIC.match(line):
                place = f"{label}, line {row + 1}"
                raise ValueError(f"{place}: syntax error: {error.msg}\n    {line[:200]}") from error
            _remove_magic(lines, row)
        except (ValueError, RecursionError, MemoryError) as error:
            raise ValueError(f"{label} cannot be read as Python: {error}") from error


def _remove_magic(lines: list[str], row: int) -> None:
    line = lines[row]
    indent = line[: len(line) - len(line.lstrip())]
    timed = re.match(r"\s*%time\s+(\w.*)", line)
    lines[row] = indent + (timed[1] if timed else "pass")
    while not timed and line.endswith("\\") and row + 1 < len(lines):
        row += 1
        line, lines[row] = lines[row], ""
