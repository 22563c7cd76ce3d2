"""The engine that runs the laws, and all that a teacher's laws and courses import.

Four ideas carry it, and docs/laws.md shows each at work:

    function     declares something to be judged, by a right version of it
    law          makes a pytest function a claim about such functions
    mistake      records another thing that one might compute; so does `convention`
    Course       says which functions are set, and in which signatures

Each name loads on first use, since every pytest on the machine imports this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .catalogue import convention as convention
    from .catalogue import mistake as mistake
    from .catalogue import mistakes as mistakes
    from .course import Course as Course
    from .declaration import function as function
    from .laws import BOTH as BOTH
    from .laws import Cases as Cases
    from .laws import law as law

_HOMES = {
    "BOTH": "laws",
    "Cases": "laws",
    "Course": "course",
    "convention": "catalogue",
    "function": "declaration",
    "law": "laws",
    "mistake": "catalogue",
    "mistakes": "catalogue",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'overfit_laws' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
