"""Imports point one way, no tool imports another, and no modules import each other in a circle."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("overfit", "overfit_laws")
    for path in (ROOT / package).rglob("*.py")
}
TOOLS = [f"overfit.tools.{path.parent.name}" for path in ROOT.glob("overfit/tools/*/__init__.py")]
# What each part may import, beside itself. `cli` reaches the commands by name, when one is run.
BELOW = {
    "overfit.common": set(),
    "overfit.polynomial": {"overfit.common"},
    "overfit.tables": {"overfit.common", "overfit.polynomial"},
    **{tool: {"overfit.common", "overfit.polynomial", "overfit.tables"} for tool in TOOLS},
    "overfit_laws": {"overfit.common", "overfit.polynomial"},
    "overfit.cli": {"overfit.common"},
    "overfit.__main__": {"overfit.cli"},
}


def names_imported(node, package):
    """Every name that is imported at run time, inside functions too."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        module = resolve_name("." * node.level + (node.module or ""), package)
        yield from (f"{module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from names_imported(child, package)


def imports(module):
    """The project's modules that a module imports."""
    path = MODULES[module]
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    names = names_imported(ast.parse(path.read_text("utf-8")), package)
    return {name if name in MODULES else name.rpartition(".")[0] for name in names} & set(MODULES)


def part_of(module):
    return next((part for part in BELOW if f"{module}.".startswith(f"{part}.")), module)


def test_every_folder_has_its_layer():
    assert {part_of(module) for module in MODULES} - set(BELOW) == {"overfit", "overfit.tools"}


@pytest.mark.parametrize("part", sorted(BELOW))
def test_a_part_imports_only_what_lies_below_it(part):
    used = {part_of(name) for m in MODULES if part_of(m) == part for name in imports(m)}
    assert used <= {part, *BELOW[part]}


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: imports(module) - {module} for module in MODULES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == set(MODULES)
