"""Running a command: bad input is a `ValueError` or an `OSError`, and exits 2."""

import argparse
import io
import sys
import warnings
from collections.abc import Callable

CLOSED_PIPE, INTERRUPTED = 141, 130  # as a shell reports SIGPIPE and SIGINT


def run_command(
    name: str, run: Callable[[argparse.Namespace], int], args: argparse.Namespace
) -> int:
    """The command's exit code. Its errors and warnings are printed as plain lines."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console need not know σ
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return int(run(args))
    except BrokenPipeError:
        return CLOSED_PIPE
    except (OSError, ValueError) as error:
        named = isinstance(error, OSError) and error.filename
        cause = f"{error.filename}: {error.strerror}" if named else error  # type: ignore[union-attr]
        print(f"overfit {name}: {cause}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return INTERRUPTED


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"warning: {message}", file=sys.stderr)
