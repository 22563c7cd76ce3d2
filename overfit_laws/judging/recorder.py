"""Watching what a mapping does with a learner's module, so that it can be written out as code."""

import inspect
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..subject import copied

DATA = (np.ndarray, np.generic, int, float, str, list, tuple, dict, type(None))


@dataclass(eq=False)
class Step:
    """One call, or one attribute read or set. Its `owner` is the step that made the object."""

    owner: "Step | None"
    path: tuple[str, ...]
    action: str  # "call", "read" or "set"
    arguments: dict[str | int, Any] = field(default_factory=dict)  # by position or keyword
    after: dict[str | int, Any] = field(default_factory=dict)  # the same, once the call is over
    names: dict[str | int, str] = field(default_factory=dict)  # the learner's, for the parameters
    result: Any = None
    returned: bool = False
    made_object: bool = False


class Recorder:
    """Stands for a module, or for anything but data that comes out of one."""

    __slots__ = ("_owner", "_path", "_steps", "_value")
    _owner: Step | None
    _path: tuple[str, ...]
    _steps: list[Step]
    _value: Any

    def __init__(
        self, value: Any, steps: list[Step], owner: Step | None = None, path: tuple[str, ...] = ()
    ) -> None:
        for name, item in zip(self.__slots__, (owner, path, steps, value), strict=True):
            object.__setattr__(self, name, item)

    def __getattr__(self, name: str) -> Any:
        value, path = getattr(self._value, name), (*self._path, name)
        if not isinstance(value, DATA):
            return Recorder(value, self._steps, self._owner, path)
        self._steps.append(Step(self._owner, path, "read", result=value))
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        step = Step(self._owner, (*self._path, name), "set", {0: _kept(value)}, names={0: name})
        self._steps.append(step)
        setattr(self._value, name, _unwrapped(value))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        given: dict[str | int, Any] = dict([*enumerate(arguments), *keywords.items()])
        kept = {key: _kept(value) for key, value in given.items()}
        step = Step(self._owner, self._path, "call", kept, given, _parameter_names(self._value))
        self._steps.append(step)
        result = self._value(
            *map(_unwrapped, arguments), **{key: _unwrapped(v) for key, v in keywords.items()}
        )
        step.returned = True
        step.made_object = not isinstance(result, DATA) and _has_behaviour(result)
        if step.made_object:
            return Recorder(result, self._steps, step)
        step.result = result
        return result


def origin(recorder: Recorder) -> tuple[Step | None, tuple[str, ...]]:
    return recorder._owner, recorder._path


def _has_behaviour(result: Any) -> bool:
    """A model has, and a number, a data frame or a generator has not."""
    plain = np.iterable(result) or hasattr(result, "__float__")
    return callable(result) or hasattr(result, "predict") or not plain


def _kept(value: Any) -> Any:
    return deepcopy(value) if isinstance(value, np.random.Generator) else copied(value)


def _unwrapped(value: Any) -> Any:
    return value._value if isinstance(value, Recorder) else value


def _parameter_names(target: Callable[..., Any]) -> dict[str | int, str]:
    try:
        found = inspect.signature(target).parameters.values()
    except (TypeError, ValueError):
        return {}
    return dict(enumerate(p.name for p in found if p.kind <= p.POSITIONAL_OR_KEYWORD))
