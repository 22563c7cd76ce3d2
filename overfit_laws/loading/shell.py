"""What `get_ipython()` gives a checked file: the magics that its functions may depend on.

Every other magic does nothing, and no shell command is ever run.
"""

import importlib
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any

from .imports import Inert
from .source import TIMED, WRITTEN, Cell, read_cells, translated

SETS_UP = ("run", "cd", "env", "set_env", "pylab", *WRITTEN)  # these count as definitions
_PYLAB = """
import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt
from pylab import *
from numpy import *
"""


class Shell(Inert):
    """`folder` is the learner's, `modules` comes first in imports, and `run` runs more cells."""

    def __init__(
        self,
        namespace: dict[str, Any],
        folder: Path,
        modules: Path,
        run: Callable[[list[Cell], dict[str, Any]], None],
    ) -> None:
        self.user_ns, self._folder, self._modules, self._run = namespace, folder, modules, run

    @cached_property
    def loop(self) -> Any:
        """The event loop that every top-level `await` shares."""
        import asyncio

        return asyncio.new_event_loop()

    def getoutput(self, command: str) -> list[str]:
        return []

    def magic(self, line: str) -> Any:
        """What an old export of a notebook calls."""
        name, _, rest = line.lstrip("%").partition(" ")
        return self._line_magic(name, rest, sys._getframe(1))

    def run_line_magic(self, name: str, line: str) -> Any:
        return self._line_magic(name, line, sys._getframe(1))

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in TIMED:
            exec(translated(cell), self.user_ns)
        elif name in WRITTEN:
            *options, file = _words(self._expanded(line, sys._getframe(1)))
            self._write(Path(file), cell, "a" if {"-a", "--append"} & set(options) else "w")

    def _line_magic(self, name: str, line: str, caller: FrameType) -> Any:
        if name in ("time", "prun"):
            return _evaluated(translated(line), caller)
        if name == "pwd":
            return str(Path.cwd())
        if name == "pylab":
            exec(_PYLAB, self.user_ns)
        elif name in ("env", "set_env"):
            return _environment(self._expanded(line, caller))
        elif name == "run":
            self._run_file(_words(self._expanded(line, caller)))
        elif name == "cd":
            folder = self._expanded(line, caller).removeprefix("-q").strip(" '\"")
            if self._is_scratch(Path(folder)) and Path(folder).is_dir():
                os.chdir(folder)
        return None

    def _run_file(self, words: list[str]) -> None:
        name, *arguments = words[next(i for i, w in enumerate(words) if not w.startswith("-")) :]
        paths = [at / f"{name}{end}" for at in (Path.cwd(), self._folder) for end in ("", ".py")]
        path = next(filter(Path.is_file, paths), Path(name))
        shared = "-i" in words or path.suffix == ".ipynb"
        namespace = self.user_ns if shared else {"__name__": "__main__", "__file__": str(path)}
        argv, sys.argv = sys.argv, [name, *arguments]
        sys.path.append(str(path.parent))
        try:
            self._run(read_cells(path), namespace)
        finally:
            sys.argv = argv
        self.user_ns |= {key: value for key, value in namespace.items() if key[:2] != "__"}

    def _write(self, path: Path, text: str, mode: str) -> None:
        if not self._is_scratch(path):
            raise PermissionError(f"{path} lies outside the working folder")
        path.parent.mkdir(parents=True, exist_ok=True)  # as a shell line would have done
        with path.open(mode, encoding="utf-8") as file:
            file.write(text)
        if path.suffix == ".py" and not path.parent.parts:  # ahead of a stale one of the learner's
            shutil.copy(path, self._modules)
        importlib.invalidate_caches()

    def _is_scratch(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self._modules.parent.resolve())

    def _expanded(self, line: str, caller: FrameType) -> str:
        """The line with the values of $name and {name}. IPython leaves it whole if one fails."""
        from IPython.utils.text import DollarFormatter

        try:
            return str(DollarFormatter().vformat(line, [], {**self.user_ns, **caller.f_locals}))
        except Exception:
            return line


def _words(line: str) -> list[str]:
    return shlex.split(line.replace("\\", "/"), comments=True)


def _evaluated(text: str, caller: FrameType) -> Any:
    try:
        code = compile(text, "<timed>", "eval")
    except SyntaxError:
        code = compile(text, "<timed>", "exec")
    return eval(code, caller.f_globals, caller.f_locals)


def _environment(line: str) -> Any:
    name, *value = re.split(r"\s*=\s*|\s+", line.strip(), maxsplit=1)
    if value:
        os.environ[name] = value[0]
        return None
    return os.environ[name] if name else dict(os.environ)
