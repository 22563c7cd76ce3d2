"""Packed, piped and typed files give what the plain text gives."""

import gzip
import io
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from numpy.testing import assert_allclose, assert_array_equal

from overfit.common import text
from overfit.tables import read_table

FRAME = pl.DataFrame({"x": [1.234, 2.345, None], "y": [0.1 + 0.2, 1e-300, 5]})


def saved(kind):
    buffer = io.BytesIO()
    {"csv": FRAME.write_csv, "parquet": FRAME.write_parquet, "xlsx": FRAME.write_excel}[kind](
        buffer
    )
    return buffer.getvalue()


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_a_file_is_known_by_its_contents(tmp_path, monkeypatch, kind, pack, piped):
    (path := tmp_path / "table").write_bytes(pack(saved(kind)))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    table = read_table("-" if piped else path)
    for column in FRAME:
        assert_allclose(table.numbers(column.name), column, rtol=1e-15 * (kind == "xlsx"))


@pytest.mark.parametrize(
    ("cell", "kind", "value"),
    [
        (Decimal("1.250"), "number", 1.25),
        (" 2,5 ", "number", 2.5),
        (date(1970, 1, 3), "date", 2),
        (datetime(1970, 1, 3, 12, tzinfo=UTC), "date", 2.5),
        (time(9, 30), "time", 9.5),
        (timedelta(days=100, seconds=4.5), "time", 2400.00125),
    ],
)
def test_each_type_of_parquet_column_is_read(tmp_path, cell, kind, value):
    pl.DataFrame({"*": [cell, None], "lists": [[1], []]}).write_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert (table.kind("*"), table.kind("lists")) == (kind, "text")
    assert_allclose(table.numbers("*"), [value, np.nan])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(saved("csv"))[:-9], "damaged gzip"),
        (gzip.compress(b"1,2\n" * 10**4), "unpacks to more than"),
        (saved("parquet")[:-20], "cannot be read as Parquet"),
        (saved("xlsx")[:-200], "cannot be read as a workbook"),
    ],
    ids=range(4),
)
def test_a_damaged_or_huge_file_is_refused(tmp_path, monkeypatch, data, cause):
    monkeypatch.setattr(text, "MAX_UNPACKED", 10**4)
    (tmp_path / "t.parquet").write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        read_table(tmp_path / "t.parquet")


@pytest.mark.parametrize("error", ["#DIV/0!", "#VALUE!", "#NAME?", "#¡REF!", "#NV", "Err:502"])
def test_a_spreadsheets_error_is_missing(tmp_path, error):
    (tmp_path / "t.csv").write_text(f"x,y\n1,{error}\n{error},3\n4,5\n", "utf-8")
    table = read_table(tmp_path / "t.csv")
    assert_array_equal([table.numbers(name) for name in "xy"], [[1, np.nan, 4], [np.nan, 3, 5]])


@pytest.mark.parametrize("mac", [False, True])
@pytest.mark.parametrize("hours", [[0, 12, 30, 1452, 1476, 12000.5], [30, 54, 78]])
def test_a_workbooks_durations_run_on_past_a_day(tmp_path, mac, hours):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"date_1904": mac}) as book:
        sheet, elapsed = book.add_worksheet(), book.add_format({"num_format": "[h]:mm:ss"})
        sheet.write_column(0, 0, ["x", *(hour / 24 for hour in hours)], elapsed)
    assert_allclose(read_table(tmp_path / "t.xlsx").numbers("x"), hours)


@pytest.mark.parametrize("years", [range(1900, 1910), range(1904, 1907)])
def test_a_workbooks_dates_may_be_early(tmp_path, years):
    days = [date(year, 7, 1) for year in years]
    pl.DataFrame({"x": days}).write_excel(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").kind("x") == "date"
