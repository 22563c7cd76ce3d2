"""Running exact laws in this process, on any function."""

import importlib
from pathlib import Path

import numpy as np

from .. import properties
from ..support.subject import Subject


def collect(package):
    """Each law of a package that judges a function, by name, with its (function, tier) pairs."""
    laws = {}
    for path in sorted(Path(package.__file__).parent.glob("test_*.py")):
        module = importlib.import_module(f"{package.__name__}.{path.stem}")
        for name, law in vars(module).items():
            for mark in getattr(law, "pytestmark", []) if name.startswith("test_") else []:
                if mark.name == "parametrize" and mark.args[0] == "subject":
                    cases = [case.values[0] for case in mark.args[1]]
                    laws[name.removeprefix("test_")] = law, cases
    return laws


LAWS = collect(properties)


def laws_of(name, tier):
    """The names of the laws that judge one function in one tier."""
    return [law for law, (_, cases) in LAWS.items() if (name, tier) in cases]


def try_anchors(law, name, tier, function):
    """Run the part of a law that is the same under every seed."""
    test, subject = LAWS[law][0], Subject(name, tier, function)
    if hasattr(test, "on_anchors"):
        test.on_anchors(subject)
    else:
        test(subject, np.random.default_rng(0))


def try_law(law, name, tier, function, rng):
    """Run a whole law, random problems included."""
    LAWS[law][0](Subject(name, tier, function, patience=0), rng)
