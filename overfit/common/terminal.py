"""What the commands' output has in common: aligned tables, JSON, and the options for them."""

import argparse
import json
import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def add_output_options(parser: argparse.ArgumentParser) -> None:
    """Give a command `--json` and `--plot`."""
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--plot", type=Path, metavar="PATH", help="save a picture (png, svg, pdf)")


def present(
    args: argparse.Namespace,
    figure: Callable[[], "Figure"],
    record: Callable[[], object],
    text: Callable[[], str],
) -> int:
    """End a command: save the picture if one was asked for, and print JSON or text."""
    if args.plot:
        from .figure import save

        save(figure(), args.plot)
    if args.json:
        print_json(record())
    else:
        print(text())
    return 0


def table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 4) -> str:
    """Right-aligned columns, with floats to `digits` significant digits."""
    lines = [
        [f"{cell:.{digits}g}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in (header, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.rjust, line, widths)).rstrip() for line in lines)


def print_json(result: object) -> None:
    """Print the result as strict JSON."""
    print(strict_json(result))


def strict_json(result: object) -> str:
    """Arrays become lists, NaN and infinity null, and what JSON has no form for its `repr`."""
    return json.dumps(_plain(result), indent=2, default=repr)


def _plain(value: Any) -> Any:
    if hasattr(type(value), "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
