"""`overfit check`: run the laws on a learner's file, or on a folder of them."""

import argparse
import os
import secrets
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path

from overfit.common.output import check_target

from . import grades
from .options import add_options, forwarded
from .report import checklist, coloured, printable
from .results import TIERS, Run
from .supervisor import check

SUFFIXES = (".py", ".ipynb")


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
    add("--marks", type=Path, metavar="PATH", help="write a CSV with a row for each file")
    add(
        "--points",
        action="append",
        default=[],
        metavar="NAME=N,...",
        help="weights of functions and tiers, such as fit=3,numerics=0.5 (default: 1 each)",
    )
    add("--jobs", type=int, default=-1, metavar="N", help="files at a time (default: one a core)")


def run(args: argparse.Namespace) -> int:
    marked = args.points or args.results or args.marks or args.path.is_dir()
    points = grades.read_points(args.points, args.course) if marked else {}
    adapter = Path(args.adapter) if args.adapter else None
    paths = _submissions(args.path, adapter) if args.path.is_dir() else [args.path]
    for target in (args.results, args.marks):
        check_target(target, adapter, *paths)
        if target and target.suffix.lower() in SUFFIXES:
            raise ValueError(f"{target} names a script or a notebook; write to another file")
    options = [f"--hypothesis-seed={args.hypothesis_seed or secrets.randbelow(10**9)}"]
    options += [*forwarded(args), "-m", args.m or "", "-k", args.k or "", *args.pytest_options]
    if args.path.is_dir():
        return _check_class(paths, options, args, points)
    found = check(args.path, options, args.time_limit)
    if args.results:
        grades.write_gradescope(args.results, found, points)
    if args.marks:
        grades.write_marks(args.marks, [grades.row(args.path.name, found, points)])
    if found.problem:
        raise ValueError(printable(found.problem))
    if found.internals:
        print(printable(found.internals))
    if found.ran:
        text = checklist(found, args.all)
        print(coloured(text) if sys.stdout.isatty() and not os.getenv("NO_COLOR") else text)
    return found.exit_code


def _check_class(
    paths: list[Path], options: list[str], args: argparse.Namespace, points: Mapping[str, float]
) -> int:
    from joblib import Parallel, delayed
    from tqdm import tqdm

    if args.results:
        raise ValueError("--results holds one learner's marks; for a folder, use --marks")
    pool = Parallel(args.jobs, prefer="threads", return_as="generator")
    checks = pool(delayed(check)(path, options, args.time_limit) for path in paths)
    runs: list[Run] = list(tqdm(checks, total=len(paths), unit="file", disable=None, leave=False))
    rows = [
        grades.row(path.relative_to(args.path).as_posix(), found, points)
        for path, found in zip(paths, runs, strict=True)
    ]
    if args.marks:
        grades.write_marks(args.marks, rows)
    width = max(len("file"), *(len(str(row["file"])) for row in rows))
    print(f"{'file':{width}}  mathematics  numerics  out of  comment")
    for row in rows:
        scores = "{:11g}  {:8g}  {:6g}".format(*(row[key] for key in (*TIERS, "out of")))
        comment = str(row["comment"]).partition("\n")[0]
        print(printable(f"{row['file']:{width}}  {scores}  {comment}".rstrip()))
    print(f"\nRepeat this run with --hypothesis-seed {runs[0].seed}")
    return int(any(found.exit_code for found in runs))


def _submissions(folder: Path, adapter: Path | None) -> list[Path]:
    """Every script and notebook under the folder, but for the adapter and what tools leave."""
    paths = [
        path
        for path in _files(folder)
        if path.suffix.lower() in SUFFIXES and not (adapter and path.resolve() == adapter.resolve())
    ]
    if not paths:
        raise ValueError(f"{folder} holds no .py or .ipynb file")
    tops = {path.relative_to(folder).parts[0] for path in _files(folder) if path.suffix != ".csv"}
    tops -= {path.relative_to(folder).parts[0] for path in paths} | {adapter and adapter.name}
    if tops:
        names = ", ".join(sorted(tops))
        warnings.warn(printable(f"no script or notebook to mark in: {names}"), stacklevel=1)
    return paths


def _files(folder: Path) -> list[Path]:
    found = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in ("__pycache__", "__MACOSX", "__init__.py"):
            continue
        if not path.is_dir():
            found.append(path)
        elif not (path.is_symlink() or (path / "pyvenv.cfg").exists()):
            found += _files(path)
    return found
