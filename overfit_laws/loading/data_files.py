"""Copying the data that a checked file reads, so that it can find them and spoil nothing.

Paths are joined and formatted in too many ways to follow. So whatever the code has a word for is
copied: a file by its name or its extension, and a folder whole.
"""

import ast
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from .source import Cell, read_cells

MAX_BYTES = 100_000_000  # for each file that is named in full, and for all the others together
MAX_FILES = 2000
LEVELS = 2  # folders above its own that a file can reach by ".."
_CODE = (".py", ".ipynb")


def copy_mentioned(cells: list[Cell], folder: Path, work: Path) -> Path:
    """Copy from `folder` to its counterpart within `work`, which is returned."""
    homes = [folder, *folder.parents][: LEVELS + 1]
    here = work / "files" / folder.relative_to(homes[-1])
    here.mkdir(parents=True, exist_ok=True)
    strings, modules = _mentions(cells, folder)
    words = {
        word for text in strings for word in re.split(r"[/\\]", text) + re.split(r"[/\\\s]", text)
    }
    for text in strings:
        if not Path(text).anchor and ".." not in Path(text).parts:
            _copy(folder / text, here / text, MAX_BYTES)
    room = MAX_BYTES
    for home, copy in zip(
        homes if ".." in words else homes[:1], [here, *here.parents], strict=False
    ):
        # The modules in its own folder are imported from there.
        names = words if home == folder else words | modules | {f"{m}.py" for m in modules}
        for path in islice(_mentioned(home, names, work), MAX_FILES):
            room -= _copy(path, copy / path.relative_to(home), room)
    return here


def _mentions(cells: list[Cell], folder: Path) -> tuple[set[str], set[str]]:
    """The short strings and the imports of the code, and of the files that it imports or runs."""
    strings, modules, seen = set[str](), set[str](), set[str]()
    trees = [cell.tree for cell in cells]
    for node in (node for tree in trees for node in ast.walk(tree)):
        files = []
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < 256:
            strings.add(node.value)
            files = [word for word in node.value.split() if word.endswith(_CODE)]
        elif isinstance(node, ast.alias | ast.ImportFrom):
            name = (node.name if isinstance(node, ast.alias) else node.module) or ""
            modules.add(name.partition(".")[0])
            files = [f"{name.replace('.', '/')}.py"]
        for file in set(files) - seen:
            seen.add(file)
            with suppress(OSError, ValueError):
                trees += [cell.tree for cell in read_cells(folder / file)]
    return strings, modules


def _mentioned(folder: Path, words: set[str], work: Path) -> Iterator[Path]:
    """The files named, then those in the folders named, then those of a kind named."""
    with suppress(OSError):
        entries = sorted(folder.iterdir())
        paths = [path for path in entries if path.name in words]
        for path in islice(paths, MAX_FILES):
            if not path.is_dir():
                yield path
            elif not work.is_relative_to(path):
                with suppress(OSError):
                    paths += sorted(path.iterdir())
        kinds = {word.rpartition(".")[2] for word in words if "." in word} - {"py", "ipynb", ""}
        yield from (path for path in entries if path.suffix[1:] in kinds)


def _copy(path: Path, copy: Path, room: int) -> int:
    """Copy a file if there is room, and return its size. Most strings name none."""
    with suppress(OSError, ValueError):
        if path.is_file() and not copy.exists() and (size := path.stat().st_size) < room:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
            return size
    return 0
