"""The files that `overfit check` writes, again and again as its run goes."""

import argparse
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from overfit.common.output import check_target, is_stream, replacing

from ..report import checklist, printable
from ..results import Run
from . import grades
from .learners import SUFFIXES, Learner

_HEADING = "Checklist for "


class Outputs:
    """Refuses, before any work is done, a target that must not be replaced.

    A later failure to write stops nothing: the next write may succeed.
    """

    def __init__(
        self, args: argparse.Namespace, learners: Sequence[Learner], inputs: Collection[Path]
    ) -> None:
        self.args, self.order = args, [learner.name for learner in learners]
        self.points = grades.read_points(args.points)
        self.visibility = grades.read_visibility(args.visibility)
        if args.course:
            from ..course import load

            self.points = {**load(args.course).points, **self.points}
        self.rows: dict[str, grades.Row] = {}
        self.errors: dict[Path, OSError | ValueError] = {}
        for target in filter(None, (args.results, args.marks)):
            check_target(target, *inputs, *(path for each in learners for path in each.paths))
            if target.suffix.lower() in SUFFIXES:
                raise ValueError(f"{target} names a script or a notebook; write to another file")
        if args.marks and not is_stream(args.marks):
            grades.check_is_marks(args.marks)
            if args.results and args.results.resolve() == args.marks.resolve():
                raise ValueError(f"--marks and --results both name {args.marks}")
        for name in self.order if args.feedback else ():
            self._check_report(self._report_of(name))

    def update(self, name: str, run: Run, finished: bool = True) -> None:
        """Record a learner's marks. A device or a pipe gets nothing until `close`."""
        self._latest = run, finished
        self.rows[name] = grades.row(name, run, self.points, finished)
        self._write_tables(streams=False)
        if self.args.feedback and finished:
            self._write(self._report_of(name), lambda path: self._write_report(path, name, run))

    def close(self) -> None:
        """Write the streams, and try again whatever failed."""
        if self.rows:
            self._write_tables(streams=True)

    @property
    def table(self) -> list[grades.Row]:
        return [self.rows[name] for name in self.order if name in self.rows]

    def _write_tables(self, streams: bool) -> None:
        def is_due(path: Path | None) -> bool:
            return path is not None and (is_stream(path) == streams or path in self.errors)

        run, finished = self._latest
        if is_due(self.args.results):
            results = grades.gradescope(run, self.points, self.visibility, finished)
            self._write(self.args.results, lambda path: grades.write_json(path, results))
        if is_due(self.args.marks):
            self._write(self.args.marks, lambda path: grades.write_marks(path, self.table))

    def _write(self, path: Path, write: Callable[[Path], None]) -> None:
        try:
            write(path)
            self.errors.pop(path, None)
        except (OSError, ValueError) as error:
            self.errors[path] = error

    def _report_of(self, name: str) -> Path:
        return Path(self.args.feedback, f"{name}.txt")

    def _check_report(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        check_target(path)
        if path.is_file() and not _HEADING.startswith(path.read_text("latin-1")[: len(_HEADING)]):
            raise ValueError(f"{path} is not a report; give --feedback another folder")

    def _write_report(self, path: Path, name: str, run: Run) -> None:
        problem = printable(f"{_HEADING}{name}\n\n{run.problem}")
        with replacing(path) as draft:
            text = problem if run.problem else checklist(run, self.args.all)
            draft.write_text(text + "\n", "utf-8")
