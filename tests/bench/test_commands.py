"""Whole commands, start-up included, beside the scripts in `peers/`."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile

from ..properties.scenes import scene
from .test_library import against, sample
from .test_uses import losses

HERE = Path(__file__).parent


def python(*words):
    command = [sys.executable, *map(str, words)]
    return lambda: subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


def overfit(*words):
    return python("-m", "overfit", *words)


def table(folder, **columns):
    pd.DataFrame(columns).to_csv(folder / "table.csv", index=False)
    return folder / "table.csv"


@against("import numpy")
def test_help(race):
    contenders = {"overfit": overfit("--help"), "import numpy": python("-c", "import numpy")}
    race("`overfit --help`", contenders, lambda output: 0, memory=False)


@against("pandas and scikit-learn")
@pytest.mark.parametrize("n", [400, 10**6])
def test_fit(race, n, tmp_path):
    x, y = sample(n, 1)
    path = table(tmp_path, x=x[:, 0], y=y)
    contenders = {
        "overfit": overfit("fit", path, "--y=y", "--x=x", "--cv=5", "--max-degree=10", "--json"),
        "pandas and scikit-learn": python(HERE / "peers/fit_table.py", path),
    }

    def read(output):
        return json.loads(output)["curve"]["validation_mse"]

    race(f"`overfit fit`, degrees to 10, 5 folds, {n:,} rows", contenders, read, memory=False)


@against("numpy loop")
@pytest.mark.parametrize("name", ["sine", "shading"])
def test_experiment(race, name):
    contenders = {
        "overfit": overfit("experiment", name, "--json"),
        "numpy loop": python(HERE / f"peers/{name}.py"),
    }

    def read(output):
        result = json.loads(output)
        parts = result.get("conditions", [result])
        return np.concatenate([part["train_mse"] + part["test_mse"] for part in parts])

    race(f"`overfit experiment {name}`", contenders, read, memory=False)


@against()
def test_check(race):
    contenders = {"overfit": overfit("check", HERE.parent / "suite/solutions/careful.py")}
    assert "passed" in race("`overfit check`, all nine functions", contenders, memory=False)


@against()
def test_diagnose(race, tmp_path):
    x, y = sample(1000, 2)
    path = table(tmp_path, a=x[:, 0], b=x[:, 1], y=y)
    contenders = {"overfit": overfit("diagnose", path, "--y=y", "--model=linear", "--json")}
    output = race("`overfit diagnose`, a linear model, 1,000 rows", contenders, memory=False)
    assert json.loads(output)["verdict"] == "underfit"


@against()
def test_history(race, tmp_path):
    train, validation = losses(300)
    path = table(tmp_path, epoch=range(300), loss=train, val_loss=validation)
    contenders = {"overfit": overfit("history", path, "--json")}
    output = race("`overfit history`, 300 epochs", contenders, memory=False)
    assert json.loads(output)["verdict"] == "overfit"


@against()
def test_flatten(race, tmp_path):
    image = scene("dark", np.random.default_rng(0), 2048).image
    tifffile.imwrite(tmp_path / "in.tif", image.round().astype(np.uint16))
    run = overfit("flatten", tmp_path / "in.tif", tmp_path / "out.tif", "--json")

    def afresh():
        (tmp_path / "out.tif").unlink(missing_ok=True)
        return run()

    output = race("`overfit flatten`, a 2048 × 2048 TIFF", {"overfit": afresh}, memory=False)
    assert json.loads(output)["degree"] > 1
