"""The options that `overfit check` and `pytest` share."""

import argparse
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches

TIME_LIMIT = 5.0  # seconds
MEMORY_LIMIT = 2.0  # gigabytes


class _OutOfRange(argparse.ArgumentTypeError, ValueError):
    """argparse prints its message, and a caller from Python sees a ValueError."""


def seconds(text: str | float) -> float:
    if not 0.1 <= (number := float(text)) <= 86_400:
        raise _OutOfRange("give a number of seconds from 0.1 to 86400")
    return number


def gigabytes(text: str | float) -> float:
    if not 0.3 <= (number := float(text)) <= 1000:  # the laws themselves take about 0.2
        raise _OutOfRange("give a number of gigabytes from 0.3 to 1000")
    return number


LISTS = {
    "--functions": "judge only these functions",
    "--chapters": "run only these chapters, such as capacity,ridge",
    "--require": "fail these functions, or all, if they are missing",
    "--expect-failure": "laws that are known to fail, as NAME or NAME[fit-numerics]",
}


def add_options(add: Callable[..., object]) -> None:
    """Declare the options through argparse's `add_argument` or pytest's `addoption`."""
    add("--course", metavar="NAME", help="a course's name, or its file (default: polynomials)")
    add("--adapter", metavar="FILE", help="a file that maps other signatures to the functions")
    for option, text in LISTS.items():
        add(option, action="append", default=[], metavar="A,B", help=text)
    add(
        "--time-limit",
        type=seconds,
        default=TIME_LIMIT,
        metavar="SECONDS",
        help="the processor time that one call or top-level statement may take (default: 5)",
    )
    add(
        "--memory-limit",
        type=gigabytes,
        default=MEMORY_LIMIT,
        metavar="GB",
        help=f"the memory that checking one file may take (default: {MEMORY_LIMIT:g})",
    )
    add("--all", action="store_true", help="run and print every law, past the first failures")
    add("--deep", action="store_true", help="try many more examples of each law")


def forwarded(args: argparse.Namespace) -> list[str]:
    """The parsed options, as words for pytest."""
    words = [
        f"{option}={value}"
        for option in LISTS
        for value in getattr(args, option[2:].replace("-", "_"))
    ]
    words += [f"--adapter={args.adapter}"] if args.adapter else []
    words += [f"--course={args.course}"] if args.course else []
    words += ["--deep"] * args.deep + ["--all"] * args.all
    return words


def listed(values: Iterable[str]) -> list[str]:
    """The names in comma-separated `values`."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def chosen(values: Iterable[str], known: Collection[str], option: str) -> list[str]:
    """The listed names. A misspelt one must not choose nothing in silence."""
    names = listed(values)
    for name in names:
        if name not in known:
            near = known if len(known) < 40 else get_close_matches(name, known, 3, 0)
            raise ValueError(f"{option}: there is no {name!r}. Choose from {', '.join(near)}")
    return names
