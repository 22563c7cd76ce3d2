"""Imports point one way, downward, and no use imports another."""

import ast
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "overfit"
LAYERS = [
    {"core"},
    {"selection"},
    {"diagnosis", "epochs", "estimator", "experiments", "flatfield"},
]
LIBRARIES = {"numpy", "scipy"}


def imports(node, package):
    """Every module that is imported at run time, outside a `plot` method."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        yield from (f"{module}.{alias.name}" for alias in node.names)
    elif getattr(node, "name", "") != "plot" and not (
        isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    ):
        for child in ast.iter_child_nodes(node):
            yield from imports(child, package)


@pytest.mark.parametrize(
    ("level", "part"),
    [(level, part) for level, parts in enumerate(LAYERS) for part in sorted(parts)],
)
def test_a_part_imports_only_what_lies_below_it(level, part):
    paths = [*SOURCE.glob(f"{part}.py"), *SOURCE.glob(f"{part}/*.py")]
    names = {
        tuple(name.split(".")[:2])
        for path in paths
        for name in imports(
            ast.parse(path.read_text("utf-8")), ".".join(path.relative_to(SOURCE.parent).parts[:-1])
        )
    }
    assert paths
    assert {name[1] for name in names if name[0] == "overfit"} <= {part}.union(*LAYERS[:level])
    outside = {name[0] for name in names} - sys.stdlib_module_names - {"overfit"}
    assert outside <= LIBRARIES | ({"sklearn", "joblib", "threadpoolctl"} if level == 2 else set())
