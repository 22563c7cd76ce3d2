"""A counterexample as code that can be pasted under the learner's functions.

The failing calls are repeated through a recorder, so the code is in the learner's own names and
signatures, and needs no course or adapter. Where one call shows the mistake, it stands alone.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..laws import Counterexample
from ..subject import Call, Subject, unchanged
from .recorder import Recorder, Step, origin
from .replay import Outcome, distance, replay

WIDTH = 88
SHORT = 12  # lines


def example(subject: Subject, found: Counterexample) -> str:
    """A script that repeats the failure, with every float exact."""
    calls = found.calls
    if found.failure.hint:  # the last call itself went wrong
        calls = calls[-1:]
    elif not subject.function.traits:
        calls = _most_wrong(subject, calls)
    code = _written(subject, calls, found)
    if subject.function.traits and code.count("\n") > SHORT:  # such calls are independent trials
        return _written(subject, calls[-1:], found)
    return code


def script_of(steps: Sequence[Step]) -> str:
    """A script that takes these steps, with nothing to compare their results with."""
    script = _Script()
    script.add(steps)
    return "\n".join(["import numpy as np", *script.lines])


def _most_wrong(subject: Subject, calls: list[Call]) -> list[Call]:
    """The first call that is wrong by itself. Without one, it takes them all."""
    right = subject.with_version(subject.right)
    for call in calls:
        pairs = zip(replay(subject, [call]), replay(right, [call]), strict=False)
        if any(distance(subject, *pair) > subject.function.tolerance for pair in pairs):
            return [call]
    return calls


def _written(subject: Subject, calls: list[Call], found: Counterexample) -> str:
    unique = not (subject.function.traits or subject.function.summary)
    right = replay(subject.with_version(subject.right), calls) if unique else ()
    truths = {outcome.call: outcome.value for outcome in right}
    steps: list[Step] = []
    recording = replace(subject, submission=Recorder(subject.submission, steps))
    script = _Script()
    for outcome in replay(recording, calls):
        script.add(steps, outcome, truths.get(outcome.call))
        steps.clear()
    script.add(steps)
    if script.lines and not script.compared:
        expected = f"Checked: {found.failure.what}. Expected: {found.failure.expected}"
        script.lines.append(f"print({expected!r})")
    return "\n".join(["import numpy as np", *script.lines]) if script.lines else ""


class _Script:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.variables: dict[object, str] = {}  # by literal, or by the step that made an object
        self.compared = False
        self.given: list[str] = []  # the arguments of the latest step, as they are written

    def add(self, steps: Sequence[Step], outcome: Outcome | None = None, truth: Any = None) -> None:
        """Write the steps behind one outcome, with the right value beside the one that gave it."""
        shown = False
        for step in steps:
            code = self._expression(step)
            part = None if truth is None or not outcome else _part_that_is(outcome.value, step)
            if step.made_object:
                self.write(f"{self._variable('model', step)} = {code}")
            elif part is not None or (step is steps[-1] and _owes(step, outcome, truth)):
                self.write(f'print("expected", {_rounded(truth)})')
                self.write(f'print("observed", {code}{part or ""})')
                shown = self.compared = True
            elif step.action == "set" or (step.result is None and step is not steps[-1]):
                self.write(code)
            else:
                self.write(f"print({code})")
            self._show_changes(step)
        if outcome and truth is not None and not (shown or outcome.error or outcome.value is None):
            observed, expected = _rounded(outcome.value), _rounded(truth)
            self.write(f'print("The laws read that as", {observed}, "and expected", {expected})')
            self.compared = True

    def write(self, code: str) -> None:
        """Lines break after commas, which all lie within brackets."""
        glued = code.replace(" ", "\0").replace(",\0", ", ")
        lines = textwrap.wrap(
            glued, WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
        )
        self.lines += [line.replace("\0", " ") for line in lines]

    def _show_changes(self, step: Step) -> None:
        for name, (key, after) in zip(self.given, step.after.items(), strict=False):
            before = step.arguments[key]
            if isinstance(before, list | np.ndarray) and not unchanged(before, after):
                self.write(f'print("expected {name} to stay", {_rounded(before)})')
                self.write(f'print("observed", {name})')

    def _expression(self, step: Step) -> str:
        target = self._name(step.owner, step.path)
        given = self.given = []
        for key, value in step.arguments.items():
            parameter = step.names.get(key, "x") if isinstance(key, int) else key
            given.append(self._argument(parameter, value))
        if step.action != "call":
            return " = ".join([target, *given])
        labels = ("" if isinstance(key, int) else f"{key}=" for key in step.arguments)
        return f"{target}({', '.join(map(str.__add__, labels, given))})"

    def _name(self, owner: Step | None, path: tuple[str, ...]) -> str:
        return ".".join([self.variables[owner], *path] if owner else path)

    def _argument(self, parameter: str, value: Any) -> str:
        if isinstance(value, Recorder):
            return self._name(*origin(value))
        if isinstance(value, np.random.Generator):
            bits: Any = value.bit_generator
            self.write(f"rng = np.random.default_rng({bits.seed_seq.entropy})")
            if np.random.default_rng(bits.seed_seq.entropy).bit_generator.state != bits.state:
                self.write(f"rng.bit_generator.state = {bits.state!r}")
            return "rng"
        text = _literal(value)
        if not isinstance(value, list | np.ndarray):
            return text
        # Two arguments of one call are two arrays, even if they are equal.
        key = object() if self.variables.get(text) in self.given else text
        if key not in self.variables:
            self.write(f"{self._variable(parameter, key)} = {text}")
        return self.variables[key]

    def _variable(self, stem: str, key: object) -> str:
        """Names are numbered, so that they hide no `x`, `model` or `folds` of the learner's."""
        stem = stem.rstrip("0123456789")
        taken = sum(name.rstrip("0123456789") == stem for name in self.variables.values())
        self.variables[key] = f"{stem}{taken + 1}"
        return self.variables[key]


def _owes(step: Step, outcome: Outcome | None, truth: Any) -> bool:
    """Whether a step should have given the right value. A method may just store what it finds."""
    returns_it = step.owner is None or step.path in ((), ("predict",))
    return returns_it and outcome is not None and outcome.value is None and truth is not None


def _part_that_is(value: Any, step: Step) -> str | None:
    """The subscript under which a step's result holds the value, in whatever shape."""
    parts = enumerate(step.result) if isinstance(step.result, tuple) else ()
    for subscript, part in [("", step.result), *((f"[{i}]", part) for i, part in parts)]:
        if part is not None and _flat(part) == _flat(value):
            return subscript
    return None


def _flat(value: Any) -> str:
    return _rounded(value).replace("[", "").replace("]", "")


def _rounded(value: Any) -> str:
    """A value to be read, not computed with. Rounding errors about zero are left out."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        size = max((abs(item) for item in value if isinstance(item, float)), default=0.0)
        kept = [0.0 if isinstance(v, float) and abs(v) < 1e-12 * min(size, 1) else v for v in value]
        return f"[{', '.join(map(_rounded, kept))}]"
    if isinstance(value, int | float) and np.isfinite(value):
        return f"{value + 0:.8g}"
    return repr(str(value)[:80].replace(",", ""))


def _literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, np.ndarray):
        dtype = "" if value.dtype in (np.float64, np.int64) else f", dtype=np.{value.dtype}"
        return f"np.array({value.tolist()!r}{dtype})"
    return repr(value.item() if isinstance(value, np.generic) else value)
