"""`overfit history`."""

import json

import pytest

from overfit.cli import main


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("round,fit,held\n1,0.9,0.8\n2,0.5,0.6\n3,0.3,0.7\n4,0.2,0.8\n5,0.1,0.9\n")
    return path


def run(log, *options):
    return main(["history", str(log), "--train", "fit", "--validation", "held", *options])


def test_the_report_gives_the_verdict_the_gap_and_the_next_step(log, capsys):
    assert run(log) == 0
    out = capsys.readouterr().out
    assert out.startswith("Verdict: overfit.")
    assert "a gap of 0.1" in out
    assert "Next: Keep step 2." in out


def test_json_stands_alone_beside_a_plot(log, tmp_path, capsys):
    plot = tmp_path / "run.png"
    assert run(log, "--json", "--plot", str(plot)) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["verdict"], result["best_epoch"], result["runs"]) == ("overfit", 2, 1)
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_run_that_was_never_finite_exits_0_and_can_be_drawn(log, tmp_path, capsys):
    log.write_text("epoch,fit,held\n0,nan,nan\n1,nan,nan\n")
    assert run(log, "--json", "--plot", str(tmp_path / "run.svg")) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["verdict"], result["best_epoch"]) == ("optimization_failure", None)


def test_a_log_without_losses_exits_2_and_lists_its_columns(log, capsys):
    assert main(["history", str(log)]) == 2
    out, err = capsys.readouterr()
    assert not out
    assert "log.csv has no loss column; its columns are 'round', 'fit', 'held'" in err


def test_a_missing_log_exits_2(tmp_path, capsys):
    assert run(tmp_path / "absent.csv") == 2
    assert "absent.csv" in capsys.readouterr().err


def test_the_plot_never_replaces_the_log(log):
    before = log.read_bytes()
    assert run(log, "--plot", str(log)) == 2
    assert log.read_bytes() == before
