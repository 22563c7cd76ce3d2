"""Telling imports, definitions and constants from the statements that put them to use.

A public course's notebook loads data, draws, and may log in to a remote grader. None of that is
needed to judge its functions, so under such a course none of it is run.
"""

import ast
import dis

# What a constant may be made with. These compute or read, and reach nothing of the learner's.
_MODULES = ("np", "numpy", "math", "functools", "os.path", "sys.path", "pathlib", "pickle")
_BUILTINS = "abs dict float frozenset int len list max min pow range round set str sum tuple"
_HARMLESS = {*_BUILTINS.split(), "Path", "partial", "os.getcwd"}


def is_definition(statement: ast.stmt) -> bool:
    """Whether a statement may run. A block may if all that it holds may."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return True
    if isinstance(statement, ast.While | ast.For | ast.Delete | ast.Raise):
        return False
    return all(map(_may_run, ast.iter_child_nodes(statement)))


def _may_run(node: ast.AST) -> bool:
    if isinstance(node, ast.stmt):
        return is_definition(node)
    if isinstance(node, ast.Lambda):
        return True
    if isinstance(node, ast.Call):
        called = ast.unparse(node.func)
        if not (called in _HARMLESS or called.startswith(tuple(f"{m}." for m in _MODULES))):
            return False
    return all(map(_may_run, ast.iter_child_nodes(node)))


def is_worth_a_note(statement: ast.stmt) -> bool:
    """A constant often fails for want of the data that were not loaded, which is no news."""
    return isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)


def is_empty(function: object) -> bool:
    """Whether a function's body is only a docstring, `pass` or `return None`."""
    code = getattr(function, "__code__", None)
    return code is not None and all(
        each.opname in ("RESUME", "NOP", "RETURN_VALUE")
        or (each.opname.endswith("_CONST") and each.argval is None)
        for each in dis.get_instructions(code)
    )
