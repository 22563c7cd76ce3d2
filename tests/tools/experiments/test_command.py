import json

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import overfit
from overfit.cli import main
from overfit.tools.experiments import scene, sine

from ...reference import reference

DIGITS = {"condition": 2, "test_min": 3, "test_max": 3}


def run_json(capsys, *words):
    assert main(["experiment", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def as_published(ours, published, digits=4):
    """Our figures under the published keys, in our order, rounded as they were."""
    if isinstance(published, dict):
        keys = [key for key in ours if key in published]
        assert keys == list(published)
        return {key: as_published(ours[key], published[key], DIGITS.get(key, 4)) for key in keys}
    if isinstance(published, list):
        return [as_published(a, b, digits) for a, b in zip(ours, published, strict=True)]
    return float(f"{ours:.{digits}g}") if isinstance(ours, float) else ours


def test_sine_gives_every_published_digit(capsys):
    published = json.loads(reference("sine.json").read_text())
    ours = run_json(capsys, "sine")
    assert [(k, np.round(v, 4).tolist()) for k, v in ours.items()] == list(published.items())


def test_shading_gives_every_published_digit(capsys):
    published = json.loads(reference("shading.json").read_text())
    assert as_published(run_json(capsys, "shading"), published) == published


def test_the_sines_exact_expectations():
    exact = sine.run(trials=1).expected
    assert [round(e.train_mse, 5) for e in exact] == [0.27738, 0.03571, 0.02402, 0.01333, 0.00533]
    assert [round(e.test_mse, 5) for e in exact] == [0.25095, 0.05471, 0.05354, 0.06823, 0.25748]


def test_the_one_failed_hypothesis_is_reported(capsys):
    assert main(["experiment", "shading"]) == 0
    (failed,) = (line for line in capsys.readouterr().out.splitlines() if "FAILED" in line)
    assert failed.startswith("H5")
    assert failed.endswith("n = 100")


@pytest.mark.parametrize("degree", [3, 10])
def test_a_cubic_surface_is_recovered_at_every_pixel(degree):
    u, v = scene.POINTS.T
    cubic = 0.7 + 0.2 * u - 0.1 * v - 0.3 * u * u + 0.1 * u * v + 0.05 * u * v * v - 0.04 * v**3
    train = scene.draw(0)[0][:100]
    model = overfit.fit(scene.POINTS[train], cubic[train], degree)
    assert np.abs(model.predict(scene.POINTS) - cubic).max() < 1e-11


@pytest.mark.parametrize(("alpha", "tolerance"), [(0.0, 1e-10), (4e-4, 1e-9)])
def test_scikit_learn_agrees_on_the_scene(alpha, tolerance):
    order, noise = scene.draw(0)
    x, y, new = (
        scene.POINTS[order[:100]],
        scene.image(0.02, noise)[order[:100]],
        scene.POINTS[order[300:]],
    )
    peer = make_pipeline(PolynomialFeatures(10), Ridge(alpha) if alpha else LinearRegression())
    difference = overfit.fit(x, y, 10, alpha).predict(new) - peer.fit(x, y).predict(new)
    assert np.abs(difference).max() < tolerance


def test_the_levers_turn(capsys):
    quiet = run_json(
        capsys, "sine", "--n", "200", "--sigma", "0.05", "--degrees", "9", "--seed", "3"
    )
    assert quiet["test_mse"] == pytest.approx([0.05**2 * 210 / 200], rel=0.05)
    small = run_json(capsys, "shading", "--sizes", "12", "500", "--sigmas", "0.1", "--seeds", "2")
    assert [(c["n"], c["degrees"][-1]) for c in small["conditions"]] == [(12, 3), (500, 10)]
    assert small["test_pixels"] == small["background_pixels"] - 500
    assert "H5" not in [h["id"] for h in small["hypotheses"]]


@pytest.mark.parametrize("words", [["sine", "--trials", "5"], ["shading", "--seeds", "1"]])
def test_the_plot_is_saved(words, tmp_path):
    assert main(["experiment", *words, "--plot", str(tmp_path / "plot.png")]) == 0
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["sine", "--n", "5"], "degree 12 needs more than 5 points"),
        (["sine", "--sigma", "-1"], "sigma"),
        (["sine", "--degrees", "-1"], "degree"),
        (["sine", "--trials", "1000000000"], "limits"),
        (["shading", "--sizes", "20000"], "limits"),
        (["shading", "--seeds", "0"], "seeds"),
    ],
)
def test_a_bad_lever_is_named(words, cause, capsys):
    assert main(["experiment", *words]) == 2
    assert cause in capsys.readouterr().err


def test_the_sine_table_shows_small_errors(capsys):
    assert main(["experiment", "sine", "--sigma", "0.001", "--degrees", "12", "--trials", "2"]) == 0
    assert "1.333e-07" in capsys.readouterr().out  # σ² (n − p) / n
