"""`overfit history`: the verdict on a training log."""

import argparse
from pathlib import Path

from overfit.common.output import check_target
from overfit.common.terminal import add_output_options, present
from overfit.tables.options import add_table_options


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    formats = "a framework's log, a TensorBoard file or folder, or any table of losses or scores"
    add("log", type=Path, metavar="LOG", help=formats)
    column = "the column of {} loss, if not found by its name; repeat to add columns up"
    add("--train", action="append", metavar="COL", help=column.format("training"))
    add("--validation", action="append", metavar="COL", help=column.format("validation"))
    add(
        "--score",
        choices=["both", "train", "validation", "neither"],
        help="which curves are better when higher, if their names do not say",
    )
    add("--epoch", metavar="COL", help="the column that counts epochs or steps")
    add_table_options(parser)
    add_output_options(parser)


def run(args: argparse.Namespace) -> int:
    from .logs import history

    check_target(args.plot, args.log)
    options = "train", "validation", "score", "epoch", "sheet", "decimal", "dates"
    result = history(args.log, **{option: getattr(args, option) for option in options})
    return present(args, result.plot, result.to_dict, lambda: str(result))
