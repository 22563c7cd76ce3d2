"""The command line.

Each command is a module with `configure(parser)` and `run(args) -> int`, and only the command
that was asked for is imported.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from .common.commands import run_command

COMMANDS = {
    "check": (
        "overfit_laws.commands.check",
        "run the laws on a learner's script or notebook, or a folder of them",
    ),
    "starter": ("overfit_laws.commands.starter", "write a learner's file to fill in"),
    "experiment": ("overfit.tools.experiments.command", "rerun the sine or the shading experiment"),
    "fit": ("overfit.tools.fit_table.command", "fit a polynomial to a table, choosing its degree"),
    "diagnose": (
        "overfit.tools.diagnosis.command",
        "tell whether a model underfits or overfits a table, and what to do",
    ),
    "history": (
        "overfit.tools.history.command",
        "tell whether a training log shows overfitting, and which epoch to keep",
    ),
    "flatten": (
        "overfit.tools.flatfield.command",
        "take the uneven illumination out of an image",
    ),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    args = _parse(list(sys.argv[1:] if argv is None else argv))
    return run_command(args.command, args.run, args)


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="overfit", description="The laws of overfitting and underfitting, put to work."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (home, summary) in COMMANDS.items():
        sentence = f"{summary[0].upper()}{summary[1:]}."
        # An abbreviation would swallow the options that `check` hands on to pytest.
        command = commands.add_parser(name, help=summary, description=sentence, allow_abbrev=False)
        if words[:1] == [name]:
            module = import_module(home)
            module.configure(command)
            command.set_defaults(run=module.run)
    if words[:1] != ["check"]:
        return parser.parse_args(words)
    args, unknown = parser.parse_known_args(words)
    args.pytest_options = unknown
    return args
