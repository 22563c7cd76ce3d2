"""Diagnosis, training logs and flat fields, as functions."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import overfit

from ..properties.scenes import field_error, scene
from .test_library import against, sample


@against()
@pytest.mark.parametrize("n", [500, 100_000])
def test_diagnose(race, n):
    x, y = sample(n, 2)
    y += 0.3 * np.random.default_rng(0).normal(size=n)
    contenders = {"overfit": lambda: overfit.diagnose(DecisionTreeRegressor(), x, y)}
    assert race(f"diagnose a tree, {n:,} rows", contenders, memory=False).verdict == "overfit"


def losses(epochs):
    t = np.linspace(0, 1, epochs)
    noise = 0.01 * np.random.default_rng(0).normal(size=(2, epochs))
    return np.exp(-6 * t) + 0.1 + noise[0], np.exp(-6 * t) + 0.2 + 0.5 * t + noise[1]


@against()
@pytest.mark.parametrize("epochs", [100, 100_000])
def test_history(race, epochs):
    train, validation = losses(epochs)
    contenders = {"overfit": lambda: overfit.history(train, validation)}
    assert race(f"history, {epochs:,} epochs", contenders).verdict == "overfit"


@against("arpls")
@pytest.mark.parametrize("side", [512, 2048])
def test_flatten(race, side):
    made = scene("bright", np.random.default_rng(side), side)
    baselines = pytest.importorskip("pybaselines")
    contenders = {
        "overfit": lambda: overfit.flatten(made.image).field,
        "arpls": lambda: baselines.Baseline2D().arpls(made.image, lam=1e6)[0],
    }
    race(f"flatten, {side} × {side}", contenders, lambda f: field_error(f, made.field), atol=0.01)
