"""Where our laws are, and their teaching order. Each file is a chapter, and gives its `ORDER`."""

import math
import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# The laws live once, under tests/, and a wheel puts them inside this package.
_ROOT = _PACKAGE if (_PACKAGE / "properties").is_dir() else _PACKAGE.parent / "tests"
FOLDERS = (_ROOT / "properties", _ROOT / "statistics")


def is_chapter(path: Path) -> bool:
    """Whether a file is one of our chapters, installed or in a checkout."""
    root = path.resolve().parent.parent
    in_checkout = (root.parent / _PACKAGE.name / "chapters.py").is_file()
    return path.parent.name in {folder.name for folder in FOLDERS} and (
        root == _ROOT or in_checkout
    )


def chapter_name(path: Path) -> str:
    """What `--chapters` calls it."""
    return path.stem.removeprefix("test_").lower().replace("-", "_")


def quoted_names(path: Path) -> set[str]:
    """Among these are the functions that a chapter judges, found without importing it."""
    return set(re.findall(r'"(\w+)"', path.read_text("utf-8")))


def order(module: object) -> float:
    """A file that gives no place comes last."""
    return getattr(module, "ORDER", math.inf)
