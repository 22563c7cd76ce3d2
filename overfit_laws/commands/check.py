"""`overfit check`: run the laws on a learner's file, or on a folder of them."""

import argparse
import os
import secrets
import signal
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..options import add_options, forwarded
from ..report import checklist, coloured, printable
from ..results import TIERS, Run
from ..supervision.supervisor import Stopped, check
from . import learners
from .grades import VISIBILITIES, Row, read_points, read_visibility
from .learners import Learner
from .outputs import Outputs

MISTAKES_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A file of laws after FILE is run too. "
        "Other options go to pytest: -x stops at the first failure, -v shows pytest's own report. "
        "A checked file runs with your rights. Exit code: 0 if no law fails, 1 if one does, "
        "2 if the file cannot be checked."
    )
    add = parser.add_argument
    add("path", type=Path, metavar="FILE", help="a script, a notebook, or a folder of them")
    add("-m", metavar="MARKERS", help='choose by marker: -m "not numerics" leaves that tier out')
    add("-k", metavar="WORDS", help="choose laws by words in their names")
    add_options(add)
    add("--hypothesis-seed", metavar="SEED", help="repeat an earlier run (default: a fresh seed)")
    add("--results", type=Path, metavar="PATH", help="write Gradescope's results.json")
    add("--marks", type=Path, metavar="PATH", help="write a CSV with a row for each learner")
    add("--feedback", type=Path, metavar="DIR", help="write each learner's report in this folder")
    add(
        "--points",
        action="append",
        default=[],
        metavar="NAME=N,...",
        help="weights of functions and tiers, such as fit=3,numerics=0.5 (default: 1 each)",
    )
    add(
        "--visibility",
        action="append",
        default=[],
        metavar="[NAME=]WHEN,...",
        help="when Gradescope shows the tests, or a function's or tier's: "
        + ", ".join(VISIBILITIES),
    )
    add("--jobs", type=int, default=-1, metavar="N", help="files at a time (default: one a core)")


def run(args: argparse.Namespace) -> int:
    given = [args.adapter, args.course, args.feedback, *args.pytest_options]
    own = {Path(word).resolve() for word in given if word and os.path.exists(word)}  # noqa: PTH110
    found = _learners(args, own)
    outputs = Outputs(args, [found] if isinstance(found, Learner) else found, own)
    marker = _Marker(args, args.hypothesis_seed or str(secrets.randbelow(10**9)))
    with marker.stopping_on_signals():
        if isinstance(found, Learner):
            code = _check_one(found, marker, outputs)
        else:
            code = _check_class(found, marker, outputs)
    for error in outputs.errors.values():
        raise error
    return 128 + marker.signal if marker.signal else code


def _learners(args: argparse.Namespace, own: set[Path]) -> Learner | list[Learner]:
    if not args.path.is_dir():
        return Learner(args.path.name, [args.path])
    from ..course import load

    course = load(args.course)
    single = args.results and not learners.is_class(args.path, course, own)
    if course.files and (single or learners.is_one_learner(args.path, course, own)):
        return learners.alone(args.path, course, own)
    if args.results:
        raise ValueError("--results holds one learner's marks; for a folder, use --marks")
    return learners.in_class(args.path, course, own)


