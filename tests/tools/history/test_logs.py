"""Each framework's log, as it is written and as people save it again."""

import csv
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import overfit

from ...reference import reference

NAN = float("nan")
TRAIN = [1.0, 0.7, 0.5, 0.4, 0.32, 0.26, 0.21, 0.17]
VALIDATION = [1.0, 0.75, 0.6, 0.55, 0.58, 0.63, 0.7, 0.78]
ROWS = list(zip(range(8), TRAIN, VALIDATION, strict=True))
OVERFIT = ("overfit", 3, 1)


def answer(result):
    return result.verdict, result.best_epoch, result.runs


@pytest.fixture
def read(tmp_path):
    """Judge rows under a header, or with no header some JSON."""

    def read(header, rows, **options):
        path = tmp_path / "training.log"
        if header:
            lines = [header, *(",".join(map(str, row)) for row in rows)]
            path.write_text("\n".join(lines) + "\n")
        else:
            path.write_text(rows if isinstance(rows, str) else json.dumps(rows))
        return overfit.history(path, **options)

    return read


def samples():
    for name, expected in json.loads(reference("logs/expected.json").read_text()).items():
        yield (
            reference(f"logs/{name}"),
            tuple(expected[k] for k in ("verdict", "best_epoch", "runs")),
        )


def test_sample_logs_give_their_expected_answers():
    for path, expected in samples():
        assert answer(overfit.history(path)) == expected, path.name


def test_sample_logs_saved_again_by_a_spreadsheet_give_the_same_answers(tmp_path):
    for path, expected in samples():
        if path.suffix == ".csv":
            frame = pd.read_csv(path, skipinitialspace=True)
        else:
            log = json.loads(path.read_text())
            frame = pd.DataFrame(log.get("log_history", log))
        copy, workbook = tmp_path / "copy.csv", tmp_path / "copy.xlsx"
        frame.to_excel(workbook, index=False, engine="xlsxwriter")
        options = {"sep": ";", "decimal": ",", "encoding": "utf-8-sig", "quoting": csv.QUOTE_ALL}
        frame.to_csv(copy, **options)
        for saved in (copy, workbook, frame):
            assert answer(overfit.history(saved)) == pytest.approx(expected), (path.name, saved)


@pytest.mark.parametrize(
    "header",
    [
        "epoch,loss,val_loss",
        "Epoch,Training Loss,Validation Loss",
        "epochs,trainLoss,validLoss",
        "epoch,Loss/train,Loss/val",
        "epoch,trainloss,valloss",
        "epoch,train/total_loss,eval/total_loss",
        "epoch,train_loss,test_loss",
        "iteration,train_ce_loss,dev_ce_loss",
        ",loss,val_loss",
    ],
)
def test_losses_are_found_under_their_usual_names(read, header):
    result = read(header, ROWS)
    assert answer(result) == OVERFIT
    assert result.train_loss == 0.4


def test_the_total_is_preferred_to_its_parts_and_to_figures_about_it(read):
    header = "epoch,loss,val_loss,head_loss,val_head_loss,best_val_loss,test_loss,val_loss_step"
    assert answer(read(header, [(*row, 1, 2, 3, 4, 5) for row in ROWS])) == OVERFIT


def test_parts_without_a_total_must_be_named_and_are_then_added(read):
    header, rows = "epoch,loss,val_a_loss,val_b_loss", [(*row, 1) for row in ROWS]
    with pytest.raises(ValueError, match="no total: 'val_a_loss', 'val_b_loss'"):
        read(header, rows)
    assert read(header, rows, validation=["val_a_loss", "val_b_loss"]).validation_loss == 1.55


def test_a_log_with_no_loss_lists_its_columns_and_the_user_can_name_them(read):
    rows = [(100 * n, train, validation) for n, train, validation in ROWS]
    with pytest.raises(ValueError, match="no loss column; its columns are 'trees', 'fit', 'oob'"):
        read("trees,fit,oob", rows)
    assert (
        read("trees,fit,oob", rows, train="fit", validation="OOB", epoch="trees").best_epoch == 300
    )


def test_a_named_column_is_paired_with_its_twin(read):
    rows = [(*row, 5, 6) for row in ROWS]
    assert read("epoch,mse,val_mse,loss,val_loss", rows, validation="val_mse").train_loss == 0.4


def test_an_unclear_training_loss_is_left_out_and_noted(read):
    result = read("epoch,g_loss,val_loss,d_loss", [(*row, 1) for row in ROWS])
    assert (*answer(result), result.gap) == (*OVERFIT, None)
    assert "No training loss" in result.notes[0]


