"""Finding the table in a grid: its header, and which rows below it are data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from .grid import SAMPLE_LINES, Grid, by_number, key
from .numbers import VALUE, blanked
from .totals import totals

HEADER_ROWS = 200  # the header is one of the first so many rows that are not empty
_COMMENT = r"^(?:#+(?:\s|$)|```)"
_RULE = r"^(?::-+:?|-+:|[-=+]{3,})$"  # a row of these is as good as empty
_UNIT = (
    r"(?i)^[(\[].*[)\]]$|[/°%$€£²³]|^(?:-|[kcmµμn]?(?:[mgslavwjnk]|hz|pa|mol)|h|min|days?|years?)$"
)
_FOOTNOTE = r"(?i)^(?:sources?|notes?|generated|exported|copyright)(?:\b.*:|$)|^[©*]"


@dataclass(frozen=True)
class Layout:
    """The data rows, the column of each name, and a sentence on each kind of row set aside."""

    body: Grid
    columns: dict[str, str]
    notes: tuple[str, ...]
    headed: bool = True


def find_table(grid: Grid, wanted: Sequence[str]) -> Layout:
    """Lay out a grid whose header, if there is a choice, is the row with the `wanted` names."""
    grid = grid.keep(_any(grid.cells, ~pl.all().str.contains(_RULE)))
    if wanted and all(by_number([name]) for name in wanted):
        grid = grid.keep(~_comments(grid))  # no name is asked for, so no comment is a header
    if grid.cells.is_empty():
        raise ValueError(f"{grid.source} is empty")
    sample = _shapes(grid.cells.head(SAMPLE_LINES))
    lower = sample.tail((sample.height + 1) // 2)
    valued = [column.name for column in lower if column.sum() > (~column).sum()]
    at = _header_row(grid, sample, valued, wanted)
    row, shape = grid.cells.row(at, named=True), sample.row(at, named=True)
    if headed := _is_header(row, shape, valued, wanted):
        header, width = _header(grid, at)
        repeated = grid.cells.select(
            pl.all_horizontal(pl.col(c).eq_missing(name) for c, name in header.items() if name)
        ).to_series()
        repeated &= False in sample.row(at)  # a row may well equal the header "0,1"
        kept, notes = (grid.lines > grid.lines[at]) & ~repeated, []
    else:
        at, width = _any(sample, pl.col(valued)).arg_true()[0], max(grid.widths.mode())
        header = {c: f"column {int(c) + 1}" if int(c) < width else None for c in grid.cells.columns}
        kept = grid.lines >= grid.lines[at]
        notes = [f"{grid.place(at)} holds values, so the columns are 'column 1' and so on"]
    named = [column for column, name in header.items() if name]
    body = grid.keep(kept & ~_comments(grid))
    for what, rule in ("units", _units), ("a footnote", _footnotes), ("a total", _totals):
        if len(named) > 1 and (rows := rule(body, valued, width)):
            more = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
            notes.append(f"{body.place(rows[0])}{more}: taken for {what}, and left out")
            body = body.keep(~body.lines.is_in(body.lines.gather(rows).to_list()))
    if body.cells.is_empty():
        raise ValueError(f"{grid.place(at)} is taken for the header, and no rows of data follow it")
    body = _aligned(body, width, int(named[-1]) + 1)
    return Layout(body, _names(body.cells, header), tuple(notes), headed)


def _any(cells: pl.DataFrame, condition: pl.Expr) -> pl.Series:
    return cells.select(pl.any_horizontal(condition)).to_series().fill_null(False)


def _shapes(cells: pl.DataFrame) -> pl.DataFrame:
    """True where a cell looks like a value, false where it holds words, null where missing."""
    shapes = blanked(pl.concat([pl.Series(dtype=pl.String), *cells])).str.contains(VALUE)
    return pl.DataFrame(
        {name: shapes.slice(i * cells.height, cells.height) for i, name in enumerate(cells.columns)}
    )


def _header_row(grid: Grid, shapes: pl.DataFrame, valued: list[str], wanted: Sequence[str]) -> int:
    """The row with words above the columns of values; of several, the fullest and nearest."""
    rows = grid.cells.head(HEADER_ROWS).rows()
    above = shapes.head(HEADER_ROWS).select(valued).rows() if valued else [()] * len(rows)
    data = [True in row and False not in row for row in above]
    units = [all(re.search(_UNIT, cell) for cell in row if cell) for row in rows] + [False]
    filled = [sum(cell is not None for cell in row) for row in rows]
    usual = sorted(filled)[len(rows) // 2]
    keys = set(map(key, wanted))

    def merit(at: int) -> tuple[object, ...]:
        heads = above[at].count(False) > len(valued) / 2
        return (
            bool(keys)
            and not data[at]
            and keys <= {key(cell.lstrip("#")) for cell in rows[at] if cell},
            filled[at] >= usual - 1 and filled[at] >= min(usual, 2),
            heads,
            heads and not re.search(_COMMENT, rows[at][0] or ""),
            heads and filled[at],
            heads and any(data[at + 1 + units[at + 1] :][:1]),
        )

    return max(range(len(rows)), key=merit)


def _is_header(
    row: dict[str, str | None],
    shape: dict[str, bool | None],
    valued: list[str],
    wanted: Sequence[str],
) -> bool:
    """A row with only values above the columns of values is data, unless they plainly name them."""
    shapes, keys = {shape[column] for column in valued}, set(map(key, wanted))
    if False in shapes or True not in shapes:
        return True
    if by_number(wanted):
        return False
    numbers = [row[column] or "" for column in valued if shape[column]]
    counted = [cell for cell in row.values() if cell] == list(map(str, range(len(numbers))))
    years = all(re.fullmatch(r"(19|20)\d\d", number) for number in numbers)
    return counted or years or bool(keys & {key(cell) for cell in row.values() if cell})


def _header(grid: Grid, at: int) -> tuple[dict[str, str | None], int]:
    """The name above each column, and how many cells that gives a row."""
    names, width = list(grid.cells.row(at)), grid.widths[at]
    below = grid.keep((grid.lines > grid.lines[at]) & ~_comments(grid))
    if grid.separator and len(below.lines):
        usual = max(below.widths.mode())
        if grid.separator == " " and usual < width and re.fullmatch("#+|%", names[0] or ""):
            names, width = [*names[1:], None], width - 1  # numpy's comment mark is no name
        elif (below.widths == width + 1).all() and _has_row_names(below, width):
            names, width = [None, *names[:-1]], width + 1  # R gives its row names no cell
        if grid.separator == " " and max(below.widths) < width:
            raise ValueError(
                f"{grid.place(at)} has {width} names for {usual} columns; "
                "put quotes around a name that contains a space"
            )
    return dict(zip(grid.cells.columns, names, strict=True)), width


def _has_row_names(body: Grid, width: int) -> bool:
    """Whether the extra cell of every row is its first, and not half of a number or a remark."""
    labels, last = body.cells.to_series(), body.cells.to_series(width)
    if labels.null_count() or last.null_count() or not labels.is_unique().all():
        return False
    words = not labels.str.contains(VALUE).any()
    return body.quotes_labels or (
        words and body.separator == "\t" and blanked(last).str.contains(VALUE).all()
    )


def _comments(grid: Grid) -> pl.Series:
    return grid.cells.to_series().str.contains(_COMMENT).fill_null(False)


def _units(body: Grid, valued: list[str], _: int) -> list[int]:
    """The first row, if it has words and no value in any column of values."""
    first = [cell for row in _shapes(body.cells.head(1).select(valued)).rows() for cell in row]
    dashes = len(first) > 1 and set(body.cells.select(valued).row(0)) - {None} == {"-"}
    return [0] if len(first) > 1 and True not in first and (False in first or dashes) else []


def _footnotes(body: Grid, valued: list[str], width: int) -> list[int]:
    """The last rows, as long as they hold words where values belong, and no value."""
    tail = body.cells.tail(HEADER_ROWS)
    rows: list[int] = []
    for shape in reversed(_shapes(tail).rows(named=True)):
        at = body.cells.height - 1 - len(rows)
        first = next((column for column in shape if shape[column] is False), None)
        misplaced = body.widths[at] < width or first in valued
        announced = re.search(_FOOTNOTE, body.cells[at, 0] or "")
        if not (valued and (announced or (misplaced and True not in shape.values()))):
            break
        rows.append(at)
    return rows[::-1]


def _totals(body: Grid, valued: list[str], _: int) -> list[int]:
    return totals(body.cells, valued)


def _aligned(body: Grid, width: int, last_named: int) -> Grid:
    """Refuse a row whose cells may have slipped into other columns."""
    cells = body.cells
    dense = [
        at for at, column in enumerate(cells[:, :width], 1) if 2 * column.count() > len(column)
    ]
    needed = max(dense, default=0)
    # Separators that only pad the header make no room for a value, unless most rows have one.
    room = cells.width if body.separator is None else max(last_named, needed)
    # A long row may end in empty cells, unless it has pushed a value into a mostly empty column.
    ragged = body.widths > max(width, *body.widths.mode())
    if room < cells.width:
        ragged &= _any(cells[:, needed:], pl.all().is_not_null())
        ragged |= (body.widths == cells.width) | _any(cells[:, room:], pl.all().is_not_null())
    # A row may stop before columns that are mostly empty, such as remarks.
    short = body.widths < needed
    # A last line that was cut off may have lost digits too, so all its values are missing.
    lost = short & (body.lines == body.lines[-1])
    if len(rows := (ragged | (short & ~lost & (body.widths > 1))).arg_true()):
        at, count = rows[0], body.widths[rows[0]]
        advice = "name every column in it" if ragged.all() else "give each row one cell a column"
        raise ValueError(
            f"{body.place(at)} has {'over ' * (count == cells.width)}{count} cells, but the header "
            f"has {room}; {advice}, and put quotes around a cell "
            f"that contains {body.separator!r}"
        )
    return replace(body, cells=cells.select(pl.when(~lost).then(c) for c in cells.columns[:room]))


def _names(cells: pl.DataFrame, header: dict[str, str | None]) -> dict[str, str]:
    """Each name's column: "column 3" without a name, and "x (column 3)" where two share one."""
    given = {
        column.name: " ".join(re.sub(r"^#+\s+", "", header[column.name] or "").split())
        for column in cells
        if header[column.name] or column.count()
    }
    given = {column: name or f"column {int(column) + 1}" for column, name in given.items()}
    counts = Counter(given.values())
    return {
        name if counts[name] == 1 else f"{name} (column {int(column) + 1})": column
        for column, name in given.items()
    }
