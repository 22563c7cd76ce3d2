"""Numbers as people write them: either decimal mark, grouped digits, signs and symbols."""

import polars as pl

_MISSING = [
    *("na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nat", "null", "(null)", "none", "nil", "\\n"),
    *("missing", "no log", "?", ".", "..", "...", "-", "--", "---", "–", "—"),
]
# A spreadsheet's errors in any language, such as #DIV/0!, #NAME? and #WERT!.
_ERROR = r"^(?:#\S{2,12}[!?]|#nv|#n/d|err:\d{3})$"
_CURRENCY = "[$€£¥₹]"
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\b"
# Looks like a number, date or time. Loose on purpose: it tells data from titles and headers.
VALUE = (
    rf"(?i)^(?:[-+−–($€£¥₹ ]*(?:[.,]?\d|{MONTH}[-., ]+\d)"
    rf"(?:[-+−\d.,:/'’ \xa0\u202f]|[et][-+]?\d|{MONTH})*"
    r"(?:[ap]m|z|utc|[)%$€£¥₹])?|[-+]?(?:nan|inf|infinity))$"
)
_TYPOGRAPHY = {
    **{chr(ord(letter) + 0xFEE0): letter for letter in "0123456789.,+-"},  # full-width
    **dict.fromkeys("−–", "-"),
    **dict.fromkeys("\xa0\u2009\u202f'’", " "),
}


def blanked(cells: pl.Series) -> pl.Series:
    """The cells, with null for every spelling of "no value"."""
    if cells.cast(pl.Float64, strict=False).count() == cells.count():
        return cells
    rest = cells.filter(cells.str.len_bytes() <= 16)
    rest = rest.filter(rest.cast(pl.Float64, strict=False).is_null()).unique()
    lower = rest.str.to_lowercase()
    spellings = rest.filter(lower.is_in(_MISSING) | lower.str.contains(_ERROR)).to_list()
    return cells.set(cells.is_in(spellings), None) if spellings else cells


def readings(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The cells read with a decimal point, and with a decimal comma; null where they cannot be.

    "1.5" has only the first reading, "1.234,5" only the second, and "1.234" two different ones.
    """
    point = cells.cast(pl.Float64, strict=False)
    if point.null_count() > cells.null_count():
        cells = _bare(cells)
        point = _read(cells, ".", ",")
    return point, _read(cells, ",", ".")


def is_percentage(cells: pl.Series) -> bool:
    """Whether every cell ends in a per cent sign."""
    return cells.count() > 0 and bool(cells.str.ends_with("%").all())


def _bare(cells: pl.Series) -> pl.Series:
    """Plain digits with a leading sign. A symbol goes only if the column agrees on it."""
    cells = cells.str.replace_many(list(_TYPOGRAPHY), list(_TYPOGRAPHY.values()))
    if is_percentage(cells):
        cells = cells.str.replace(" ?%$", "e-2")
    symbols = cells.str.extract(f"({_CURRENCY})").drop_nulls()
    if len(symbols):
        cells = cells.str.replace(f"^([-+(]?)[{symbols[0]}] *| *[{symbols[0]}]$", "${1}")
    return cells.str.replace(r"^\((\d[^()]*)\)$|^(\d[^-]*)-$", "-${1}${2}")


def _read(cells: pl.Series, decimal: str, group: str) -> pl.Series:
    # Groups of three, or of two before the last as in India.
    whole = rf"[1-9]\d{{0,2}}(?:[{group} ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    grouped = cells.str.contains(rf"(?-u)^[-+]?(?:{whole})(?:[{decimal}]\d*)?(?:e-2)?$")
    if grouped.any():
        cells = cells.str.replace_all(f"[{group} ]", "").zip_with(grouped, cells)
    if decimal == ",":
        cells = cells.set(cells.str.contains(".", literal=True).fill_null(False), None)
        cells = cells.str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False)
