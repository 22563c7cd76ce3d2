"""The statistical assertions keep their promises.

At the real false-alarm rate that can only be calculated, which is done here with scipy.stats. At
a rate of 5% it can be counted, by running the assertions themselves many times.
"""

import itertools

import numpy as np
import pytest
from scipy import stats

from overfit_laws import evidence
from overfit_laws.evidence import ERROR, MISS, Budget, Spread
from overfit_laws.failure import LawFailed
from overfit_laws.problems.designs import Setting, line, sine, sine_setting
from overfit_laws.problems.expectations import LinearFit, solve
from overfit_laws.problems.smoothers import descend, smallest_norm

SHARE = Budget().total / Budget().shares
LOOSE = 0.05
RUNS = 1000
# Each quantity as so much training MSE plus so much test MSE.
QUANTITIES = {"training MSE": (1, 0), "test MSE": (0, 1), "gap": (-1, 1)}


def test_the_budget_is_one_in_a_million_and_cannot_be_overspent():
    budget = Budget()
    assert sum(budget.spend() for _ in range(budget.shares)) == pytest.approx(1e-6)
    with pytest.raises(RuntimeError, match="statistical assertions"):
        budget.spend()


@pytest.mark.parametrize(
    "assertion",
    [
        lambda: evidence.mean_is(np.ones, 1, Spread.bounded(0, 2), "a mean"),
        lambda: evidence.chi_squared_is(np.ones, 1, "a sum"),
        lambda: evidence.rate_is(lambda trials: trials // 2, 0.5, "a rate"),
        lambda: evidence.rate_at_least(lambda: True, 0.5, 0.1, "a rate"),
        lambda: evidence.all_occur(itertools.count().__next__, 3, "outcomes"),
    ],
)
def test_every_assertion_spends_one_share(assertion, monkeypatch):
    monkeypatch.setattr(evidence, "budget", Budget(shares=1))
    assertion()
    with pytest.raises(RuntimeError):
        assertion()


def outside(plan, total):
    """The chance that a total with this distribution fails the plan."""
    return total.cdf(np.nextafter(plan.low, -np.inf)) + total.sf(plan.high)


@pytest.mark.parametrize("rate", [0.05, 0.25, 0.5, 0.8, 0.9, 0.95])
def test_a_binomial_plan_has_its_size_and_power(rate):
    plan = evidence.rate_plan(rate, SHARE)
    assert outside(plan, stats.binom(plan.trials, rate)) <= SHARE
    for wrong in (rate * (1 - ERROR), min(rate * (1 + ERROR), 1)):
        assert outside(plan, stats.binom(plan.trials, wrong)) >= 1 - MISS


@pytest.mark.parametrize("freedom", [1, 7, 296])
def test_plans_for_a_sum_of_squares_have_their_size_and_power(freedom):
    exact = evidence.chi_squared_plan(freedom, SHARE)
    spread = Spread.quadratic(np.eye(freedom), np.zeros(freedom))
    bounded = evidence.mean_plan(freedom, spread, SHARE)
    assert outside(exact, stats.chi2(exact.trials * freedom)) == pytest.approx(SHARE, rel=1e-6)
    assert outside(bounded, stats.chi2(bounded.trials * freedom)) <= SHARE
    for plan, scale in itertools.product((exact, bounded), (1 - ERROR, 1 + ERROR)):
        assert outside(plan, stats.chi2(plan.trials * freedom, scale=scale)) >= 1 - MISS


@pytest.mark.parametrize("shift", [0.5, 3.0, 30.0])
def test_the_bound_holds_for_a_biased_square(shift):
    spread = Spread.quadratic(np.eye(1), np.array([2 * shift]))  # of (z + shift)²
    plan = evidence.mean_plan(1 + shift**2, spread, SHARE)
    assert outside(plan, stats.ncx2(plan.trials, plan.trials * shift**2)) <= SHARE


def test_an_effect_too_small_to_simulate_is_refused():
    with pytest.raises(ValueError, match="too small"):
        evidence.mean_plan(0.0, Spread.bounded(-1, 1), SHARE)


def spread_of(fit, quantity):
    """A quantity is a quadratic form in z, the training noise followed by the test noise."""
    (m, n), truth, sigma = fit.weights.shape, fit.setting.truth, fit.setting.sigma
    residuals = (  # each is offset + mixing @ z
        (truth - fit.hat @ truth, np.hstack([np.eye(n) - fit.hat, np.zeros((n, m))])),
        (fit.target - fit.weights @ truth, np.hstack([-fit.weights, np.eye(m)])),
    )
    matrix = vector = 0
    for share, (offset, mixing) in zip(QUANTITIES[quantity], residuals, strict=True):
        matrix += share * sigma**2 * mixing.T @ mixing / len(offset)
        vector += share * 2 * sigma * mixing.T @ offset / len(offset)
    return Spread.quadratic(matrix, vector)


def slipped():
    fit = solve(sine_setting(8, 3))
    return LinearFit(fit.setting, np.roll(fit.hat, 1, axis=1), fit.weights)


LINEAR_FITS = {
    "least squares": lambda: solve(Setting(line(12), sine, 0.5, 3)),
    "overfit, at new inputs": lambda: solve(sine_setting(15, 12)),
    "ridge": lambda: solve(sine_setting(15, 9, alpha=0.01)),
    "stopped early": lambda: descend(sine_setting(15, 12), steps=20),
    "past interpolation": lambda: smallest_norm(sine_setting(15, 29)),
    "not symmetric": slipped,
}


@pytest.mark.parametrize("name", LINEAR_FITS)
def test_simulation_bears_out_the_closed_form_of_the_gap(name, rng):
    """The laws take their expectations from `LinearFit`. Here real noise is drawn instead."""
    fit = LINEAR_FITS[name]()

    def gaps(trials):
        y = fit.setting.observe(rng, trials)
        fresh = fit.target + fit.setting.sigma * rng.standard_normal((trials, len(fit.weights)))
        training = np.mean((y - y @ fit.hat.T) ** 2, axis=1)
        return np.mean((fresh - y @ fit.weights.T) ** 2, axis=1) - training

    evidence.mean_is(gaps, fit.gap, spread_of(fit, "gap"), "the simulated gap")


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_the_spread_of_a_fit_is_the_variance_of_its_errors(quantity):
    """Three-point Gauss-Hermite quadrature is exact for the square of a quadratic form."""
    fit = solve(Setting(line(4), sine, 0.3, 1, alpha=0.5, at=np.array([-0.5, 0.9])))
    nodes = np.array(list(itertools.product([-1, 0, 1], repeat=6)))
    chance, noise = np.where(nodes, 1 / 6, 2 / 3).prod(axis=1), 0.3 * np.sqrt(3) * nodes
    y = fit.setting.truth + noise[:, :4]
    training = np.mean((y - y @ fit.hat.T) ** 2, axis=1)
    test = np.mean((fit.target + noise[:, 4:] - y @ fit.weights.T) ** 2, axis=1)
    assert [chance @ training, chance @ test] == pytest.approx([fit.training, fit.test])
    values = np.dot(QUANTITIES[quantity], [training, test])
    assert chance @ (values - chance @ values) ** 2 == pytest.approx(
        spread_of(fit, quantity).variance
    )


def failures(assertion):
    """In how many runs an assertion fails, when it is allowed false alarms at a countable rate."""
    count = 0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(evidence, "budget", Budget(total=LOOSE * RUNS, shares=RUNS))
        for _ in range(RUNS):
            try:
                assertion()
            except LawFailed:
                count += 1
    return count


def most(rate):
    """The most failures that this rate explains, at the cost of one real share."""
    return stats.binom.isf(evidence.budget.spend(), RUNS, rate)


def least(rate):
    return stats.binom.ppf(evidence.budget.spend(), RUNS, rate)


def chi_squared(rng, scale):
    evidence.chi_squared_is(lambda trials: scale * rng.chisquare(50, trials), 50, "a sum")


def binomial(rng, scale):
    evidence.rate_is(lambda trials: rng.binomial(trials, scale * 0.3), 0.3, "a rate")


def bounded(rng, scale):
    def sample(trials):
        return rng.random(trials) < scale * 0.5

    evidence.mean_is(sample, 0.5, Spread.bounded(0, 1), "a mean")


def gap(rng, scale):
    """The gap of a correct model with n = 12, p = 8 and σ² = scale, taken to be 1."""
    fit = solve(Setting(line(12), np.zeros_like, 1.0, 7))
    spread = spread_of(fit, "gap")

    def sample(trials):
        y, fresh = np.sqrt(scale) * rng.standard_normal((2, trials, 12))
        return np.mean((fresh - y @ fit.hat) ** 2 - (y - y @ fit.hat) ** 2, axis=1)

    evidence.mean_is(sample, 2 * 8 / 12, spread, "the gap")


@pytest.mark.parametrize("assertion", [chi_squared, binomial])
def test_an_exact_test_raises_false_alarms_at_its_stated_rate(assertion, rng):
    # A binomial's steps keep it somewhat under its allowance.
    assert least(0.85 * LOOSE) <= failures(lambda: assertion(rng, 1)) <= most(LOOSE)


@pytest.mark.parametrize("assertion", [bounded, gap])
def test_a_bound_raises_no_more_false_alarms_than_stated(assertion, rng):
    assert failures(lambda: assertion(rng, 1)) <= most(LOOSE)


@pytest.mark.parametrize("scale", [1 - ERROR, 1 + ERROR])
@pytest.mark.parametrize("assertion", [chi_squared, binomial, bounded, gap])
def test_a_ten_percent_error_is_seen_99_times_in_100(assertion, scale, rng):
    assert RUNS - failures(lambda: assertion(rng, scale)) <= most(MISS)


def test_the_sequential_test_keeps_both_its_error_rates(rng):
    def at(rate):
        return lambda: evidence.rate_at_least(lambda: rng.random() < rate, 0.8, 0.6, "a rate")

    assert least(0.6 * LOOSE) <= failures(at(0.8)) <= most(LOOSE)
    assert RUNS - failures(at(0.6)) <= most(evidence.SEQUENTIAL_MISS)


def test_a_missing_outcome_is_always_seen_and_seldom_imagined(rng):
    def among(outcomes):
        return lambda: evidence.all_occur(lambda: int(outcomes * rng.random()), 6, "outcomes")

    assert failures(among(6)) <= most(LOOSE)
    assert failures(among(5)) == RUNS
