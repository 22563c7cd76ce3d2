"""`overfit diagnose`: whether a named model underfits or overfits a table."""

import argparse
from pathlib import Path

from overfit.common.output import check_target
from overfit.common.terminal import add_output_options, present
from overfit.tables.options import add_table_options

MODEL_NAMES = "linear ridge lasso logistic polynomial knn tree forest boosting svm mlp"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="a CSV, TSV or xlsx file")
    add("--y", required=True, metavar="COL", help="the column to predict")
    add(
        "--model",
        required=True,
        type=str.lower,
        choices=MODEL_NAMES.split(),
        metavar="NAME",
        help=f"one of: {MODEL_NAMES}",
    )
    for option, metavar, meaning in [
        ("--set", "NAME=VALUE", "a scikit-learn parameter of the model, such as max_depth=5"),
        ("--x", "COL", "a column to predict from (default: all but y, groups and identifiers)"),
        ("--drop", "COL", "a column to leave out"),
    ]:
        add(option, action="append", default=[], metavar=metavar, help=f"{meaning}; may repeat")
    add("--groups", metavar="COL", help="keep rows with the same value here in the same fold")
    add(
        "--task",
        choices=["regression", "classification"],
        help="default: classification for text, or for up to ten whole numbers",
    )
    add("--scoring", metavar="NAME", help="a scikit-learn score, such as balanced_accuracy")
    add("--target", type=float, metavar="ERROR", help="the error that would be good enough")
    add("--cv", type=int, metavar="K", help="K shuffled folds (default: 5 or 10, repeated)")
    add("--jobs", type=int, metavar="N", help="processes to fit in, or -1 for all cores")
    add("--max-rows", type=int, metavar="N", help="subsample to N rows (default: 20000)")
    add_output_options(parser)
    add_table_options(parser)


def run(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from .diagnose import MAX_ROWS, diagnose
    from .named_models import preset
    from .table import read_problem

    check_target(args.plot, args.table)
    x, y, groups, classify = read_problem(args)
    model = preset(args.model, classify, args.set, x)
    options = {name: getattr(args, name) for name in ("cv", "scoring", "target")}
    options["max_rows"] = MAX_ROWS if args.max_rows is None else args.max_rows
    with tqdm(desc="fitting", unit="fit", leave=False, disable=None) as bar:

        def advance(done: int, planned: int) -> None:
            bar.total = planned
            bar.update(done - bar.n)

        try:
            report = diagnose(model, x, y, groups, n_jobs=args.jobs, progress=advance, **options)
        except ValueError as error:
            raise ValueError(f"{args.table}: {error}") from error
    return present(args, report.plot, report.to_dict, lambda: str(report))