@dataclass
class _Marker:
    """Checks learners, in any number of threads, until it is stopped."""

    args: argparse.Namespace
    seed: str
    stop: threading.Event = field(default_factory=threading.Event)
    signal: int = 0

    def check(self, learner: Learner, on_progress: Callable[[Run], object] = lambda run: 0) -> Run:
        args = self.args
        options = [f"--hypothesis-seed={self.seed}", *forwarded(args)]
        options += ["-m", args.m or "", "-k", args.k or "", *args.pytest_options]
        # Only the worker, which imports the files of laws, knows every function's name.
        options += [f"--points-for={name}" for name in read_points(args.points)]
        options += [f"--visibility-of={name}" for name in read_visibility(args.visibility)]
        runs: list[Run] = []
        for path in learner.paths:
            try:
                run = check(
                    path,
                    options,
                    args.time_limit,
                    lambda run: on_progress(learners.merged([*runs, run])),
                    memory_limit=args.memory_limit,
                    stop=self.stop,
                )
            except Stopped as stopped:
                raise Stopped(learners.merged([*runs, stopped.run])) from None
            runs.append(run)
        return learners.merged(runs)

    @contextmanager
    def stopping_on_signals(self) -> Iterator[None]:
        """A signal raises nothing, so it cannot land in the middle of writing or tidying up."""

        def note(number: int, frame: object) -> None:
            self.signal = number
            self.stop.set()

        in_main = threading.current_thread() is threading.main_thread()
        wanted = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
        heard = [each for each in wanted if in_main and signal.getsignal(each) != signal.SIG_IGN]
        before = {each: signal.signal(each, note) for each in heard}
        try:
            yield
        finally:
            for each, handler in before.items():
                signal.signal(each, handler)


def _check_one(learner: Learner, marker: _Marker, outputs: Outputs) -> int:
    try:
        found = marker.check(learner, lambda run: outputs.update(learner.name, run, False))
        outputs.update(learner.name, found)
    except Stopped as stopped:
        if stopped.run.results:
            outputs.update(learner.name, stopped.run, False)
        return 1
    finally:
        outputs.close()
    if found.problem:
        raise ValueError(printable(found.problem))
    if found.internals:
        print(printable(found.internals))
    if found.ran:
        text = checklist(found, marker.args.all)
        print(coloured(text) if sys.stdout.isatty() and not os.getenv("NO_COLOR") else text)
    return found.exit_code


def _check_class(everyone: Sequence[Learner], marker: _Marker, outputs: Outputs) -> int:
    from concurrent.futures import ThreadPoolExecutor, as_completed

    from joblib import effective_n_jobs
    from tqdm import tqdm

    mistakes: Counter[tuple[str, str]] = Counter()
    code, pool = 0, ThreadPoolExecutor(effective_n_jobs(marker.args.jobs))

    def check_unless_stopped(learner: Learner) -> Run | None:
        with suppress(Stopped):
            return None if marker.stop.is_set() else marker.check(learner)
        return None

    checks = {pool.submit(check_unless_stopped, learner): learner for learner in everyone}
    try:
        for done in tqdm(as_completed(checks), total=len(checks), disable=None, leave=False):
            if found := done.result():
                outputs.update(checks[done].name, found)
                failures = ((r.function, r.failure) for r in found.results if r.failure)
                mistakes.update({(name, f.behaves_like) for name, f in failures if f.behaves_like})
                code |= bool(found.exit_code)
    finally:
        marker.stop.set()
        pool.shutdown()
        outputs.close()
    blocks = [_table(outputs.table), _commonest(mistakes)]
    if left := len(everyone) - len(outputs.table):
        blocks.append(f"The run was stopped, and {left} of {len(everyone)} are not marked.")
    blocks.append(f"Repeat this run with --hypothesis-seed {marker.seed}")
    print(printable("\n\n".join(filter(None, blocks))))
    return code


def _table(rows: Sequence[Row]) -> str:
    width = max(len(str(name)) for name in ["file", *(row["file"] for row in rows)])
    lines = [f"{'file':{width}}   total  out of  mathematics  numerics  comment"]
    for row in rows:
        scores = "{:6g}  {:6g}  {:11g}  {:8g}".format(
            *(row[key] for key in ("total", "out of", *TIERS))
        )
        comment = str(row["comment"]).partition("\n")[0]
        lines.append(f"{row['file']:{width}}  {scores}  {comment}".rstrip())
    return "\n".join(lines)


def _commonest(mistakes: Counter[tuple[str, str]]) -> str:
    ranked = sorted(mistakes.items(), key=lambda item: (-item[1], item[0]))[:MISTAKES_SHOWN]
    lines = [f"{count:5}  {name}  Behaves like: {sentence}" for (name, sentence), count in ranked]
    return "\n".join(["The commonest mistakes, and how many made each:", *lines]) if lines else ""
