"""`overfit diagnose`, as a user runs it."""

import json

import numpy as np
import polars as pl
import pytest

from overfit.cli import main
from overfit.tools.diagnosis.command import MODEL_NAMES
from overfit.tools.diagnosis.named_models import MODELS, preset

HEADER = "Id,size,town,sold,price,band"


def lines(n=80):
    """Prices that depend on size and town, with gaps in both."""
    rng = np.random.default_rng(0)
    for row in range(n):
        size, town = rng.uniform(1, 9), rng.integers(3)
        price = 10 * size + 20 * town + rng.normal(0, 5)
        sold = np.datetime64("2020-01-01") + np.timedelta64(rng.integers(300), "D")
        cells = [row, f"{size:.2f}", ["Ayr", "Bath", "Cork"][town], sold, f"{price:.2f}"]
        if row % 40 in (1, 2):
            cells[row % 40] = ""
        yield ",".join(map(str, [*cells, "high" if price > 70 else "low"]))


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "houses.csv"
    path.write_text("\n".join([HEADER, *lines()]))
    return path


@pytest.fixture
def run(table, capsys):
    def run(options):
        return main(["diagnose", str(table), *options.split()]), *capsys.readouterr()

    return run


def test_text_dates_and_gaps_are_handled_and_identifiers_left_out(run):
    code, out, err = run("--y price --drop band --model ridge --set alpha=1e4 --json")
    report = json.loads(out)
    assert (code, report["verdict"], report["rows"]) == (0, "underfit", 80)
    assert report["levers"][0]["setting"] == "alpha"
    assert report["levers"][0]["validation_error"] < 100  # without the town it would be 290
    assert "left out 'Id'" in err


def test_the_row_numbers_that_r_writes_are_left_out(run, table):
    table.write_text(table.read_text().replace("Id", "rownames", 1))
    assert "left out 'rownames'" in run("--y price --model ridge --cv 2")[2]


def test_text_is_classified_and_the_plot_is_saved(run, tmp_path):
    code, out, _ = run(f"--y band --x size --x town --model knn --cv 3 --plot {tmp_path}/p.png")
    assert code == 0
    assert "(error rate;" in " ".join(out.split())
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_another_way_of_saving_gives_the_same_report(run, table):
    options = "--y price --x size --x town --model tree --cv 3 --json"
    clean = json.loads(run(options)[1])
    text = table.read_text().replace(",", ";").replace(".", ",").replace("Cork", "CORK", 3)
    table.write_text(f"House sales\n\n{text}\n\n", encoding="utf-16")
    assert json.loads(run(options)[1]) == clean


def test_column_order_and_empty_columns_change_nothing(run, table):
    options = "--y price --drop band --model tree --cv 3 --json"
    clean = run(options)[1]
    rows = [line.split(",")[::-1] for line in table.read_text().splitlines()]
    notes = ["note"] + [""] * 80
    table.write_text("\n".join(",".join([*row, n]) for row, n in zip(rows, notes, strict=True)))
    assert run(options)[1] == clean


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore:.*rank")
@pytest.mark.parametrize("name", MODEL_NAMES.split())
def test_every_named_model_learns_from_numbers_with_gaps_and_text(name):
    assert MODEL_NAMES.split() == list(MODELS)
    size = np.linspace(0, 10, 60)
    x = pl.DataFrame({"size": [None, *size[1:].tolist()], "town": ["a", "b"] * 30})
    for classify, y in enumerate([size, size > 5]):
        if MODELS[name][classify] is not None:
            assert preset(name, bool(classify), [], x).fit(x, y).score(x, y) > 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--y cost --model tree", "no column 'cost'"),
        ("--y band --model lasso", "line 2, column 'band'"),
        ("--y price --model logistic", "too many to be classes"),
        ("--y price --x price --model tree", "both --y and --x"),
        ("--y price --model tree --set depth=3", "max_depth"),
        ("--y price --model tree --set max_depth=-1", "houses.csv: the model could not be fitted"),
        ("--y price --model tree --groups town", "line 4, column 'town': the group is missing"),
        ("--y price --model tree --scoring nonsense", "nonsense"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(run, options, message):
    code, out, err = run(options)
    assert (code, out) == (2, "")
    assert message in err
