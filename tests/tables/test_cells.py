"""Numbers, dates and missing values, in text files and in workbooks."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_allclose, assert_array_equal

from overfit.tables import read_table


@pytest.fixture
def column(tmp_path):
    """Save cells as the column x, beside a column of `other`, and read the table."""

    def read(cells, separator=";", other="7", **options):
        rows = [("x", "other"), *((cell, other) for cell in cells)]
        path = tmp_path / "table.csv"
        path.write_bytes("".join(f'"{a}"{separator}"{b}"\n' for a, b in rows).encode())
        return read_table(path, **options)

    return read


def days(*moment):
    return (datetime(*moment) - datetime(1970, 1, 1)) / timedelta(days=1)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1e3", "+2.5", ".5", "1,5E-02"], [1000, 2.5, 0.5, 0.015]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234", "1.234.567"], [1234.5, 1234, 1234567]),
        (["1\xa0234,5", "1 234", "1'234,5"], [1234.5, 1234, 1234.5]),
        (["1.234", "0.567"], [1.234, 0.567]),
        (["1,234", "12,5"], [1.234, 12.5]),
        (["−2", "(3.5)", "4-", "１２"], [-2, -3.5, -4, 12]),
        (["$1,200.50", "-$3", "($4)", "5"], [1200.5, -3, -4, 5]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["12%", "0.5 %"], [0.12, 0.005]),
        (["nan", "inf", "-inf", "-nan"], [np.nan, np.inf, -np.inf, np.nan]),
    ],
)
def test_numbers_are_read_as_meant(column, cells, values):
    assert_array_equal(column(cells).numbers("x"), values)


@pytest.mark.parametrize(
    "cell", ["1,23,4", "1.2.3", "12 5", "5 kg", "<0.1", "10²", "12%", "€3", "#12", "3-5", "1O"]
)
def test_a_cell_that_is_nearly_a_number_is_named(column, cell):
    table = column(["$1", cell, "2", "3"])
    assert table.kind("x") == "number"
    with pytest.raises(ValueError, match=r"line 3, column 'x': .* is not a number"):
        table.numbers("x")


@pytest.mark.parametrize(
    ("cell", "separator", "other", "value"),
    [
        ("1.234", ",", "7", 1.234),
        ("1.234", "\t", "7", 1.234),
        ("1,234", ";", "7", 1.234),
        ("1.234", ";", "0,5", 1234),
        ("1.234", ";", "0.5", 1.234),
        ("1,234", ",", "0.5", 1234),
        ("1,234", ",", "0,5", 1.234),
    ],
)
def test_the_rest_of_the_file_settles_the_decimal_mark(column, cell, separator, other, value):
    assert column([cell], separator, other).numbers("x") == [value]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1.234"], ";"),
        (["1,234"], ","),
        (["1,234"], "\t"),
        (["1.234", "950"], "\t"),
        (["1.234", "950"], ","),
        (["1,234", "950"], ";"),
        (["1.234", "0.5", "0,5"], ";"),
    ],
)
def test_a_decimal_mark_in_doubt_must_be_stated(column, cells, separator):
    with pytest.raises(ValueError, match=r"line 2, column 'x': .* may be .*--decimal"):
        column(cells, separator).numbers("x")
    for mark in ".,":
        value = 1.234 if mark in cells[0] else 1234
        assert column(cells, separator, decimal=mark).numbers("x")[0] == value


def test_missing_cells_differ_from_nan(column):
    table = column(["1", "", "NA", "n/a", "#N/A", "null", "-", "?", "nan"])
    assert table.missing("x").tolist() == [False, *[True] * 7, False]
    assert np.isnan(table.numbers("x")[1:]).all()
    assert table.text("x")[:2].tolist() == ["1", None]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25", "2024/3/25", "25/03/2024", "3/25/2024", "25.03.2024", "25.03.24"),
        *("3/25/24", "25 Mar 2024", "25-Mar-24", "March 25, 2024", "25 MARCH 2024"),
        *("2024-03-25T00:00:00Z", "2024-03-25 05:30+05:30", "2024-03-24T20:00:00-0400"),
        *("3/25/2024 12:00 AM", "20240325"),
    ],
)
def test_a_date_in_any_spelling(column, cell):
    table = column([cell])
    assert table.kind("x") == "date"
    assert_allclose(table.numbers("x"), days(2024, 3, 25), rtol=1e-15)


@pytest.mark.parametrize("cell", ["2024-03", "Mar 2024", "03/2024", "01.03.2024"])
def test_a_month_is_its_first_day(column, cell):
    assert column([cell]).numbers("x") == [days(2024, 3, 1)]


def test_times_keep_their_fractions(column):
    moment = days(2024, 3, 25, 13, 4, 5, 250_000)
    assert_allclose(column(["2024-03-25 13:04:05.25"]).numbers("x"), moment, rtol=1e-15)
    assert column(["9:30", "12:15 am", "1:00:36 PM"]).numbers("x").tolist() == [9.5, 0.25, 13.01]


def test_one_date_settles_the_order_of_its_column(column):
    assert column(["01/02/2024", "13/02/2024"]).numbers("x")[0] == days(2024, 2, 1)
    assert column(["01/02/2024", "02/13/2024"]).numbers("x")[0] == days(2024, 1, 2)


def test_a_date_order_in_doubt_must_be_stated(column):
    with pytest.raises(ValueError, match=r"line 2, column 'x': '01/02/2024' may .*--dates"):
        column(["01/02/2024"]).numbers("x")
    assert column(["01/02/2024"], dates="dmy").numbers("x") == [days(2024, 2, 1)]
    assert column(["01/02/2024"], dates="mdy").numbers("x") == [days(2024, 1, 2)]


@pytest.mark.parametrize("cell", ["2023-02-29", "2024-01-01 25:00", "45000", "soon"])
def test_a_cell_that_is_no_date_is_named(column, cell):
    with pytest.raises(ValueError, match=r"line 3, column 'x': .* is not a date"):
        column(["2024-01-01", cell, "2024-01-03"]).numbers("x")


@pytest.mark.parametrize("cell", ["25/03/65", "24-03-25"])
def test_a_short_year_in_doubt_is_refused(column, cell):
    with pytest.raises(ValueError, match="is not a date; write the year in full"):
        column([cell]).numbers("x")


def test_minutes_and_seconds_are_not_taken_for_hours(column):
    with pytest.raises(ValueError, match="'58:30' is not a time"):
        column(["1:02:10", "58:30", "1:05:00"]).numbers("x")


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        path = tmp_path / "book.XLSX"
        with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows, 2):
                    sheet.write_row(at, 1, row)
        return path

    return write


def test_a_workbook_keeps_every_digit(workbook):
    values = [0.1234567890123456, -1.234, -1e-12, 1e22, -3e9, -5e5 - 1 / 3]
    path = workbook(Data=[["A title"], [], ["x", "y"], *([value, "2,5"] for value in values)])
    for decimal in (None, ","):
        table = read_table(path, decimal=decimal)
        assert table.numbers("x").tolist() == values
        assert table.numbers("y").tolist() == [2.5] * 6


def test_a_workbook_has_dates_and_times(workbook):
    rows = [[date(2024, 3, 25), time(9, 30)], [datetime(2024, 3, 26, 6), time(18)]]
    table = read_table(workbook(Data=[["day", "clock"], *rows]))
    assert table.numbers("day").tolist() == [days(2024, 3, 25), days(2024, 3, 26, 6)]
    assert table.numbers("clock").tolist() == [9.5, 18]


@pytest.mark.parametrize("cell", ["oops", True, date(2024, 1, 1)])
def test_a_workbook_names_the_sheet_and_row(workbook, cell):
    path = workbook(Data=[["x", "y"], [1, 2], [2, cell], [3, 4]])
    with pytest.raises(ValueError, match="sheet 'Data', row 5, column 'y'"):
        read_table(path).numbers("y")


def test_the_sheet_is_the_only_one_with_the_columns(workbook):
    first, second = [["x", "y"], [1, 2]], [["x", "z"], [3, 4]]
    path = workbook(Empty=[], Notes=[["Read me"], ["Made in March"]], A=first, B=second)
    assert read_table(path, ["x", "z"]).numbers("x") == [3]
    assert read_table(path, sheet="a").numbers("x") == [1]
    with pytest.raises(ValueError, match="each of 'A', 'B'; choose one"):
        read_table(path, ["x"])
    with pytest.raises(ValueError, match="no sheet 'C'; its sheets are 'Empty', 'Notes'"):
        read_table(path, sheet="C")


def test_a_broken_workbook_is_refused(workbook):
    path = workbook(Data=[["x"], [1]])
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(ValueError, match="cannot be read as a workbook"):
        read_table(path)
