"""`overfit fit`, run as a user runs it."""

import json
import re
import warnings
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_allclose
from scipy import stats

import overfit
from overfit.cli import main

from ...reference import reference

RNG = np.random.default_rng(0)
X = RNG.uniform(0, 10, 60)
NOISE = RNG.normal(0, 1, 60)
Y = 3 - 2 * X + 0.5 * X**2 + NOISE


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("data.csv", x=X, y=Y)


def save(name, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    with Path(name).open("w", encoding="utf-8") as file:
        file.writelines(",".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def run(capsys):
    """Run the command, and return what it printed: parsed under --json, the message on failure."""

    def command(options="", table="data.csv", columns="--y y --x x", code=0):
        assert main(["fit", str(table), *columns.split(), *options.split()]) == code
        out, err = capsys.readouterr()
        if code:
            assert not out
            return err
        return json.loads(out) if "--json" in options else out

    return command


def typed_in(text, **columns):
    """Evaluate the printed equation as someone who pastes it into Python would."""
    for symbol, meaning in re.findall(r"where (\w+) = (.*)", text):
        columns[symbol] = eval(meaning, columns)
    formula = re.search(r"(?m)^y = (.*(?:\n    .*)*)", text)[1]
    return eval(f"({formula.replace('^', '**')})", columns)


def test_auto_gives_the_textbook_curve(run):
    options = "--cv loo --max-degree 10 --json"
    result = run(options, reference("auto.csv"), "--y mpg --x horsepower")
    textbook = [24.23151, 19.24821, 19.33498, 19.42443, 19.03321]
    textbook += [18.97864, 18.83305, 18.96115, 19.06863, 19.49093]
    assert result["curve"]["values"] == list(range(11))
    assert_allclose(result["curve"]["validation_mse"][1:], textbook, rtol=0, atol=5e-6)
    assert (result["n"], result["degree"], result["curve"]["best"]) == (392, 2, 7)


def test_the_degree_and_coefficients_are_those_of_the_data(run):
    result = run("--json")
    assert (result["n"], result["degree"], result["powers"]) == (60, 2, [[0], [1], [2]])
    assert result["curve"]["values"] == list(range(16))
    assert_allclose(result["coef"], np.polyfit(X, Y, 2)[::-1], rtol=1e-10)
    assert re.search(r"(?m)^ +2 .* chosen", run())


def test_the_answer_comes_first_with_r2_and_standard_errors(run):
    line, result = stats.linregress(X, Y), run("--degree 1 --json")
    assert_allclose(result["r2"], line.rvalue**2)
    assert_allclose(result["coef_std"], [line.intercept_stderr, line.stderr])
    text = run("--degree 1")
    assert text.startswith(f"Degree 1, R² = {line.rvalue**2:.4f}")
    assert re.search(
        rf"(?s)\ny = .*\n +x +{line.slope:.6g} +{line.stderr:.3g}\n.*validation MSE", text
    )


def test_the_degree_bands_and_notes_are_those_of_the_library(run):
    x, y = np.tile(X, 2), np.tile(Y, 2)
    save("data.csv", x=x, y=y)
    model, result = overfit.fit(x, y), run("--predict data.csv --json")
    assert (result["degree"], result["notes"]) == (model.degree, list(model.notes))
    assert_allclose([row["upper"] for row in result["predictions"]], model.interval(x).upper)
    assert model.notes[0] in run()
    assert run("--degree 2 --json")["reason"].endswith("Validation agrees.")


def test_a_centred_equation_has_the_standard_errors_of_its_own_terms(run):
    x, y = np.tile(1e9 + X, 2), np.tile(Y, 2)
    save("data.csv", x=x, y=y)
    text = run()
    u = eval(re.search(r"where u = (.*)", text)[1], {"x": x})
    printed = re.findall(r"(?m)^ *(?:constant|u|u\^2) +\S+ +(\S+)$", text)
    assert_allclose(list(map(float, printed)), overfit.fit(u, y).coef_std, rtol=5e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("origin", [0, 1e9])
def test_a_dummy_keeps_its_name_and_has_no_powers(run, origin):
    on = (np.arange(120) % 3 > 0).astype(int)
    x, y = np.tile(origin + X, 2), np.tile(Y, 2) + 5 * on
    save("data.csv", x=x, on=on, y=y)
    text, model = run(columns="--y y --x x --x on"), overfit.fit(np.c_[x, on], y)
    printed = dict(re.findall(r"(?m)^ *(\S+) +\S+ +(\S+)$", text.split("\n\n")[1]))
    u = "u1" if origin else "x"
    assert list(printed) == ["constant", u, "on", f"{u}^2", f"{u}*on"]
    assert float(printed[f"{u}*on"]) == pytest.approx(model.coef_std[4], rel=5e-3)
    assert_allclose(typed_in(text, x=x, on=on), model.predict(np.c_[x, on]), atol=1e-4)


def test_logarithms_are_fitted_and_predictions_come_back_in_the_columns_units(run):
    save("data.csv", x=X, y=3 * X**2 * np.exp(0.1 * NOISE))
    save("new.csv", x=[4])
    options = "--log X --log y --degree 1 --predict new.csv"
    result, model = (
        run(f"{options} --json"),
        overfit.fit(np.log(X), np.log(3 * X**2) + 0.1 * NOISE, 1),
    )
    assert_allclose(result["coef"], model.coef)
    (row,), band = result["predictions"], model.interval(np.log([4]))
    assert (result["log"], row["x"]) == (["y", "x"], [4])
    assert_allclose(np.log([row["lower"], row["upper"]]), np.r_[band.lower, band.upper])
    assert re.search(r"\nlog\(y\) = [\d.]+ \+ [\d.]+\*log\(x\)\n", run(f"{options} --plot f.svg"))


WIDE = np.random.default_rng(1).lognormal(0, 1.5, 200)
EVEN, ERRORS = np.linspace(1, 10, 200), np.random.default_rng(2).normal(0, 0.2, 200)


@pytest.mark.parametrize(
    ("x", "y", "columns"),
    [
        (WIDE, np.log(WIDE) + ERRORS, ["x"]),
        (EVEN, np.exp(0.6 * EVEN + ERRORS), ["y"]),
        (WIDE, WIDE**1.5 * np.exp(ERRORS), ["y", "x"]),
        (EVEN, 2 * EVEN + ERRORS, []),
        (WIDE, 1 + WIDE + ERRORS, []),
        (EVEN, EVEN**2, []),
    ],
)
def test_logarithms_are_suggested_where_they_validate_clearly_better(run, x, y, columns):
    save("data.csv", x=x, y=y)
    assert run("--json")["suggested_log"] == columns
    assert re.findall(r"--log (\w)", run()) == columns
    assert not run(" ".join(f"--log {name}" for name in columns) + " --json")["suggested_log"]


def test_a_given_degree_is_shown_on_the_curve_of_the_given_folds(run):
    result = run("--degree 5 --max-degree 3 --cv 4 --json")
    expected = overfit.validation_curve(X, Y, [0, 1, 2, 3, 5], cv=4)
    assert (result["degree"], result["curve"]["values"]) == (5, [0, 1, 2, 3, 5])
    assert_allclose(result["curve"]["validation_mse"], expected.validation_mse)
    assert result["reason"] == "Degree 5, as asked. Validation would choose degree 2."


def test_a_degree_at_either_end_is_remarked_on(run):
    assert "highest tried" in run("--max-degree 1 --json")["reason"]
    save("data.csv", x=X, y=[7] * 60)
    assert "better than the mean" in run("--json")["reason"]


def test_rows_count_as_missing_only_in_the_columns_used(run):
    save("data.csv", x=["", *X[1:]], y=[*Y[:-2], "NA", "nan"], remark=[""] * 60)
    assert "57 rows used, 3 left out for missing values" in run()
    assert_allclose(run("--json")["coef"], np.polyfit(X[1:-2], Y[1:-2], 2)[::-1], rtol=1e-10)


def test_each_new_row_gets_the_textbook_interval_and_a_flag(run):
    save("new.csv", label="abc", X=[5, "", 12])
    inside, missing, outside = run("--degree 1 --predict new.csv --json")["predictions"]
    line = stats.linregress(X, Y)
    noise = np.sum((Y - line.intercept - line.slope * X) ** 2) / 58
    for row, x in (inside, 5), (outside, 12):
        variance = noise * (1 + 1 / 60 + (x - X.mean()) ** 2 / (60 * X.var()))
        bounds = stats.t.interval(0.95, 58, line.intercept + line.slope * x, variance**0.5)
        assert_allclose([row["lower"], row["upper"]], bounds)
        assert_allclose(row["prediction"], np.mean(bounds))
        assert (row["x"], row["extrapolation"]) == ([x], x > 10)
    assert (missing["line"], missing["prediction"]) == (3, None)
    assert re.search(r"\d\n.* missing input\n.* extrapolation\n", run("--predict new.csv"))


def test_an_unseen_combination_of_seen_values_is_flagged(run):
    save("data.csv", a=X, b=X + 0.1 * RNG.normal(size=60), y=Y)
    save("new.csv", b=[5, 2], a=[5, 8])
    rows = run("--predict new.csv --json", columns="--y y --x a --x b")["predictions"]
    assert [(row["x"], row["extrapolation"]) for row in rows] == [([5, 5], False), ([8, 2], True)]


@pytest.mark.parametrize("degree", [0, 2, 8, 15])
@pytest.mark.parametrize(
    ("x", "y"),
    [(X, Y), (1960 + 6 * X, Y), (1.7e9 + 1e3 * X, Y), (-1e200 * X, Y), (1e-9 * X, 1e9 + Y)],
    ids=["plain", "years", "timestamps", "huge", "tiny"],
)
def test_the_printed_equation_gives_the_predictions(run, x, y, degree):
    save("data.csv", x=x, y=y)
    expected = overfit.fit(x, y, degree).predict(x)
    assert_allclose(
        typed_in(run(f"--degree {degree}"), x=x), expected, rtol=0, atol=2e-6 * np.ptp(y)
    )


def test_an_exact_polynomial_is_written_without_rounding_error(run):
    save("data.csv", x=X, y=-3 * X**2)
    assert "\ny = -3*x^2\n" in run()


def test_an_equation_that_cannot_be_faithful_is_warned_of(capsys):
    save("data.csv", x=[*X, 1e6], y=[*Y, 3])
    assert main(["fit", "data.csv", "--y", "y", "--x", "x", "--degree", "12"]) == 0
    assert "the equation is off by" in capsys.readouterr().err


def test_the_equation_of_several_inputs_keeps_its_symbols_apart(run):
    columns = {"u1": 2000 + X, "u2": NOISE}
    save("data.csv", **columns, y=np.sin(X) * NOISE)
    expected = overfit.fit(np.column_stack([*columns.values()]), np.sin(X) * NOISE, 4).predict
    text = run("--degree 4", columns="--y y --x u2 --x u1")
    assert_allclose(typed_in(text, **columns), expected(np.c_[2000 + X, NOISE]), atol=1e-5)


def test_dates_count_in_days_from_the_first_in_both_tables(run):
    days = np.arange(60)
    save(
        "data.csv", x=[f"{date(2024, 1, 5) + timedelta(int(d)):%d/%m/%Y}" for d in days], y=2 * days
    )
    save("new.csv", x=["2024-01-15T12:00"])
    result = run("--predict new.csv --json")
    assert result["units"] == {"x": "in days since 2024-01-05"}
    assert_allclose(result["coef"], [0, 2], atol=1e-12)
    assert result["predictions"][0]["x"] == ["2024-01-15T12:00:00"]
    assert_allclose(result["predictions"][0]["prediction"], 21)
    assert "with x in days since 2024-01-05" in run("--plot dates.png")
    save("new.csv", x=[45000])
    assert "is a number, but the fit takes a date" in run("--predict new.csv", code=2)


def test_a_european_export_gives_the_clean_result(run, tmp_path):
    rows = (f"{i};{x};{y}".replace(".", ",") for i, (x, y) in enumerate(zip(X, Y, strict=True)))
    text = "Meßreihe 3;;\r\n;;\r\n; X ;Y\r\n" + "\r\n\r\n".join(rows)
    for encoding in "cp1252", "utf-8-sig", "utf-16":
        (tmp_path / "export.csv").write_bytes(text.encode(encoding))
        assert run("--json", "export.csv")["coef"] == run("--json")["coef"]


def test_one_workbook_may_hold_both_tables(run):
    with xlsxwriter.Workbook("book.xlsx") as book:
        for name, columns in ("old", [["x", *X], ["y", *Y]]), ("new", [["x", 5]]):
            sheet = book.add_worksheet(name)
            for at, column in enumerate(columns):
                sheet.write_column(0, at, column)
    assert "choose one with --predict-sheet" in run("--predict book.xlsx", "book.xlsx", code=2)
    result = run("--predict book.xlsx --predict-sheet new --json", "book.xlsx")
    assert_allclose(result["predictions"][0]["prediction"], np.polyval(np.polyfit(X, Y, 2), 5))


@pytest.mark.parametrize("columns", ["--x x", "--x x --x $z$"])
def test_the_plot_shows_the_band_and_names_as_written(run, tmp_path, columns):
    save("data.csv", **{"x": X, "$z$": NOISE, r"$\y$": Y})
    run("--predict data.csv --plot fit.svg", columns=rf"--y $\y$ {columns}")
    picture = (tmp_path / "fit.svg").read_text(encoding="utf-8")
    assert "95% for a new row" in picture
    assert "chosen: 2" in picture
    assert "<!-- residual -->" in picture
    assert ("observed" in picture) == ("z" in columns)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a,y\n1,2\n", "", "data.csv has no column 'x'; its columns are 'a', 'y'"),
        ("x,y\n1,2\n2,inf\n", "", "data.csv, line 3, column 'y' is infinite"),
        ("x,y\n1,a\n2,b\n", "", "data.csv, line 2, column 'y': 'a' is not a number"),
        ("x,y\n1,\n2,\n", "", "column 'y' has no values"),
        ("x,y\n1,2\n2,\n", "", "has 1 row(s) with no value missing"),
        ("x,y\n1,2\n2,3\n", "--cv 5", "--cv 5 needs 5"),
        ("x,y\n1,2\n0,3\n", "--log x", "line 3, column 'x' is not positive"),
        ("x,y\n2024-01-01,2\n2024-01-02,3\n", "--log x", "needs to hold numbers"),
        ("x,y,z\n1,2,3\n2,3,4\n", "--log z", "must also be named with --y or --x"),
        ("x,y\n1,2\n2,3\n", "--x Y", "'y' is named twice"),
        ("x,y\n1,2\n2,3\n", "--degree 99999999", "coefficients"),
        ("x,y\n1,2\n2,3\n", "--predict absent.csv", "absent.csv: No such file"),
        ("x,y\n1,2\n2,3\n", "--plot data.csv", "is also an input"),
    ],
)
def test_bad_input_exits_2_with_its_cause(run, tmp_path, text, options, cause):
    (tmp_path / "data.csv").write_text(text)
    assert cause in run(options, code=2)
    assert (tmp_path / "data.csv").read_text() == text


@pytest.mark.parametrize("option", ["--degree -1", "--degree 1.5", "--cv 1", "--max-degree x"])
def test_a_bad_option_is_named(run, capsys, option):
    with pytest.raises(SystemExit, match="2"):
        run(option)
    assert "whole number" in capsys.readouterr().err


def test_a_rank_warning_names_the_column(capsys):
    save("flat.csv", x=X, batch=[5] * 60, y=Y)
    with warnings.catch_warnings(action="always"):
        assert main(["fit", "flat.csv", "--y", "y", "--x", "x", "--x", "batch"]) == 0
    assert "column 'batch' is constant" in capsys.readouterr().err


def test_true_and_false_are_one_and_zero(run):
    save("flags.csv", x=X > 5, y=3 + 2 * (X > 5))
    save("new.csv", x=["yes", "FALSE"])
    result = run("--predict new.csv --json", "flags.csv")
    assert_allclose([row["prediction"] for row in result["predictions"]], [5, 3])


@pytest.mark.parametrize("form", ["{y}{m:02}", "{y}Q{q}", "{y}-Q{q}", "Q{q} {y}"])
def test_months_and_quarters_stand_for_their_first_day(run, form):
    days = [date(2020 + n // 4, 1 + n % 4 * 3, 1) for n in range(12)]
    cells = [form.format(y=day.year, m=day.month, q=day.month // 3 + 1) for day in days]
    save("periods.csv", x=cells, y=[1 + (day - days[0]).days for day in days])
    assert_allclose(run("--json", "periods.csv")["coef"], [1, 1])


def test_a_month_with_two_digits_after_it_asks_for_the_year(run):
    save("months.csv", x=["Jan-20", "Feb-20", "Mar-20"], y=[1, 2, 4])
    assert "write the year in full" in run(table="months.csv", code=2)


def test_two_names_in_one_option_are_not_taken_for_the_header(run):
    save("whole.csv", x=[1, 2, 3], y=[2, 4, 7])
    assert "no column 'x,y'" in run(table="whole.csv", columns="--y y --x x,y", code=2)


@pytest.mark.parametrize(
    "hours", [[21, 22, 23, 24, 25, 26], [8, 12, 16, 8, 12, 16], [14, 15, 1, 9]]
)
def test_only_times_that_run_through_midnight_go_on_past_24(run, hours):
    save("times.csv", x=[f"{hour % 24}:00" for hour in hours], y=hours)
    result = run("--degree 1 --predict times.csv --json", "times.csv")
    assert_allclose([row["prediction"] for row in result["predictions"]], hours)
    assert_allclose(result["coef"], [0, 1], atol=1e-9)
