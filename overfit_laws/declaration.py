"""Declaring a function for laws to judge."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from .kinds import Kind

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Function:
    """What a function takes and returns. `function` explains the fields."""

    name: str
    parameters: tuple[str, ...]
    options: Mapping[str, Any]
    returns: str
    right: Callable[..., Any]
    kind: Kind
    sample: Callable[..., tuple[Any, ...]] | None
    tolerance: float
    summary: Callable[..., Any] | None
    traits: Callable[..., Any] | None
    library: Callable[..., Any] | None


_DECLARED: dict[str, Function] = {}


def function(
    kind: Kind,
    *,
    sample: Callable[..., tuple[Any, ...]] | None = None,
    tolerance: float = 1e-6,
    summary: Callable[..., Any] | None = None,
    traits: Callable[..., Any] | None = None,
    library: Callable[..., Any] | None = None,
) -> Callable[[F], F]:
    """Declare a function by a right version of it, which is handed back unchanged.

    Its docstring says what it returns, and goes into starter files. Its keyword-only parameters
    are the options that a convention can set; a learner's version has only the others.

    The rest serves to tell whether two versions compute the same thing. `sample(rng)` gives
    ordinary arguments, on which the results must agree to the relative `tolerance`. Where right
    results can differ, `summary(result, *arguments)` gives the numbers that cannot. Where they are
    random, `traits(version, rng)` calls a version as often as it likes and describes it by a value
    that does not depend on luck, or yields costly ones in turn, to be compared until one differs.
    `library` is the version that plain `pytest` judges.
    """

    def declare(right: F) -> F:
        found = inspect.signature(right).parameters.values()
        _DECLARED[right.__name__] = Function(
            right.__name__,
            tuple(p.name for p in found if p.kind is not p.KEYWORD_ONLY),
            {p.name: p.default for p in found if p.kind is p.KEYWORD_ONLY},
            " ".join((right.__doc__ or "").split()),
            right,
            kind,
            sample,
            tolerance,
            summary,
            traits,
            library,
        )
        return right

    return declare


def declared() -> Mapping[str, Function]:
    """Every function by name: ours, and those of the courses and law files imported so far."""
    import_folder("functions")
    return _DECLARED


@cache
def import_folder(name: str) -> None:
    """Import every module in one of this package's folders, for what each declares."""
    package = import_module(f"{__package__}.{name}")
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")
