"""What held-out rows can tell.

A score on rows that a fit never saw is honest on average, provided that those rows were picked
without regard to what is in them. These laws are about that average: over the generator's draws for
a split, and over the noise for a score.
"""

from dataclasses import replace

import numpy as np

from overfit_laws import evidence, expect, law
from overfit_laws.functions.conventions import in_order
from overfit_laws.problems.holdout import folded, holdout
from overfit_laws.problems.penalised import Method
from overfit_laws.problems.tables import allowed

ORDER = 600


def noises(n):
    """n patterns with the second moments of independent noise of variance 1 on n rows.

    A linear fit's squared error is a quadratic form in the noise, so its mean over these patterns
    is its expectation exactly.
    """
    return np.sqrt(n) * np.eye(n)


@law("split")
def test_any_rows_can_be_the_test_set(subject, rng):
    """Each of the 10 ways to hold out 2 rows of 5 occurs, sooner or later.

    Files are often sorted, by date, by class or by y itself. The last rows of such a file are a
    different population, and a score on them measures that difference and not the model.

    Catches: no shuffle; a shuffle whose result is not used; a fixed seed; a random block.

    Hint: rng.permutation returns a new order, while rng.shuffle works in place and returns None.
    """
    if subject.options.shuffle is in_order:  # such a course holds out the last rows
        expect.close(np.sort(subject(5, 2, rng)[1]), [3, 4], 0, "the test rows")
        return
    evidence.all_occur(
        lambda: frozenset(subject(5, 2, rng)[1].tolist()), 10, "the number of different test sets"
    )


@law("split")
def test_the_same_seed_gives_the_same_split(subject, rng):
    """Two generators in the same state give the same split.

    Two models can be compared only on the same test rows. A split that changes with each run also
    lets every row be a test row in the end, and tempts one to keep the luckiest run.

    Catches: np.random's global state; the random module; a new generator made inside.

    Hint: Draw from the argument rng, and from nothing else.
    """
    seed = int(rng.integers(100))
    first, again = (np.sort(subject(40, 15, np.random.default_rng(seed))[1]) for _ in range(2))
    expect.close(again, first, 0, "the test rows, from the same seed again")


@law("split")
def test_every_row_is_equally_likely_to_be_held_out(subject, rng):
    """Each row is a test row with probability n_test/n.

    That makes the test rows a fair sample of the table. A few random swaps look like a shuffle,
    and can reach any split, but they leave most rows where they were. A sorted file then still has
    a test set from one end.

    Catches: a home-made shuffle with too few swaps.

    Hint: Let the generator shuffle: rng.permutation(n).
    """
    if subject.options.shuffle is in_order:
        return

    def count(trials):
        held_out = np.concatenate([subject(3, 1, rng)[1] for _ in range(trials)])
        return [np.sum(held_out == row) for row in range(3)]

    evidence.rate_is(count, 1 / 3, "how often a row is held out", events=3, error=0.3)


@law("cv_error")
def test_cross_validation_of_pure_noise_is_no_better_than_the_noise(subject, rng):
    """If y is noise of variance 1, the expected error is 1 plus the variance of the predictions.

    A held-out row's noise is independent of the fit, so the two add up and nothing can be gained.
    The training error of the same fits is below 1. A pipeline that scores well on shuffled labels
    has a leak, which makes this the best test to run on any of them.

    Catches: any way for a row's own y to reach the fit that predicts it; taking the best fold.

    Hint: Could the y of a held-out row change the weights that predict it?
    """
    method, table = Method.of(subject), folded(rng, [3, 3, 3], 1)
    if not method.is_quadratic:
        return
    errors = [subject(table.X, noise, 0.5, table.folds) for noise in noises(9)]
    floor = method.error(np.ones(3))
    expect.at_least(np.mean(errors), floor - allowed(subject, floor), "the expected error on noise")


@law("learning_curve")
def test_training_error_rises_with_rows_toward_the_noise(subject, rng):
    """With the right model and no penalty, the expected training MSE on m rows is σ²(1 − p/m).

    A fit absorbs p rows' worth of noise, which is a smaller share of a larger sample. So a training
    error that rises with more data is healthy. On any one sample the curve is ragged, and only its
    average must rise.

    Catches: one fit for all sizes; a training error over rows that were not fitted.

    Hint: Each size needs its own fit, scored on just the rows that it was fitted to.
    """
    method, table, sizes = Method.of(subject), holdout(rng, 8, 3, 1), np.array([3, 5, 8])
    if not method.is_squared:
        return
    truth = table.X @ [1.0, 2.0]
    samples = (replace(table, y=truth + noise) for noise in noises(8))
    curves = np.array([subject(*sample.rows, 1e-12, sizes)[0] for sample in samples])
    mean = [np.mean(method.typical_miss(curves[:, i], m) ** 2) for i, m in enumerate(sizes)]
    expect.close(mean, 1 - 2 / sizes, allowed(subject, 8), "the expected training MSEs, with σ = 1")


@law("validation_curve")
def test_on_pure_noise_a_penalty_closes_the_gap_from_both_sides(subject, rng):
    """If y is noise, expected training error is below σ² and expected validation error above it.

    Whatever the fit gains on its own rows is noise that it has memorised, and on new rows that
    noise is an error of its own. A larger alpha memorises less, so both curves close in on σ².

    Catches: a fit that has seen the validation rows; the same errors returned twice.

    Hint: The second curve is the error on X_val of weights that were fitted to X alone.
    """
    method, table = Method.of(subject), holdout(rng, 5, 4, 1)
    if not method.is_squared:
        return
    alphas = np.array(subject.options.grid or [0.1, 1.0, 10.0])
    curves = np.array([subject(table.X, e[:5], table.X_val, e[5:], alphas) for e in noises(9)])
    training = np.mean(method.typical_miss(curves[:, 0], 5) ** 2, axis=0)
    validation = np.mean(method.typical_miss(curves[:, 1], 4) ** 2, axis=0)[np.argsort(alphas)]
    slack = allowed(subject, 9)
    expect.at_most(training, 1 + slack, "the expected training MSEs, with σ = 1")
    expect.at_least(validation, 1 - slack, "the expected validation MSEs, with σ = 1")
    expect.at_most(validation[-1], validation[0] + slack, "that MSE at the largest alpha")
