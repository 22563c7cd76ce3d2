"""Resumed runs, scores, boosters, long tables and TensorBoard's files."""

import sys

import numpy as np
import pandas as pd
import pytest
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary import Writer
from tensorboard.summary.writer.event_file_writer import EventFileWriter

import overfit

from .test_logs import OVERFIT, TRAIN, VALIDATION, answer

TRAIN, VALIDATION, EPOCH = np.array(TRAIN), np.array(VALIDATION), np.arange(8)


def judged(options=(), **columns):
    return overfit.history(pd.DataFrame(columns), **dict(options))


def test_a_resumed_run_is_one_run_without_the_epochs_that_it_redid():
    rows = np.r_[0:6, 4:7, 5:8]
    validation = VALIDATION[rows]
    validation[5] = 0.01  # lost with the first crash
    result = judged(epoch=rows, loss=TRAIN[rows], val_loss=validation)
    assert answer(result) == OVERFIT
    assert list(result.validation.values) == list(VALIDATION)


def test_a_new_run_may_itself_be_resumed():
    rows = np.r_[0:8, 0:6, 4:8]
    result = judged(epoch=rows, loss=TRAIN[rows], val_loss=VALIDATION[rows])
    assert (*answer(result), len(result.training.values)) == ("overfit", 3, 2, 8)


@pytest.mark.parametrize("by_phase", [True, False])
def test_a_resumed_run_may_list_all_of_training_before_validation(by_phase):
    log = [
        {"epoch": n, "phase": side, "loss" if by_phase else f"{side}_loss": losses[n]}
        for side, losses in [("train", TRAIN), ("val", VALIDATION)]
        for n in np.r_[0:6, 4:8]
    ]
    result = overfit.history(log)
    assert (*answer(result), len(result.training.values)) == (*OVERFIT, 8)


def test_a_run_goes_on_while_its_steps_rise():
    result = judged(epoch=[0, 1, 2, 3, 4, 0, 1, 2], step=EPOCH, loss=TRAIN, val_loss=VALIDATION)
    assert (*answer(result), result.best_step) == (*OVERFIT, 3)


def test_an_epoch_that_never_changes_counts_nothing():
    assert answer(judged(epoch=1, loss=TRAIN, val_loss=VALIDATION)) == OVERFIT


@pytest.mark.parametrize(
    "name", ["acc", "Accuracy", "acc1", "auc", "f1_score", "R2", "mIoU", "dice", "neg_log_loss"]
)
def test_a_score_is_known_by_its_name(name):
    result = judged(**{name: 5 - TRAIN, f"val_{name}": 5 - VALIDATION})
    assert (*answer(result), result.metric) == (*OVERFIT, "score")
    assert result.gap == pytest.approx(0.15)


@pytest.mark.parametrize("name", ["mse", "RMSE", "error", "perplexity", "dice_loss"])
def test_an_error_is_judged_before_a_score(name):
    result = judged(acc=EPOCH, val_acc=EPOCH, **{name: TRAIN, f"val_{name}": VALIDATION})
    assert (*answer(result), result.validation.name) == (*OVERFIT, f"val_{name}")


@pytest.mark.parametrize("name", ["top1", "F1Score", "exact_match", "sensitivity", "c_index"])
def test_a_score_with_a_rarer_name_is_found_beside_the_clocks(name):
    clocks = {"epoch": EPOCH, "train_time": 9, "val_time": 1}
    result = judged(**clocks, **{name: 1 - TRAIN, f"val_{name}": 1 - VALIDATION})
    assert (*answer(result), result.metric) == (*OVERFIT, "score")


@pytest.mark.parametrize("name", ["brier_score", "fid_score", "bce", "logcosh"])
def test_an_error_with_a_rarer_name_is_no_score(name):
    result = judged(**{name: TRAIN, f"val_{name}": VALIDATION})
    assert (*answer(result), result.metric) == (*OVERFIT, "loss")


def test_a_mapping_may_hold_series():
    log = {"loss": pd.Series(TRAIN), "val_loss": pd.Series(VALIDATION)}
    assert answer(overfit.history(log)) == OVERFIT


