"""The one function that a law is judging. A plain value comes back, or the law fails."""

import traceback
from collections import deque
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from .course import Reading, Task, call_by_name
from .declaration import Function
from .failure import DoesNotApply, Failure, LawFailed, NotAttempted, describe
from .kinds import Kind, Predictor, WrongKind
from .supervision.watch import Watch

CALLS_KEPT = 8


@dataclass(eq=False)
class Call:
    """The arguments of a call. A predictor's `maker` is the call that returned it."""

    arguments: list[Any]
    maker: "Call | None" = None


@dataclass(eq=False)
class Subject:
    """A learner's function in the declared signature, guarded, with its latest calls.

    A law calls it, and may read `name`, `tier`, `options` and `right`.
    """

    task: Task
    tier: str
    reading: Reading
    submission: Any
    watch: Watch = field(default_factory=Watch)
    calls: deque[Call] = field(default_factory=lambda: deque(maxlen=CALLS_KEPT), init=False)

    @classmethod
    def of(cls, name: str, version: Callable[..., Any], tier: str = "mathematics") -> Self:
        """Any version of a declared function."""
        task = Task.plain(name)
        return cls(task, tier, task.readings[0], SimpleNamespace(**{name: version}))

    @property
    def function(self) -> Function:
        return self.task.function

    @property
    def name(self) -> str:
        """The declared name, whatever the course calls it."""
        return self.function.name

    @cached_property
    def options(self) -> SimpleNamespace:
        """The function's options, as the course's conventions set them."""
        declared = {each.option: each.value for each in self.reading.conventions}
        return SimpleNamespace(**{**self.function.options, **declared})

    @cached_property
    def right(self) -> Callable[..., Any]:
        """The right version under those options."""
        return partial(self.function.right, **vars(self.options))

    @property
    def departures(self) -> str:
        """What the course asks for in place of the function's defaults, in words."""
        return "; ".join(
            each.sentence.format(function=self.task.name)
            for each in self.reading.conventions
            if each.value != self.function.options[each.option]
        )

    def with_version(self, version: Callable[..., Any]) -> "Subject":
        """Another version of the function, under the same conventions."""
        reading = replace(self.reading, mapping=partial(call_by_name, "version"))
        return Subject(self.task, self.tier, reading, SimpleNamespace(version=version))

    def __repr__(self) -> str:
        return f"<{self.task.name}, {self.tier}>"

    def __call__(self, *arguments: Any) -> Any:
        target = partial(self.reading.mapping, self.submission)
        return self._call(target, self.function.kind, None, *arguments)

    def _call(self, target: Callable[..., Any], kind: Kind, maker: Call | None, *given: Any) -> Any:
        call = Call([_remembered(each) for each in given], maker)
        self.calls.append(call)
        name = "the predictor" if maker else self.task.name
        parameters = ("x_new",) if maker else self.function.parameters
        lent = [copied(each) for each in given]
        try:
            with self.watch.call():
                result = self.watch.run_call(self, call, target, *lent)
                if result is None:
                    hint = "A function that ends without return gives None."
                    raise WrongKind("a result", "None", hint)
                result = kind.check(result, given)
        except WrongKind as wrong:
            raise LawFailed(Failure(f"what {name} returns", *wrong.args)) from None
        except NotImplementedError as error:
            raise NotAttempted(getattr(error, "missing", "")) from None
        except DoesNotApply:
            raise
        except BaseException as error:
            self.watch.raised(error)
            raise LawFailed(self._raised(name, parameters, error)) from error
        for parameter, before, after in zip(parameters, given, lent, strict=True):
            if not unchanged(before, after):
                what = f"the argument {parameter} after calling {name}"
                hint = "The caller still needs its arrays. Look for -=, /=, sort or pop on one."
                raise LawFailed(Failure(what, "unchanged", "modified", hint))
        return (
            partial(self._call, result, kind.gives, call) if isinstance(kind, Predictor) else result
        )

    def _raised(self, name: str, parameters: Sequence[str], error: BaseException) -> Failure:
        places = traceback.extract_tb(error.__traceback__)
        own = [place for place in places if self.watch.is_learners(place.filename)]
        observed, hint = (
            describe(error),
            "Look at the shapes and values that reach the line which raises.",
        )
        if own:
            observed += f"\nat {self.watch.place(own[-1].filename, own[-1].lineno)}: {own[-1].line}"
        if isinstance(error, SystemExit):
            hint = "A function hands back its result with return; exit() ends the whole program."
        elif isinstance(error, EOFError):
            hint = "Nobody is there to answer input(): a function gets all it needs as arguments."
        elif isinstance(error, TypeError) and places[-1].name == call_by_name.__name__:
            hint = f"The laws call {name}({', '.join(parameters)}), with positional arguments."
        return Failure(f"calling {name}", "a result", observed, hint)


def copied(argument: Any) -> Any:
    """A copy to lend. A generator is lent itself, so that the law sees it advance."""
    if isinstance(argument, np.ndarray):
        return argument.copy()
    return [copied(item) for item in argument] if isinstance(argument, list | tuple) else argument


def unchanged(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray):
        return before.shape == np.shape(after) and before.tobytes() == np.asarray(after).tobytes()
    if isinstance(before, list | tuple):
        return len(before) == len(after) and all(map(unchanged, before, after))
    return not np.isscalar(before) or before is after


@dataclass(frozen=True)
class Draws:
    """A generator as it stood before a call. Copying one whole would cost more than a small fit."""

    seed: Any
    state: dict[str, Any]

    def restored(self) -> np.random.Generator:
        rng = np.random.default_rng(self.seed)
        rng.bit_generator.state = deepcopy(self.state)
        return rng


def _remembered(argument: Any) -> Any:
    if isinstance(argument, np.random.Generator):
        bits: Any = argument.bit_generator
        return Draws(bits.seed_seq.entropy, bits.state)
    return copied(argument)


def afresh(call: Call) -> list[Any]:
    """The call's arguments, to be used again."""
    return [each.restored() if isinstance(each, Draws) else copied(each) for each in call.arguments]
