"""A file's cells as text, before anything is known about headers or types."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from .numbers import VALUE

SEPARATORS = "\t;|, "  # in order of trust: the last two also occur inside numbers
SAMPLE_LINES = 2000
MAX_COLUMNS = 16_384  # as in a spreadsheet
MAX_CELLS = 500_000_000
_END = "\x1e"
_QUOTED = r'"[^"]*(?:""[^"]*)*"'


@dataclass(frozen=True)
class Grid:
    """Stripped cells, null where empty, with each row's place and length in the file."""

    source: str
    cells: pl.DataFrame
    lines: pl.Series
    widths: pl.Series
    separator: str | None = None  # None in a workbook or Parquet file
    quotes_labels: bool = False  # whether rows start with a quoted cell

    def place(self, row: int) -> str:
        """The file and line of a row, to start a message with."""
        return f"{self.source}, {'line' if self.separator else 'row'} {self.lines[row]}"

    def keep(self, rows: pl.Series) -> "Grid":
        """The rows where `rows` is true."""
        cells, lines = self.cells.filter(rows), self.lines.filter(rows)
        return replace(self, cells=cells, lines=lines, widths=self.widths.filter(rows))


def key(name: str) -> str:
    """What is left of a column's name once case, spacing and underscores do not count."""
    return re.sub(r"[\s_]+|(?<=\w)-(?=\w)", "", unicodedata.normalize("NFKC", name).casefold())


def by_number(wanted: Sequence[str]) -> bool:
    """Whether a column is asked for as "column 2", as those of a table with no header are."""
    return any(re.fullmatch(r"column\d+", key(name)) for name in wanted)


def read_delimited(path: Path, text: str, wanted: Sequence[str] = ()) -> Grid:
    """Split a text file at whichever separator it uses."""
    text = text.rstrip("\x00\x1a\n")
    if "\x00" in text[:4] or text[:1000].count("\x00") > 0.2 * len(text[:1000]):
        raise ValueError(f"{path} is not a table; save it as CSV in UTF-8, or as xlsx")
    sample = re.sub(_QUOTED, _defused, "\n".join(text.split("\n", SAMPLE_LINES)[:SAMPLE_LINES]))
    separator = _separator(sample.split("\n"), wanted)
    if separator == " ":
        text, sample = (re.sub(r"(?m)^ +| +$|(?<= ) +", "", part) for part in (text, sample))
    width = 2 + max(line.count(separator) for line in sample.split("\n"))
    height = text.count("\n") + 1
    if width > MAX_COLUMNS or width * height > MAX_CELLS:
        raise ValueError(f"{path} has more than {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells")

    # polars pads a short row and wants the first to be the longest. So it gets a header of our
    # own, and a mark at the end of each line, whose column tells how many cells the line had.
    ending = f"{separator}{_END}\n"
    header = separator.join(map(str, range(width)))
    body = _well_quoted(f"{text}\n", separator).replace("\n", ending)
    cells = pl.read_csv(
        f"{header}\n{body}".encode(),
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
    )
    ends = (pl.when(pl.nth(column) == _END).then(column) for column in range(width))
    widths = cells.select(pl.coalesce(*ends, width)).to_series()
    lines = pl.int_range(1, cells.height + 1, eager=True)
    if cells.height < height:
        cells = cells.select(pl.all().str.replace_all(ending, "\n", literal=True))
        breaks = cells.select(pl.sum_horizontal(pl.all().str.count_matches("\n"))).to_series()
        lines += breaks.cum_sum() - breaks
    quotes_labels = text.startswith('"', text.rfind("\n") + 1)
    return Grid(str(path), stripped(cells), lines, widths, separator, quotes_labels)


def stripped(cells: pl.DataFrame) -> pl.DataFrame:
    """The cells without the space around them, and null where nothing else is left."""
    bare = cells.select(pl.all().str.strip_chars(f" \t\n\x00\xa0\u200b\u202f\u3000\ufeff{_END}"))
    return bare.select(pl.when(pl.col(name) != "").then(name) for name in bare.columns)


def _defused(quoted: re.Match[str]) -> str:
    return re.sub(f'[{SEPARATORS}"]', "", quoted[0])


def _separator(lines: list[str], wanted: Sequence[str]) -> str:
    """The separator that sets a number or date apart on the most lines."""
    if hint := re.match(rf"(?i)sep=([{SEPARATORS}])", lines[0]):
        return hint[1]
    lines = [line.strip(" ") for line in lines if line.strip().strip("-=+ ")]
    valued = {mark: [_sets_value_apart(mark, line) for line in lines] for mark in SEPARATORS}
    most = max(map(sum, valued.values()))
    best = next((mark for mark in SEPARATORS if 2 * sum(valued[mark]) > most), None)
    if best in (",", " ") and _is_one_column(lines, valued[best].index(True), best, wanted):
        return "\t"
    if best and 4 * most > len(lines):
        return best
    return max(SEPARATORS[:-1], key=lambda mark: sum(mark in line for line in lines))


def _sets_value_apart(mark: str, line: str) -> bool:
    return mark in line and any(re.search(VALUE, cell.strip()) for cell in line.split(mark, 50))


def _is_one_column(lines: list[str], first: int, mark: str, wanted: Sequence[str]) -> bool:
    """Whether the mark is only ever inside a value, as in "1,5", under one name."""
    whole = all(re.search(VALUE, line) for line in lines[first:] if mark in line)
    above = lines[first - 1]
    whole &= not by_number(wanted)
    return whole and first > 0 and (mark not in above or {key(above)} == set(map(key, wanted)))


def _well_quoted(text: str, separator: str) -> str:
    """The text with the quoting that polars requires: none of `a, "b"` or `5" pipe`."""
    bare = rf'[^"\n{separator}]*'
    strict = rf"\A(?:(?:{_QUOTED}|{bare})[\n{separator}])*\z"
    if '"' not in text or pl.Series([text]).str.contains(strict).item():
        return text
    start, end = rf"(?<![^\n{separator}])", rf"(?=[\n{separator}])"
    padding = "" if separator == " " else " *"
    cell = rf'{start}(?:{padding}({_QUOTED}){padding}{end}|{bare}"[^\n{separator}]*)'
    return re.sub(cell, lambda found: found[1] or '"' + found[0].replace('"', '""') + '"', text)