def test_a_named_score_is_judged_with_its_twin():
    columns = {"loss": EPOCH, "val_loss": EPOCH, "acc": 1 - TRAIN, "val_acc": 1 - VALIDATION}
    result = judged({"validation": "val_acc"}, **columns)
    assert (*answer(result), result.training.name) == (*OVERFIT, "acc")


def test_a_lone_validation_score_is_read_beside_training_loss_with_no_gap():
    result = judged(loss=TRAIN, val_accuracy=1 - VALIDATION)
    assert (*answer(result), result.gap) == (*OVERFIT, None)
    assert "score fell from 0.45 to 0.22 while training loss fell" in result.evidence


def test_a_series_is_known_by_its_name():
    curves = pd.Series(-TRAIN, name="r2"), pd.Series(-VALIDATION, name="val_r2")
    assert answer(overfit.history(*curves)) == OVERFIT


@pytest.mark.parametrize(
    "log",
    [
        {"validation_0": {"rmse": TRAIN}, "validation_1": {"rmse": VALIDATION}},
        {"validation_0": {"rmse": VALIDATION}, "validation_1": {"rmse": TRAIN}},
        {"validation_0": {"auc": 1 - TRAIN}, "validation_1": {"auc": 1 - VALIDATION}},
        {"validation_0": {"my_own": TRAIN}, "validation_1": {"my_own": VALIDATION}},
        {"validation_0": {"mlogloss": VALIDATION}},
        {"train": {"logloss": TRAIN}, "eval": {"auc": EPOCH, "logloss": VALIDATION}},
        {"training": {"l2": TRAIN}, "valid_1": {"l2": -EPOCH}, "valid_2": {"l2": VALIDATION}},
        {"learn": {"MultiClass": TRAIN}, "validation": {"MultiClass": VALIDATION}},
        {"train": {"error@0.7": TRAIN}, "test": {"error@0.7": VALIDATION}},
        {"train": {"huber": TRAIN}, "valid": {"huber": VALIDATION}},
        {"validation_0": {"pre@3": 1 - TRAIN}, "validation_1": {"pre@3": 1 - VALIDATION}},
        {"valid l2-mean": VALIDATION, "valid l2-stdv": EPOCH},
        pd.DataFrame({"train-rmse-mean": TRAIN, "test-rmse-mean": VALIDATION, "test-rmse-std": 1}),
    ],
    ids=range(13),
)
def test_a_booster_is_told_how_many_rounds_to_set(log):
    result = overfit.history(log)
    assert (result.verdict, result.unit, result.best_epoch) == ("overfit", "round", 4)
    assert "(n_estimators, or iterations) to 4." in result.next_step


def long_table(key="key"):
    wide = pd.DataFrame({"step": EPOCH, "train_loss": TRAIN, "val_loss": VALIDATION, "lr": 0.1})
    return wide.melt("step", var_name=key)


@pytest.mark.parametrize("key", ["key", "metric", "tag", "variable"])
def test_a_long_table_is_read_in_any_order(key, tmp_path):
    table = long_table(key)
    for rows in table, table.sort_values("step"), table.sample(frac=1, random_state=0):
        rows.to_csv(tmp_path / "log.csv", sep=";", decimal=",")
        result = overfit.history(tmp_path / "log.csv")
        assert (*answer(result), result.train_loss) == (*OVERFIT, 0.4)


def test_the_runs_of_a_long_table_are_kept_apart_by_their_ids():
    runs = long_table().assign(run_id="z", value=0.1), long_table().assign(run_id="a")
    table = pd.concat(runs).sort_values("step", kind="stable")
    assert answer(overfit.history(table)) == ("overfit", 3, 2)


@pytest.mark.parametrize("names", [("train", "val"), ("train/own", "eval/own")])
def test_a_side_is_name_enough_where_no_metric_is_known(names):
    assert answer(overfit.history(dict(zip(names, (TRAIN, VALIDATION), strict=True)))) == OVERFIT


def test_a_long_table_may_hold_two_runs_or_no_steps_or_a_split():
    table = long_table()
    assert answer(overfit.history(pd.concat([table.assign(value=0.1), table]))) == ("overfit", 3, 2)
    assert answer(overfit.history(table.assign(step=0))) == OVERFIT
    split = table.assign(split=table.key.str.removesuffix("_loss"), key="loss")
    assert answer(overfit.history(split)) == OVERFIT


