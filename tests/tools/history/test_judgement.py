"""The verdict on two curves of losses."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import overfit

from .simulated_runs import TWISTS, VERDICTS, outcomes, simulate

NAN, INF = float("nan"), float("inf")
FALLING = [1.0, 0.7, 0.5, 0.4, 0.32, 0.26, 0.21, 0.17]
U_SHAPED = [1.0, 0.75, 0.6, 0.55, 0.58, 0.63, 0.7, 0.78]


def steady_fall(n):
    return np.geomspace(1, 0.1, n)


@pytest.mark.parametrize("twist", TWISTS)
@pytest.mark.parametrize("verdict", VERDICTS)
def test_simulated_runs_get_the_verdict_they_were_built_for(verdict, twist):
    rng = np.random.default_rng(0)
    right = sum(outcomes(verdict, n, 0.01, twist, 10, rng)[verdict] for n in (12, 30, 100))
    assert right >= 26


@pytest.mark.parametrize(
    ("validation", "verdict"),
    [
        ([0.45, 0.40, 0.44, 0.52], "overfit"),
        ([0.3, 0.36, 0.42, 0.45, 0.48], "overfit"),  # from the first epoch
        ([0.6, 0.5, 0.44, 0.41, 0.40, 0.42, 0.46], "overfit"),  # stopped early
        ([*np.geomspace(1, 0.4, 95), 0.41, 0.42, 0.44, 0.46, 0.48], "overfit"),
        ([0.50, 0.53, 0.58, 0.68, 0.63, 0.72], "overfit"),  # a climb with one step back
        ([0.6, 0.5, 0.52, 0.45, 0.59, 0.53, 0.5, 0.56, 0.58, 0.58, 0.57], "overfit"),  # ragged
        ([0.50, 0.53, 0.47, 0.54, 0.49, 0.52], "plateau"),
        ([2.60, 2.50, 2.44, 2.40], "improving"),  # a high floor, as a language model has
        ([2.60, 2.599, 2.598, 2.597], "plateau"),
        ([0.52, 0.44, 0.41, 0.412], "plateau"),
        ([0.5, 0.08, 0.07, 0.07, 0.04, 0.055], "plateau"),  # one lucky point
        ([0.9, 0.5, 0.41, 0.40, 0.40], "plateau"),
        ([1, 0.6, 0.5, 0.45, 0.44, 0.44, 0.435, 0.44, 0.437, 0.44, 0.9], "plateau"),  # one spike
        ([1, 0.8, 0.65, 0.56, 0.5, 0.49, 0.48, 0.5, 0.49, 0.485], "plateau"),  # no recent record
        ([0.0] * 8, "plateau"),
        ([0.9, 0.8, 0.72, 0.66], "improving"),
        ([3, 3.6, 4.2, 4.4, 4.2, 4, 3.8, 3.7, 3.55, 3.4, 3.3, 3.2], "improving"),  # a warm-up
        ([INF, NAN, 0.9, 0.8, 0.7, 0.6], "improving"),
        ([0.6, 0.45, 0.35, 0.44], "overfit"),  # a steady fall, and a plain turn
        ([0.9, 0.8, 0.7], "improving"),
        ([0.62, 0.55, 0.533], "improving"),
        ([0.4, 0.52, 0.71], "overfit"),
        ([0.4, 0.5, 0.495], "overfit"),
        ([0.45, 0.35, 0.42], "overfit"),
        ([0.45, 0.38, 0.382], "plateau"),
        ([0.45, 0.38, 0.42], "overfit"),
        ([0.5, 0.9, 0.7], "overfit"),
        ([0.5, 0.55, 0.42], "improving"),
        ([0.9, 0.8], "inconclusive"),
        ([], "inconclusive"),
        ([0.9, 0.8, 0.7, 0.6, INF], "optimization_failure"),
        ([0.9, NAN], "optimization_failure"),
    ],
)
def test_shapes_of_validation_loss(validation, verdict):
    assert overfit.history(steady_fall(len(validation) or 5), validation).verdict == verdict


@pytest.mark.parametrize(
    ("train", "verdict"),
    [
        ([1, 0.5, 0.3, 0.2, 0.1, 0.1, NAN, NAN], "optimization_failure"),
        ([1, 0.5, 0.3, 0.2, 0.3, 0.6, 1.2, 2.5], "optimization_failure"),
        ([1, 0.5, 0.3, 0.2, 0.15, 0.12, 0.1, 1e9], "optimization_failure"),
        ([0.69, 0.5, 0.35, 0.3, 0.69, 0.69, 0.69, 0.69], "optimization_failure"),  # a collapse
        ([1, 0.3, 1e-2, 1e-3, 1e-4, 5e-4, 6e-4, 7e-4], "overfit"),  # a small loss jumps about
        ([1, 0.3, 0.01, 0.001, 0.0, 0.0, 0.0, 0.0], "overfit"),
        ([1, 0.5, NAN, 0.3, 0.2, 0.15, 0.12, 0.1], "overfit"),
        ([0.5] * 8, "plateau"),
        ([], "overfit"),
    ],
)
def test_a_rise_in_validation_loss_is_read_beside_training_loss(train, verdict):
    assert overfit.history(train, U_SHAPED).verdict == verdict


@pytest.mark.parametrize(
    ("train", "verdict"),
    [
        ([0.5, 1.0, 2.0], "optimization_failure"),
        ([0.5, 0.55, 0.6], "plateau"),
        ([None, 0.5, 0.6], "plateau"),
        ([None, 0.5, 0.3], "overfit"),
    ],
)
def test_three_epochs_overfit_only_if_training_loss_fell(train, verdict):
    assert overfit.history(train, [0.4, 0.52, 0.71]).verdict == verdict


def test_three_epochs_of_fine_tuning_that_turn_up_are_overfit():
    result = overfit.history([0.55, 0.35, 0.2], [0.45, 0.38, 0.40])
    assert (result.verdict, result.best_epoch) == ("overfit", 1)


@pytest.mark.parametrize("train", [[3.4, 0.55, 0.53], []])
@pytest.mark.parametrize("rest", [[1, 0.97], [1, 1.03], [1, 0.99, 0.98]])
def test_small_steps_after_a_large_one_are_a_plateau(train, rest):
    train = train + train[-1:] * (len(rest) - 2)
    assert overfit.history(train, [3.5, *rest]).verdict == "plateau"


@pytest.mark.parametrize(("last", "verdict"), [(0.7, "improving"), (1.3, "overfit")])
def test_a_huge_first_loss_does_not_hide_a_step_as_large_as_the_gap(last, verdict):
    assert overfit.history([340, 0.55, 0.53], [350, 1, last]).verdict == verdict


@pytest.mark.parametrize("epochs", [12, 20])
def test_a_level_validation_loss_on_its_own_is_a_plateau(epochs):
    runs = 1 + 0.02 * np.random.default_rng(0).standard_normal((200, epochs))
    assert [overfit.history([], run).verdict for run in runs].count("plateau") >= 160


def test_a_run_that_patience_stopped_is_not_told_to_train_longer():
    validation = np.r_[np.linspace(1.5, 0.8, 120), np.full(20, 0.81)]
    validation += 0.02 * (np.arange(140) % 3 == 0)
    assert overfit.history(steady_fall(140), validation).verdict == "plateau"


def test_a_fall_in_the_middle_of_a_ragged_run_is_not_its_closing_rate():
    validation = np.exp(-np.arange(20) / 3) + 0.01 * (-1) ** np.arange(20)
    assert overfit.history([], validation).verdict == "plateau"


def test_a_slide_that_stays_above_an_early_record_is_not_improving():
    validation = [1.2, 1.16, 1.13, 1.11, 1.13, 1.126, 1.12, 1.116, 1.112]
    assert overfit.history([], validation).verdict == "plateau"


def test_a_short_run_that_got_worse_is_not_told_to_train_longer():
    assert overfit.history([0.5, 0.2], [0.4, 0.6]).next_step.startswith("Keep epoch 0")


def test_a_slow_steady_fall_is_not_denied():
    result = overfit.history(steady_fall(4), [1.25, 1.18, 1.17, 1.165])
    assert result.verdict == "plateau"
    assert "from 1.17 to 1.165" in result.evidence


def test_training_loss_that_steps_up_alone_has_not_blown_up():
    train = [1, 0.8, 0.6, 0.5, 0.45, 0.85, 0.82, 0.8]
    assert overfit.history(train, FALLING).verdict == "improving"


def test_hard_batches_at_the_end_of_a_memorised_run_are_no_blow_up():
    train = np.maximum(0.3 * 0.8 ** np.arange(160), 1e-4)
    train[50::20], train[-2:] = 0.4, 0.35
    assert overfit.history(train, U_SHAPED).verdict == "overfit"


@pytest.mark.parametrize("twist", TWISTS)
@pytest.mark.parametrize("verdict", VERDICTS)
def test_neither_a_constant_nor_a_unit_nor_a_change_of_sign_alters_the_verdict(verdict, twist):
    rng = np.random.default_rng(0)
    for n in (3, 6, 30):
        run = np.array(simulate(verdict, n, 0.03, twist, rng))
        run = np.round(run / np.abs(run).min() * 2**20)  # whole, so that each change is exact
        changes = [(run, "neither"), (run + 2**40, "neither"), (run - 2**40, "neither")]
        changes += [(run / 2**30, "neither"), (2**20 - run, "both")]
        results = [overfit.history(*curves, score=score) for curves, score in changes]
        assert len({(r.verdict, r.best_epoch, r.next_step) for r in results}) == 1


@pytest.mark.parametrize("factor", [1e-3, 1e3])
def test_a_training_loss_in_another_unit_does_not_hide_a_rise(factor):
    assert overfit.history(factor * np.array(FALLING), U_SHAPED).verdict == "overfit"


def test_a_score_is_reported_in_its_own_terms():
    result = overfit.history(1 - np.array(FALLING), 1 - np.array(U_SHAPED), score="both")
    assert result.evidence == "Validation score fell from 0.45 to 0.22 while training score rose."
    figures = result.train_loss, result.validation_loss, result.gap
    assert (result.metric, figures) == ("score", pytest.approx((0.6, 0.45, 0.15)))
    assert list(result.plot().axes[0].lines[1].get_ydata()) == list(1 - np.array(U_SHAPED))


@pytest.mark.parametrize("unit", [1, 100])
def test_bare_accuracies_are_read_as_scores_and_the_report_says_so(unit):
    train = unit * np.array([0.75, 0.9, 0.93, 0.95, 0.96, 0.97, 0.98, 0.99])
    validation = unit * np.array([0.87, 0.89, 0.885, 0.88, 0.87, 0.865, 0.86, 0.85])
    result = overfit.history(train, validation)
    assert (result.verdict, result.best_epoch) == ("overfit", 1)
    assert 'score="neither"' in result.notes[0]


def test_bare_losses_that_diverge_from_the_start_are_no_scores():
    losses = np.geomspace(0.7, 80, 12)
    assert overfit.history(losses, losses).verdict == "optimization_failure"


def test_bare_curves_that_part_at_once_are_losses_until_the_user_says_otherwise():
    rising = np.linspace(0.5, 0.9, 8)
    result = overfit.history(FALLING, rising)
    assert (result.verdict, result.best_epoch) == ("overfit", 0)
    assert 'score="validation"' in result.notes[0]
    result = overfit.history(FALLING, rising, score="validation")
    assert (result.verdict, result.best_epoch, result.gap) == ("improving", 7, None)


def test_noise_alone_is_a_plateau():
    rng = np.random.default_rng(0)
    runs = (np.exp(0.3 * rng.standard_normal((2, 50))) for _ in range(200))
    verdicts = [overfit.history(*run).verdict for run in runs]
    assert verdicts.count("plateau") >= 180
    assert verdicts.count("optimization_failure") <= 2


def test_a_narrow_trough_in_a_long_run_is_not_smoothed_away():
    validation = np.interp(np.arange(400), [0, 40, 50, 60, 399], [2, 0.6, 0.4, 0.6, 0.6])
    assert overfit.history(steady_fall(400), validation).verdict == "overfit"


def test_the_losses_and_gap_are_those_of_the_best_epoch():
    result = overfit.history(FALLING, U_SHAPED)
    assert (result.best_epoch, result.train_loss, result.validation_loss) == (3, 0.4, 0.55)
    assert result.gap == pytest.approx(0.15)
    assert result.final_gap == pytest.approx(0.61)
    assert "Keep epoch 3" in str(result)


@pytest.mark.parametrize(("floor", "wide"), [(0.1, True), (0.48, False)])
def test_a_plateau_is_called_overfitting_only_with_a_wide_gap(floor, wide):
    decay = np.exp(-np.arange(30) / 2)
    result = overfit.history(floor + decay, 0.5 + decay)
    assert result.verdict == "plateau"
    assert ("stopping earlier will not cure" in result.evidence) == wide


def test_one_high_last_point_is_not_a_wide_gap():
    validation = [1, 0.6, 0.45, 0.41, 0.43, 0.39, 0.42, 0.4, 0.41, 0.39, 0.6]
    result = overfit.history([1, 0.6, 0.45] + [0.38] * 8, validation)
    assert result.verdict == "plateau"
    assert "wide gap" not in result.evidence


def test_a_model_that_never_learned_is_told_so():
    assert "never fell" in overfit.history([0.693] * 9, [0.694] * 9).evidence


def test_a_long_run_is_judged_by_blocks_and_its_best_epoch_is_exact():
    t = np.linspace(0, 1, 50_001)
    result = overfit.history(np.exp(-t), 1 + (t - 0.5) ** 2)
    assert (result.verdict, result.best_epoch) == ("overfit", 25_000)


@settings(max_examples=60, deadline=None)
@given(st.lists(st.tuples(*[st.none() | st.floats(width=32)] * 2), min_size=1, max_size=30))
@pytest.mark.filterwarnings("error")
def test_any_losses_give_strict_json_and_the_lowest_finite_epoch(rows):
    train, validation = zip(*rows, strict=True)
    result = overfit.history(train, validation, score="neither")
    finite = [v for v in validation if v is not None and np.isfinite(v)]
    assert result.best_epoch == (validation.index(min(finite)) if finite else None)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["verdict"] == result.verdict


def test_the_plot_shows_both_curves_and_the_best_epoch():
    train, validation, best = overfit.history(FALLING, U_SHAPED).plot().axes[0].lines
    assert list(train.get_ydata()) == FALLING
    assert list(validation.get_ydata()) == U_SHAPED
    assert best.get_xdata()[0] == 3