def test_only_the_last_run_is_judged(read):
    earlier = [(0, 0.2, 0.1), (1, NAN, NAN)]
    assert answer(read("epoch,loss,val_loss", earlier * 2 + ROWS)) == ("overfit", 3, 3)


def test_epochs_may_be_written_as_progress(read):
    rows = [(f"{n + 1}/8", train, validation) for n, train, validation in ROWS]
    assert read("epoch,loss,val_loss", rows).best_epoch == 4


@pytest.mark.parametrize("interleaved", [True, False])
def test_one_loss_column_is_split_by_its_phase(read, interleaved):
    rows = [(n, "train", t) for n, t, _ in ROWS] + [(n, "Val", v) for n, _, v in ROWS]
    if interleaved:
        rows.sort(key=lambda row: row[0])
    result = read("epoch,phase,loss", rows)
    assert (*answer(result), result.train_loss) == (*OVERFIT, 0.4)


@pytest.mark.parametrize("blank", ["NA", "", "nan"])
def test_epochs_without_validation_are_not_failures(read, blank):
    rows = [(n, 1 / (n + 1), blank if n % 2 == 0 else VALIDATION[n // 2]) for n in range(17)]
    assert answer(read("epoch,loss,val_loss", rows)) == ("overfit", 7, 1)


@pytest.mark.parametrize("spelling", ["nan", "inf", "-nan", ""])
def test_divergence_is_seen_even_where_nan_was_saved_as_nothing(read, spelling):
    rows = [(*row, 0.5) for row in ROWS] + [(8, spelling, spelling, 0.1)]
    assert read("epoch,loss,val_loss,accuracy", rows).verdict == "optimization_failure"


def test_keras_on_windows_ends_lines_with_two_carriage_returns(tmp_path):
    lines = ["epoch,loss,val_loss", *(",".join(map(str, row)) for row in ROWS), ""]
    path = tmp_path / "log.csv"
    path.write_bytes("\r\r\n".join(lines).encode())
    assert answer(overfit.history(path)) == OVERFIT


def test_a_line_still_being_written_is_ignored(read):
    assert answer(read("epoch,loss,val_loss", [*ROWS, (8, 0.1)])) == OVERFIT


def lightning_rows(n, train, validation):
    step = 100 * n + 99
    return [("", step, "", "", 0.01), (n, step, "", validation, ""), (n, step, train, "", "")]


@pytest.mark.parametrize("afterwards", [[], [(8, 800, "", 0.1, "")], [(3, 400, "", 0.1, "")]])
def test_lightning_validation_after_training_is_not_part_of_the_curve(read, afterwards):
    rows = [line for row in ROWS for line in lightning_rows(*row)] + afterwards
    result = read("epoch,step,train_loss,val_loss,lr-Adam", rows)
    assert (*answer(result), result.best_step, result.train_loss) == (*OVERFIT, 399, 0.4)


@pytest.mark.parametrize("batches", [1, 2])
def test_lightning_may_log_training_less_often_than_validation(read, batches):
    rows = [(n, batches * (n + 1) - 1, train if n == 1 else "", v) for n, train, v in ROWS]
    result = read("epoch,step,train_loss,val_loss", rows)
    assert (*answer(result), len(result.validation.values)) == (*OVERFIT, 8)


def test_lightning_validation_batches_are_averaged(read):
    rows = []
    for n, train, validation in ROWS:
        rows += [
            (n, 100 * n, train, ""),
            ("", 2 * n, "", 0.1),
            ("", 2 * n + 1, "", 2 * validation - 0.1),
        ]
    result = read("epoch,step,train_loss,val_loss", rows)
    assert answer(result) == OVERFIT
    assert result.validation_loss == pytest.approx(0.55)


def test_validation_within_one_epoch_keeps_its_points_and_names_the_step(read):
    rows = [(0, 100 * n, train, validation) for n, train, validation in ROWS]
    result = read("epoch,step,train_loss,val_loss", rows)
    assert (*answer(result), result.best_step, result.train_loss) == ("overfit", 0, 1, 300, 0.4)


@pytest.mark.parametrize(("box", "cls"), [("box_loss", "cls_loss"), ("box_om", "cls_oo")])
def test_ultralytics_parts_are_added_and_the_best_map_is_noted(read, box, cls):
    header = f"epoch,train/{box},train/{cls},metrics/mAP50-95(B),val/{box},val/{cls},lr/pg0"
    result = read(header, [(n, t, 1, -abs(n - 5), 2, v, 0.01) for n, t, v in ROWS])
    assert (*answer(result), result.train_loss, result.validation_loss) == (*OVERFIT, 1.4, 2.55)
    assert "highest at epoch 5" in result.notes[0]


def test_ultralytics_zeros_are_epochs_without_validation(read):
    rows = [(n, train, validation * (n == 7), 0.01) for n, train, validation in ROWS]
    assert answer(read("epoch,train/loss,val/loss,lr/pg0", rows)) == ("inconclusive", 7, 1)


@pytest.mark.parametrize(
    ("scores", "peak"),
    [
        ("metrics/mAP50-95(B),metrics/mAP50-95(M)", 5),
        ("metrics/mAP_0.5:0.95,metrics/mAP_0.5", 2),
        ("metrics/accuracy_top1,metrics/accuracy_top5", 5),
    ],
)
def test_ultralytics_note_follows_the_scores_that_choose_its_weights(read, scores, peak):
    rows = [(*row, -abs(row[0] - 2), -2 * abs(row[0] - 5), 0.01) for row in ROWS]
    result = read(f"epoch,train/loss,val/loss,{scores},lr/pg0", rows)
    assert f"highest at epoch {peak}" in result.notes[0]


def test_ultralytics_that_never_computes_validation_loss_still_gives_its_best_map(read):
    rows = [(n, train, -abs(n - 5), 0, 0.01) for n, train, _ in ROWS]
    result = read("epoch,train/box_loss,metrics/mAP_0.5:0.95,val/box_loss,x/lr0", rows)
    assert answer(result) == ("inconclusive", None, 1)
    assert "0 throughout" in result.notes[0]
    assert "highest at epoch 5" in result.notes[1]


def test_ultralytics_part_that_is_never_validated_is_not_in_the_gap(read):
    header = "epoch,train/box_loss,val/box_loss,train/sem_loss,val/sem_loss"
    assert read(header, [(*row, 5, 0) for row in ROWS]).gap == pytest.approx(0.15)


@pytest.mark.parametrize(
    ("clock", "floor", "overfitting", "warned"),
    [("", 0.56, False, True), ("time", 0.56, True, True), ("time", 0.2, True, False)],
)
def test_old_ultralytics_classifiers_gap_is_not_overfitting(
    read, clock, floor, overfitting, warned
):
    header = f"epoch,train/loss,metrics/accuracy_top1,val/loss,lr/pg0,{clock or 'lr/pg1'}"
    result = read(header, [(n, 0.3**n, 0.99, floor + 0.3**n, 0.01, 1) for n in range(12)])
    assert result.verdict == "plateau"
    assert ("overfitting" in result.evidence) == overfitting
    assert any("softmax twice" in note for note in result.notes) == warned
    assert "larger model" not in result.next_step


def test_a_recent_ultralytics_classifier_with_a_narrow_gap_is_not_warned(read):
    header = "epoch,train/loss,val/loss,metrics/accuracy_top1,lr/pg0,time"
    result = read(header, [(n, train + 1, train + 1.1, 0.9, 0.01, n) for n, train, _ in ROWS])
    assert not any("softmax" in note for note in result.notes)


def test_transformers_evaluation_sets_are_added_across_their_entries():
    log = []
    for n, train, validation in ROWS:
        log += [{"epoch": n, "loss": train}, {"epoch": n, "eval_news_loss": validation}]
        log += [{"epoch": n, "eval_code_loss": 1}]
    with pytest.raises(ValueError, match="repeat that option to add them up"):
        overfit.history(log)
    result = overfit.history(log[:-1], validation=["eval_code_loss", "eval_news_loss"])
    assert answer(result) == OVERFIT
    assert list(result.validation.values) == [1 + loss for loss in VALIDATION[:-1]]


def entries(train=TRAIN, validation=VALIDATION, **extra):
    log = []
    for n, (t, v) in enumerate(zip(train, validation, strict=True)):
        when = {"epoch": (n + 1) / 2, "step": 10 * (n + 1)}
        log += [{"loss": t, **when, **extra}, {"eval_loss": v, **when}]
    return [*log, {"train_loss": 9.0, "train_runtime": 1.0, **when}, {"eval_loss": 0.1, **when}]


def test_transformers_closing_entries_are_not_part_of_the_curves(read):
    result = read(None, {"log_history": entries()})
    assert (*answer(result), result.best_step) == ("overfit", 2, 1, 40)
    assert list(result.training.values) == TRAIN
    assert list(result.validation.values) == VALIDATION


def test_transformers_training_that_resumes_after_closing_counts():
    log = entries()
    summary = {**log[-2], "epoch": 1, "step": 20}
    result = overfit.history([*log[:4], summary, *log[5:16]])
    assert list(result.validation.values) == VALIDATION


@pytest.mark.parametrize(
    ("train", "extra", "verdict"),
    [
        ([2, 1.5, 1.2, 0, 0, 0], {"grad_norm": NAN}, "optimization_failure"),
        ([2, 1.5, 1.2, 0, 0, 0], {}, "optimization_failure"),
        ([2, 0.1, 1e-4, 0, 0, 0], {"grad_norm": 1e-5}, "inconclusive"),
        ([2, 0.1, 1e-4, 0, 0, 0], {}, "inconclusive"),
    ],
)
def test_transformers_zero_loss_is_nan_only_on_evidence(read, train, extra, verdict):
    log = entries(train, [None] * 6, **extra)[:-1]
    assert read(None, {"log_history": log}).verdict == verdict


KERAS = {"loss": TRAIN, "val_loss": VALIDATION}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(KERAS),
        "\ufeff" + json.dumps({"history": KERAS, "params": {"epochs": 8}}, indent=2),
        json.dumps({"train": {"loss": TRAIN}, "val": {"loss": VALIDATION}}),
        json.dumps({**KERAS, "classes": list("abcdefghijk"), "best_val_loss": 0.55}),
        json.dumps({**KERAS, "batch_loss": [1.0] * 80}),
        pd.DataFrame(KERAS).to_json(),
        pd.DataFrame(KERAS).to_json(orient="records"),
        pd.DataFrame(KERAS).to_json(orient="records", lines=True),
    ],
    ids=range(8),
)
def test_json_in_its_usual_shapes(tmp_path, text):
    path = tmp_path / "history"
    path.write_text(text, encoding="utf-8")
    assert answer(overfit.history(path)) == OVERFIT


def test_a_shorter_validation_list_was_measured_every_few_epochs():
    result = overfit.history({"loss": 1 / np.arange(1, 26), "val_loss": VALIDATION})
    assert answer(result) == ("overfit", 11, 1)
    assert "one every 3 epochs" in result.notes[0]


@pytest.mark.parametrize("kind", [tuple, iter, pd.Series, np.float32, np.vstack])
def test_losses_may_be_any_sequence(kind):
    assert answer(overfit.history(kind(TRAIN), kind(VALIDATION))) == OVERFIT


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TRAIN, VALIDATION[:7]), "7 values for 8 epochs"),
        ((TRAIN, ["low"] * 8), "entry 1 of 'validation_losses': 'low' is not a number"),
        ((TRAIN, 0.5), "must be a sequence"),
        (([], []), "no losses"),
        ((TRAIN,), "neither a list of entries nor"),
    ],
)
def test_bad_sequences_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        overfit.history(*arguments)


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        (None, '{"loss": [1,\n 2', "line 2: not JSON"),
        (None, '{"log_history": []}', "no loss column"),
        (None, '{"loss": [[1, 2], [3, 4]]}', "entry 1 of 'loss'"),
        ("epoch,loss,val_loss", [*ROWS, (8, 0.1, "oops")], "line 10, column 'val_loss'"),
    ],
)
def test_bad_files_are_refused_with_the_place(read, header, rows, message):
    with pytest.raises(ValueError, match=f"training.log.*{message}"):
        read(header, rows)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_nan_in_a_data_frame_is_a_gap_unless_a_full_column_ends_in_it(frame):
    sparse = [NAN if n % 2 == 0 else loss for n, loss in enumerate(VALIDATION)]
    assert answer(overfit.history(frame({"loss": TRAIN, "val_loss": sparse}))) == OVERFIT
    ended = {name: [*losses, NAN] for name, losses in KERAS.items()}
    assert overfit.history(frame(ended)).verdict == "optimization_failure"
    tested = {**ended, "test_loss": [NAN] * 8 + [0.6]}
    assert answer(overfit.history(frame(tested))) == OVERFIT


def test_a_data_frame_may_keep_its_epochs_in_the_index():
    frame = pd.DataFrame(KERAS, index=pd.RangeIndex(1, 9, name="epoch"))
    assert overfit.history(frame).best_epoch == 4


def test_the_table_on_a_transformers_model_card(tmp_path):
    path = tmp_path / "README.md"
    path.write_text(
        "| Training Loss | Epoch | Step | Validation Loss |\n|:---:|:---:|:---:|:---:|\n"
        "| No log | 1.0 | 230 | 0.40 |\n| No log | 2.0 | 460 | 0.52 |\n| 0.3 | 3.0 | 690 | 0.71 |\n"
    )
    assert answer(overfit.history(path)) == ("overfit", 1, 1)


@pytest.mark.parametrize(
    "line", ["9/9 - 1s - loss: 0.5 - val_loss: 0.6", "{'loss': 0.5, 'epoch': 1.0}", "loss=0.5"]
)
def test_console_output_is_refused_as_such(read, line):
    with pytest.raises(ValueError, match=r"console output.*trainer_state\.json"):
        read(None, f"{line}\n" * 5)
