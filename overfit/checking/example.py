"""Recorded calls, written out as code that can be pasted under the learner's functions."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from .contract import FITS
from .guard import PREDICTOR, copied, parameters


@dataclass(frozen=True)
class _Draws:
    """A generator as it stood before a call."""

    seed: Any
    state: dict[str, Any]

    @classmethod
    def of(cls, rng: Any) -> Self:
        return cls(rng.bit_generator.seed_seq.entropy, rng.bit_generator.state)


@dataclass(eq=False)
class Call:
    """A call as it was made. A predictor's `maker` is the fit that returned it."""

    name: str
    arguments: list[Any]
    maker: "Call | None"
    method: str = ""  # ".predict", once a fit has returned an object that has it

    @classmethod
    def of(cls, name: str, arguments: Sequence[Any], maker: "Call | None") -> Self:
        kept = [
            _Draws.of(item) if isinstance(item, np.random.Generator) else copied(item)
            for item in arguments
        ]
        return cls(name, kept, maker)


def as_code(calls: Iterable[Call]) -> str:
    """A script that repeats the calls, with every float exact."""
    script = _Script()
    for call in calls:
        script.add(call)
    return "\n".join(["import numpy as np", *script.lines]) if script.lines else ""


def through_adapter(code: str, name: str, adapter: Path) -> str:
    """The same script, with the function `name` reached through an adapter."""
    return (
        "import runpy, sys, types\n"
        'sys.modules["submission"] = types.SimpleNamespace(**globals())\n'
        f"adapted = (globals() | runpy.run_path({str(adapter)!r}))[{name!r}]\n"
    ) + re.sub(rf"(?<![\w.]){name}\(", "adapted(", code)


class _Script:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.variables: dict[object, str] = {}  # by literal, or by the call that made a predictor

    def add(self, call: Call) -> None:
        if call.maker and call.maker not in self.variables:
            self.add(call.maker)
        arguments = ", ".join(map(self._argument, parameters(call.name), call.arguments))
        if call.name == PREDICTOR:
            self.lines.append(f"print({self.variables[call.maker]}({arguments}))")
        elif call.name in FITS:
            name = self._variable("predict", call)
            self.lines.append(f"{name} = {call.name}({arguments}){call.method}")
        else:
            self.lines.append(f"print({call.name}({arguments}))")

    def _argument(self, parameter: str, value: Any) -> str:
        if isinstance(value, _Draws):
            self.lines.append(f"rng = np.random.default_rng({value.seed})")
            if np.random.default_rng(value.seed).bit_generator.state != value.state:
                self._assign("rng.bit_generator.state", repr(value.state))
            return "rng"
        text = _literal(value)
        if not isinstance(value, list | np.ndarray):
            return text
        if text not in self.variables:
            self._assign(self._variable(parameter, text), text)
        return self.variables[text]

    def _variable(self, stem: str, key: object) -> str:
        """Names are numbered, so that they hide no `x`, `predict` or `folds` of the learner's."""
        taken = sum(name.rstrip("0123456789") == stem for name in self.variables.values())
        self.variables[key] = f"{stem}{taken + 1}"
        return self.variables[key]

    def _assign(self, name: str, text: str) -> None:
        self.lines += textwrap.wrap(
            f"{name} = {text}",
            88,
            subsequent_indent="    ",
            break_long_words=False,
            break_on_hyphens=False,
        )


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, np.ndarray):
        dtype = "" if value.dtype in (np.float64, np.int64) else f", dtype=np.{value.dtype}"
        return f"np.array({value.tolist()!r}{dtype})"
    return repr(value.item() if isinstance(value, np.generic) else value)
