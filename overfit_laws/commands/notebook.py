"""`overfit.check`: the checklist for the functions of the calling notebook or module.

They are pickled into a file, which is checked as any other is. So a function that hangs or crashes
does not take the notebook with it.
"""

import html
import inspect
import io
import linecache
import marshal
import secrets
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import cloudpickle

from ..course import load
from ..failure import describe
from ..options import MEMORY_LIMIT, TIME_LIMIT, gigabytes, listed, seconds
from ..report import checklist, highlighted
from ..results import Run
from ..supervision import supervisor
from ..supervision.pulse import CHECKED_MODULE

_AS_ARGUMENTS = {
    "--all": "all=True",
    "--hypothesis-seed ": "seed=",
    '-m "not numerics"': "numerics=False",
    "--time-limit": "time_limit",
    "--memory-limit": "memory_limit",
}
_STYLES = {"failed": "color:#c0392b;font-weight:bold", "passed": "color:#1e8449"}


@dataclass(frozen=True)
class Checklist:
    """What `check` found, and has shown."""

    run: Run
    everything: bool

    @property
    def passed(self) -> bool:
        """Whether no law fails."""
        return self.run.exit_code == 0

    def __str__(self) -> str:
        text = self.run.problem or checklist(self.run, self.everything)
        for option, argument in _AS_ARGUMENTS.items():
            text = text.replace(option, argument)
        return text

    def __repr__(self) -> str:
        return f"<checklist: {'no law fails' if self.passed else 'not passed'}>"

    def _repr_html_(self) -> str:
        def span(role: str, text: str) -> str:
            return f'<span style="{_STYLES.get(role, "font-weight:bold")}">{text}</span>'

        return f"<pre>{highlighted(html.escape(str(self)), span)}</pre>"

    def _ipython_display_(self) -> None:
        """A cell that ends with `check()` would otherwise show the checklist twice."""


def check(
    course: str | PathLike[str] | None = None,
    *,
    functions: str | Iterable[str] = (),
    numerics: bool = True,
    all: bool = False,
    seed: int | None = None,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
) -> Checklist:
    """Run a course's laws on the functions defined where this is called, and show the checklist.

    `course` is a name or a file. The other arguments do what `--functions`, `-m "not numerics"`,
    `--all`, `--hypothesis-seed`, `--time-limit` and `--memory-limit` do for `overfit check`.
    """
    frame = inspect.currentframe()
    assert frame
    assert frame.f_back
    namespace = {**frame.f_back.f_globals, **frame.f_back.f_locals}
    if namespace.get("__name__") == CHECKED_MODULE:  # `overfit check` met this call
        return Checklist(Run(), all)
    time_limit, memory_limit = seconds(time_limit), gigabytes(memory_limit)
    names = listed([functions] if isinstance(functions, str) else functions)
    course = None if course is None else str(course)
    options = [f"--hypothesis-seed={secrets.randbelow(10**9) if seed is None else seed}"]
    options += [f"--functions={name}" for name in names] + [f"--course={course}"] * bool(course)
    options += ["--all"] * all + ["-m", "" if numerics else "not numerics"]
    wanted = [name.partition(".")[0] for name in (*names, *(t.name for t in load(course).tasks))]
    own = {name: namespace[name] for name in wanted if callable(namespace.get(name))}
    if not own:
        missing = ", ".join(dict.fromkeys(wanted))
        raise ValueError(f"none of {missing} is defined yet; course= selects other functions")
    with tempfile.TemporaryDirectory(prefix="overfit-") as folder:
        path = Path(folder, "your functions").resolve()
        path.write_text(_as_script(own, frame.f_back.f_globals, path.parent), "utf-8")
        run = supervisor.check(path, options, time_limit, memory_limit=memory_limit)
    found = Checklist(replace(run, title=path.name), all)
    _show(found)
    return found


def _as_script(own: Mapping[str, Any], namespace: Mapping[str, Any], folder: Path) -> str:
    buffer, module = io.BytesIO(), sys.modules.get(namespace.get("__name__", ""))
    try:
        if module:
            cloudpickle.register_pickle_by_value(module)
        _Pickler(buffer, namespace, folder).dump(list(own.values()))
    except Exception as error:
        cause = describe(error)
        raise ValueError(f"a function uses something that cannot be copied: {cause}") from None
    finally:
        if module:
            cloudpickle.unregister_pickle_by_value(module)
    paths = [str(Path(entry).resolve()) for entry in sys.path]
    return (
        f"import pickle, sys\nsys.path.extend({paths!r})\n"
        f"[{', '.join(own)}] = pickle.loads({buffer.getvalue()!r})\n"
    )


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Saves each cell's source in the folder, so that an error can be placed at its line."""

    def __init__(self, file: io.BytesIO, namespace: Mapping[str, Any], folder: Path) -> None:
        super().__init__(file)
        self.namespace, self.folder = namespace, folder
        self.copies: dict[str, Path] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, FunctionType) and value.__globals__ is self.namespace:
            code = value.__code__
            name = Path(code.co_filename).name
            own_file = code.co_filename == self.namespace.get("__file__")
            copy = self.folder / (name if own_file else f"the cell of {code.co_name.strip('<>')}")
            if self.copies.setdefault(code.co_filename, copy) is copy:
                copy.write_text("".join(linecache.getlines(code.co_filename)), "utf-8")
        if isinstance(value, CodeType) and value.co_filename in self.copies:
            return marshal.loads, (marshal.dumps(_moved(value, self.copies[value.co_filename])),)
        return super().reducer_override(value)


def _moved(code: CodeType, path: Path) -> CodeType:
    inner = (_moved(each, path) if isinstance(each, CodeType) else each for each in code.co_consts)
    return code.replace(co_filename=str(path), co_consts=tuple(inner))


def _show(found: Checklist) -> None:
    ipython = sys.modules.get("IPython")
    if ipython and (shell := ipython.get_ipython()):
        shell.display_pub.publish({"text/plain": str(found), "text/html": found._repr_html_()})
    else:
        print(found)
