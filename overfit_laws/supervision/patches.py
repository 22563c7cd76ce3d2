"""Keeping a learner's changes to Python and numpy for their own code, and away from the laws."""

import builtins
import contextvars
import sys
import warnings
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

# The functions below must work while the real ones are replaced.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]
_get_limit, _set_limit, _errstate = sys.getrecursionlimit, sys.setrecursionlimit, np.errstate
_MODULES = ["builtins", "math", "random", "time", "numpy", "numpy.linalg", "numpy.random"]
_MODULES += ["numpy.polynomial", "numpy.polynomial.legendre", "numpy.polynomial.polynomial"]


class Patches:
    """Puts a learner's changes in place for each call, and takes them out after it."""

    def __init__(self) -> None:
        self._modules = [_Module(vars(import_module(name))) for name in _MODULES]
        self._context = contextvars.Context()  # has decimal's precision and numpy's print options
        self._recursion_limit = 0
        self._inside = False

    def run(self, target: Callable[..., Any], *arguments: Any) -> Any:
        if self._inside:
            return target(*arguments)
        ours = _get_limit()
        _set_limit(given := max(ours, self._recursion_limit))  # our frames would use up a low one
        for module in self._modules:
            module.put_in()
        self._inside = True
        try:
            return self._context.run(_quietly, target, *arguments)
        finally:
            self._inside = False
            if _get_limit() != given:
                self._recursion_limit = _get_limit()
            _set_limit(ours)
            for module in self._modules:
                module.take_out()


def _quietly(target: Callable[..., Any], *arguments: Any) -> Any:
    """A learner's np.seterr or warning filter ends with the statement or call that sets it."""
    with _errstate(all="ignore"), warnings.catch_warnings():
        return target(*arguments)


class _Module:
    """A name that is added harms no law, and stays."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.ours: dict[str, Any] = {}
        self.theirs: dict[str, Any] = {}

    def put_in(self) -> None:
        self.ours = self.namespace.copy()
        self.namespace.update(self.theirs)

    def take_out(self) -> None:
        now, ours = self.namespace, self.ours
        try:
            if now == ours and not self.theirs:
                return
        except Exception:  # an array has taken the place of something
            pass
        self.theirs = {k: value for k, value in now.items() if ours.get(k, value) is not value}
        now.update(ours)