@pytest.mark.parametrize("labels", [["train", "valid"], ["Training loss", "Validation loss"]])
def test_a_column_may_give_the_type_of_each_loss(labels):
    columns = {"Loss type": np.repeat(labels, 8), "Loss": np.r_[TRAIN, VALIDATION]}
    assert answer(judged(epoch=np.r_[EPOCH, EPOCH], **columns)) == OVERFIT


@pytest.mark.parametrize(
    ("side", "value", "more"),
    [("variable", "loss", {}), ("split", "value", {}), ("data", "value", {"metric": "loss"})],
)
def test_a_melted_table_is_read(side, value, more):
    wide = pd.DataFrame({"epoch": EPOCH, "training": TRAIN, "validation": VALIDATION})
    result = overfit.history(wide.melt("epoch", var_name=side, value_name=value).assign(**more))
    assert (*answer(result), result.train_loss) == (*OVERFIT, 0.4)


def write_events(folder, events):
    """As PyTorch writes them. Keras writes tensors, as `Writer` does."""
    writer = EventFileWriter(str(folder))
    for tag, step, value in events:
        writer.add_event(
            Event(step=step, summary=Summary(value=[{"tag": tag, "simple_value": value}]))
        )
    writer.close()
    return max(folder.iterdir())


@pytest.mark.parametrize("batches", [1, 10])
def test_an_event_file_is_read_even_if_training_counts_batches(tmp_path, batches):
    events = [("Loss/train", step, TRAIN[step // batches]) for step in range(8 * batches)]
    file = write_events(
        tmp_path / "train", events + [("Loss/val", *p) for p in enumerate(VALIDATION)]
    )
    with file.open("ab") as unfinished:
        unfinished.write(b"\x20\0\0")
    for path in file, file.parent:
        result = overfit.history(path)
        assert (*answer(result), result.train_loss) == (*OVERFIT, pytest.approx(0.4))


def test_the_two_folders_that_keras_writes_are_one_run(tmp_path):
    for side, losses in ("train", TRAIN), ("validation", VALIDATION):
        writer = Writer(str(tmp_path / side))
        for epoch, loss in enumerate(losses):
            writer.add_scalar("epoch_loss", loss, epoch)
        writer.close()
    for path in tmp_path, next((tmp_path / "validation").iterdir()):
        result = overfit.history(path)
        assert (*answer(result), result.train_loss) == (*OVERFIT, pytest.approx(0.4))
        assert result.unit == "epoch"


def test_event_files_that_cannot_be_read_get_a_message(tmp_path, monkeypatch):
    (file := tmp_path / "events.out.tfevents.1").write_bytes(b"not a record" * 9)
    with pytest.raises(ValueError, match="holds no TensorBoard scalars"):
        overfit.history(file)
    monkeypatch.setitem(sys.modules, "tensorboard.util.tensor_util", None)
    with pytest.raises(ValueError, match="needs the extra `logs`"):
        overfit.history(file)


def detector(**columns):
    return judged(**{"train/box_loss": TRAIN, "val/box_loss": VALIDATION, **columns})


@pytest.mark.parametrize("broken", [np.inf, 0])
def test_an_ultralytics_part_that_is_never_measured_is_named(broken):
    result = detector(**{"train/cls_loss": 1, "val/cls_loss": broken})
    assert (*answer(result), result.train_loss) == (*OVERFIT, 0.4)
    assert "'val/cls_loss'" in result.notes[0]


def test_best_pt_goes_by_the_fitness_of_its_version_and_the_last_of_a_tie():
    maps = {"metrics/mAP50(B)": 1.0 * (EPOCH < 3), "metrics/mAP50-95(B)": 0.5 + 0.01 * (EPOCH == 6)}
    assert detector(**maps).notes == ("best.pt is chosen by mAP, highest at epoch 2.",)
    assert "by mAP50-95, highest at epoch 6 (before" in detector(time=EPOCH, **maps).notes[0]
