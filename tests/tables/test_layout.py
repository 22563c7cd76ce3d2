"""A table saved in another way gives the clean table's numbers, or a message that says why not."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from overfit.common.text import read_text
from overfit.tables import read_table
from overfit.tables.grid import read_delimited

CLEAN = "x,y\n1.5,10\n2,20.25\n3,35\n4,41\n"
X, Y = [1.5, 2, 3, 4], [10, 20.25, 35, 41]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
NAMED = "name,x,y\na,1.5,10\nb,2,20.25\nc,3,35\nd,4,41\n"
R_TABLE = '"x" "y"\n"1" 1.5 10\n"2" 2 20.25\n"5" 3 35\n"7" 4 41\n'

SAME = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "aligned with spaces": CLEAN.replace(",", "    ").replace("\n", "\n  "),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": 'x,y\n"1,5",10\n2,"20,25"\n3,35\n4,41\n',
    "space before quotes": '"x", "y"\n"1.5", "10" \n"2", "20.25"\n3, 35\n4, 41\n',
    "separator hint": "sep=;\n" + EUROPEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Yield by dose\n\n" + CLEAN,
    "padded title": "Yield by dose,\n,\n" + CLEAN,
    "title with commas": "Trial 7, plot 2, north\nby hand, twice\n" + EUROPEAN,
    "title that is a year": "2024\n" + CLEAN,
    "title with a quote": 'The "north" plot, 5" deep\n' + CLEAN,
    "details above": "Operator,Kim\nYear,2024\nRate,5\n\n" + CLEAN,
    "comments": "# made, then checked\n" + CLEAN.replace("3,35", "# recalibrated\n3,35"),
    "numpy header": "# " + CLEAN,
    "numpy header and spaces": "# " + CLEAN.replace(",", " "),
    "rows numbered under a hash": "# x y\n1 1.5 10\n2 2 20.25\n3 3 35\n4 4 41\n",
    "markdown": "| x | y |\n|:-:|--:|\n| 1.5 | 10 |\n| 2 | 20.25 |\n| 3 | 35 |\n| 4 | 41 |\n",
    "underlined header": CLEAN.replace("x,y", "x,y\n=====").replace(",", " "),
    "R": R_TABLE,
    "R with commas": R_TABLE.replace(" ", ","),
    "R with tabs and no quotes": NAMED.removeprefix("name,").replace(",", "\t"),
    "empty rows": "\n\n" + CLEAN.replace("\n3", "\n\n,\n   \n3") + ",\n\n",
    "header in capitals": CLEAN.replace("x,y", " X , Y "),
    "units row": CLEAN.replace("x,y", "x,y\nmg,kg/ha"),
    "group row": ",Values,\n" + NAMED,
    "repeated header": CLEAN.replace("3,35", "x,y\n3,35"),
    "index column": ",x,y\n0,1.5,10\n1,2,20.25\n2,3,35\n3,4,41\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "x,y\n" + CLEAN[4:].replace("\n", ",\n"),
    "one trailing separator": CLEAN.replace("3,35", "3,35,"),
    "remarks on one row": CLEAN.replace("x,y", "x,y,remark").replace("3,35", "3,35,windy"),
    "stray quotes": NAMED.replace("\na,", '\n5" pipe,').replace("\nc,", '\n6" pipe,'),
    "line break in a cell": NAMED.replace("\nb,", '\n"b,\n7,8",'),
    "footnote": CLEAN + "\nSource: our own survey, 2024\n",
    "total": NAMED + "Total,10.5,106.25\n",
    "total under x": CLEAN + "Total,106.25\n",
    "mean and spread": NAMED + "Mean,2.6,26.6\nSD,1.1,14\n",
    "total in another language": NAMED + "Yhteensä,10.5,106.25\n",
    "total without a label": CLEAN + "10.5,106.25\n",
    "total on top": NAMED.replace("\na,", "\nTotal,10.5,106.25\na,"),
    "subtotals": NAMED.replace("\nc,", "\nEast total,3.5,30.25\nc,") + "West total,7,76\n",
    "the largest values": NAMED + "Max,4,41\n",
    "a person called Max": NAMED.replace("\nd,", "\nMax,"),
    "a firm called Total": NAMED.replace("\nb,", "\nTotal,"),
    "a grade called average": NAMED.replace("\nb,", "\naverage,").replace("\nd,", "\naverage,"),
}

REFUSED = {
    "": "is empty",
    "x,y\n": "no rows of data",
    "1,2\n3,4\n5,6\n": "no column 'x'; its columns are 'column 1', 'column 2'",
    "x,y\n1,2\n2,3,5\n3,4\n": "line 3 has 3 cells, but the header has 2",
    "x,y\n1,2,5\n2,3,5\n3,4,5\n": "line 2 has 3 cells, but the header has 2",
    "x,y\na,2,5\nb,3,5\nc,4,5\n": "line 2 has 3 cells.*name every column",
    "x\ty\n1\t2\t5\n2\t3\t5\n3\t4\t5\n": "line 2 has 3 cells.*name every column",
    "wind speed x y\n1 2 3\n2 3 4\n3 4 5\n": "line 1 has 4 names for 3 columns",
    "x,y,\n1,2,\n2,3,5,\n3,4,\n": "line 3 has 4 cells",
    "x,y,remark\n1,2,\n2,3,5,\n3,4,\n": "line 3 has 4 cells, but the header has 3",
    "name,x,y\na,1,2\nb,2,3\nc,3,4\nd,oops,\n": "line 5, column 'x'",
    "w,x,y,z\n1,2,3,4\n2,3,4\n3,4,5,6\n": "line 3 has 3 cells, but the header has 4",
    "x,y\n" + "1,2\n" * 3000 + "1,2,,,,,3\n1,2\n": "line 3002 has over 3 cells",
    "x,y,x\n1,2,3\n4,5,6\n": r"more than one column 'x'; name one of 'x \(column 1\)'",
    "a,b\n1,2\n": "no column 'x'; its columns are 'a', 'b'",
    'Title\n\nx,y,note\n1,2,"a\nb"\n\n2,oops,c\n3,4,d\n': "line 7, column 'y': 'oops' is not a",
    "x,y\n1,2\n2,3\n3,oops\n": "line 4, column 'y'",
    "x,y\n1,2\n2;3\n3,4\n4,5\n": "line 3, column 'x': '2;3'",
    "x,y\n1,oops\n2,3\n3,4\n": "line 2, column 'y'",
    'x,y\n1,2\n2,"3\n3,4\n': "line 3, column 'y'",
    "\x00\x01\x02" * 50: "is not a table",
    "," * 20_000: "more than 16,384 columns",
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


@pytest.mark.parametrize("wanted", [(), ("x", "y")])
@pytest.mark.parametrize("name", SAME)
def test_another_way_of_saving_gives_the_same_numbers(path, name, wanted):
    path.write_bytes(SAME[name].encode())
    table = read_table(path, wanted)
    assert table.numbers("x").tolist() == X
    assert table.numbers("y").tolist() == Y


@pytest.mark.parametrize(("text", "cause"), REFUSED.items(), ids=range(len(REFUSED)))
def test_a_table_in_doubt_is_refused_with_its_cause(path, text, cause):
    path.write_text(text)
    with pytest.raises(ValueError, match=rf"table\.csv.*{cause}"):
        list(map(read_table(path, ["x", "y"]).numbers, "xy"))


def test_rows_set_aside_are_noted(path):
    path.write_text(SAME["mean and spread"])
    assert read_table(path).notes == (
        f"{path}, line 6 and 1 more: taken for a total, and left out",
    )


def test_a_row_of_dashes_and_blanks_gives_units(path):
    path.write_text("x,y,z\n-,,-\n1,2,3\n4,5,6\n")
    assert read_table(path).numbers("x").tolist() == [1, 4]


def test_a_last_line_that_was_cut_off_is_missing(path):
    path.write_text("x,y,z\n1,25,3\n2,26,4\n3,2")
    assert read_table(path).missing("y").tolist() == [False, False, True]


@pytest.mark.parametrize("name", ["dose", "dose in mg", "Title, with a comma\n\ndose"])
def test_one_column_keeps_its_decimal_commas(path, name):
    path.write_text(f"{name}\n1,5\n2,25\n3,5\n")
    assert read_table(path).numbers(name.split("\n")[-1]).tolist() == [1.5, 2.25, 3.5]


@pytest.mark.parametrize("header", ["0,1", "2019,2020"])
def test_columns_may_be_named_by_number(path, header):
    path.write_text(CLEAN.replace("x,y", header))
    assert read_table(path).numbers(header.split(",")[1]).tolist() == Y


@pytest.mark.parametrize(
    "text",
    [
        "1.5,10\n2,20.25\n3,35\n4,41\n",
        "1,5;10\n2;20,25\n3;35\n4;41\n",
        "  1.5  10\n  2  20.25\n  3  35\n  4  41\n",
        "A title,,\n\n1.5,10,\n2,20.25,\n3,35,\n4,41,\n",
        "1.5,10,a\n2,20.25,a\n3,35,b\n4,41,b\n",
        "1.5,10,NA\n2,20.25,1\n3,35,2\n4,41,3\n",
    ],
)
@pytest.mark.parametrize("wanted", [(), ("column 2",)])
def test_a_table_without_a_header_keeps_its_first_row(path, text, wanted):
    path.write_text(text)
    table = read_table(path, wanted)
    assert (table.numbers("column 1").tolist(), table.numbers("column 2").tolist()) == (X, Y)
    assert table.row_labels == ()
    assert "holds values" in table.notes[0]


def test_comments_above_a_table_without_a_header_are_skipped(path):
    path.write_text("# made by a script\n# version 2\n1.5 10\n2 20.25\n3 35\n4 41\n")
    assert read_table(path, ["column 2"]).numbers("column 2").tolist() == Y


@pytest.mark.parametrize("first", ["0,1", "2019,2020"])
def test_a_first_row_like_a_header_is_data_if_the_columns_are_asked_for_by_number(path, first):
    path.write_text(CLEAN.replace("x,y", first))
    assert len(read_table(path, ["column 1", "column 2"])) == 5


def test_numbers_beside_a_word_are_a_header_if_they_are_asked_for(path):
    path.write_text(NAMED.replace("x,y", "450,500"))
    assert read_table(path, ["450", "500"]).numbers("500").tolist() == Y


def test_a_row_that_equals_a_header_of_numbers_is_data(path):
    path.write_text("0,1\n2,3\n0,1\n")
    assert read_table(path).numbers("1").tolist() == [3, 1]


def test_one_column_keeps_the_spaces_in_its_name_and_dates(path):
    path.write_text("start time\n1970-01-02 12:00\n")
    assert read_table(path, ["Start time"]).numbers("start time") == [1.5]


def test_an_exact_name_wins_over_a_near_one(path):
    path.write_text("t,T,Wind Speed\n1,2,3\n")
    table = read_table(path)
    assert [table.find(name) for name in ("t", "T", "wind_speed")] == ["t", "T", "Wind Speed"]


def test_a_name_is_never_a_pattern(path):
    path.write_text("*,^a$,,column 3\n1,2,3,4\n")
    table = read_table(path)
    assert [table.numbers(name)[0] for name in table.names] == [1, 2, 3, 4]


def test_a_nameless_first_column_labels_the_rows(path):
    path.write_text(SAME["index column"])
    assert read_table(path).row_labels == ("column 1",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "Größe", "°C", "µm", "€", "año", "m²", "a–b", "±§¶×÷"])
@pytest.mark.parametrize("rows", [1, 3000])
def test_text_is_decoded_as_it_was_saved(path, encoding, word, rows):
    text = "x,y\n" + "1,2\n" * rows + f"{word},3\n"
    path.write_bytes(text.encode(encoding))
    assert read_text(path) == text


@settings(max_examples=40, deadline=None)
@given(
    rows=st.lists(st.lists(st.text('ab,;" \n', max_size=4), min_size=1, max_size=3), max_size=4),
    separator=st.sampled_from(",;\t"),
)
def test_cells_and_row_lengths_survive_any_quoting(tmp_path_factory, rows, separator):
    rows = [["1", "2", "3"]] * 20 + rows + [["1"]]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    path = tmp_path_factory.mktemp("quoting") / "table.csv"
    path.write_bytes(buffer.getvalue().encode())
    grid = read_delimited(path, read_text(path))
    read = [list(row[:width]) for row, width in zip(grid.cells.rows(), grid.widths, strict=True)]
    assert read == [[cell.strip() or None for cell in row] for row in rows]
