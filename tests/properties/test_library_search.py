"""The library's search.

With degree="auto" or alpha="auto", `fit` draws a validation curve, reads a setting off it, and fits
all the rows with that setting. These laws say which settings it tries and which it takes.
"""

from dataclasses import replace
from math import comb

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import overfit
from overfit_laws import expect

from .samples import (
    ALPHAS,
    expect_same_errors,
    expect_same_values,
    fold_errors,
    predictions,
    samples,
    scattered_samples,
)

ORDER = 95

CV = st.sampled_from(["loo", 3, 5])
PENALTY = st.sampled_from(["monomial", "standardized"])


@pytest.mark.filterwarnings("ignore::overfit.RankWarning")
@given(n=st.integers(2, 40), inputs=st.integers(1, 4), top=st.none() | st.integers(0, 20))
def test_the_search_stops_short_of_interpolation(n, inputs, top):
    """The automatic degree is sought among those with fewer coefficients than rows.

    With as many coefficients as rows, a fit passes through every row whatever the truth, and no row
    is left to check it. Short of that the search goes up to `max_degree`, or else to 15.
    """
    rng = np.random.default_rng(n)
    model = overfit.fit(rng.random((n, inputs)), rng.random(n), max_degree=top)
    allowed = range((15 if top is None else top) + 1)
    degrees = [degree for degree in allowed if comb(degree + inputs, inputs) < n]
    expect.close(model.curve.values, degrees, 0, "the degrees that were tried")


@given(sample=scattered_samples(), alpha=ALPHAS, cv=CV, seed=st.integers(0, 9))
def test_the_search_validates_on_folds_and_then_fits_all_rows(sample, alpha, cv, seed):
    """A searched model shows the plain validation curve, and is the plain fit of its degree.

    Rows are held out only to choose. Once the degree is chosen, leaving any out would waste them.
    """
    x, y, options = sample.x, sample.y, {"weights": sample.weights, "seed": seed, "cv": cv}
    model = overfit.fit(x, y, "auto", alpha, max_degree=3, **options)
    plain = overfit.validation_curve(x, y, range(4), alpha=alpha, **options)
    expect_same_errors(model.curve.validation_mse, plain.validation_mse, sample, "the curve")
    truth = predictions(replace(sample, degree=model.degree), sample.new, alpha)
    expect_same_values(model.predict(sample.new), truth, sample, "the fit")


@given(sample=scattered_samples(weighted=False), leave_one_out=st.booleans())
def test_two_degrees_are_compared_on_the_same_held_out_rows(sample, leave_one_out):
    """The margin is the best degree's standard error, or twice that of the difference if less.

    A row that is hard for one degree is hard for the next, so their difference is known far better
    than either error. A few folds measure that spread loosely, and get a wider margin.
    """
    splits = sample.singles if leave_one_out else sample.splits
    cv = "loo" if leave_one_out else splits
    curve = overfit.validation_curve(sample.x, sample.y, range(4), cv)
    errors = np.array([fold_errors(replace(sample, degree=d), splits)[1] for d in range(4)])
    alone, paired = (
        each.std(axis=-1, ddof=1) / len(splits) ** 0.5
        for each in (errors[curve.best], errors - errors[curve.best])
    )
    margin, rounding = np.minimum(alone, 2 * paired), 1e-6 * errors.max()
    expect.at_least(curve.margin, margin - rounding, "the margins")
    expect.at_most(curve.margin, (margin if leave_one_out else alone) + rounding, "the margins")


@given(sample=scattered_samples(), cv=CV, origin=st.sampled_from([0.0, 1e6]))
def test_without_noise_the_search_finds_the_true_degree(sample, cv, origin):
    """If y is exactly a polynomial, the automatic degree is that polynomial's.

    Every higher degree also predicts perfectly. Their errors differ by rounding alone, which is a
    tie, and the lowest degree wins it.
    """
    y = origin + (1 + sample.x.sum(axis=1)) ** sample.degree
    chosen = overfit.fit(sample.x, y, max_degree=4, cv=cv).degree
    expect.close(chosen, sample.degree, 0, "the degree")


@given(sample=samples(), alphas=st.permutations([0.0, 0.01, 1.0, 100.0, 1e4]))
def test_the_simplest_alpha_is_the_largest_within_noise_of_the_best(sample, alphas):
    """On a ridge path, `simplest` is the largest alpha within one standard error of the best.

    A larger penalty leaves fewer effective parameters, so simplicity rises with alpha.
    """
    path = overfit.ridge_path(sample.x, sample.y, sample.degree, alphas)
    errors = np.array([fold_errors(sample, sample.singles, alpha)[1] for alpha in alphas])
    best, rounding = errors[alphas.index(path.best)], 1e-6 * errors.max()
    excess = errors.mean(axis=1) - best.mean() - best.std(ddof=1) / sample.n**0.5
    expect.at_most(best.mean(), errors.mean(axis=1) + rounding, "the best alpha's error")
    expect.at_most(excess[alphas.index(path.simplest)], rounding, "the simplest alpha's excess")
    expect.at_least(excess[path.values > path.simplest], -rounding, "that of each larger alpha")


@given(sample=scattered_samples(), cv=CV, penalty=PENALTY)
def test_each_degree_competes_with_its_own_best_alpha(sample, cv, penalty):
    """When both are automatic, each degree is validated at the alpha that suits it best.

    A higher degree needs a stronger penalty. Any one alpha for all would favour some degrees.
    """
    x, y, options = sample.x, sample.y, {"weights": sample.weights, "cv": cv, "penalty": penalty}
    model = overfit.fit(x, y, "auto", "auto", max_degree=2, **options)
    tuned = [overfit.fit(x, y, degree, "auto", **options) for degree in range(3)]
    lowest = [each.curve.validation_mse.min() for each in tuned]
    expect_same_errors(model.curve.validation_mse, lowest, sample, "the errors by degree")
    truth = tuned[model.degree].predict(sample.new)
    expect.close(model.predict(sample.new), truth, 1e-4 * np.abs(y).max(), "the fit")


@given(sample=scattered_samples(), scale=st.sampled_from([1e-4, 1.0, 1e4]))
def test_the_alphas_that_are_tried_run_from_the_plain_fit_to_the_mean(sample, scale):
    """In any units of x, the search for alpha starts at no shrinkage and ends at all of it.

    A direction is halved when alpha is its squared singular value, which changes with the units.
    So a fixed list of alphas would lie wholly to one side for some data.
    """
    x, y, weights = scale * sample.x, sample.y, sample.weights
    alphas = overfit.fit(x, y, 2, "auto", weights=weights).curve.values
    ends = [overfit.fit(x, y, 2, alpha, weights=weights) for alpha in (alphas[1], alphas[-1])]
    capacity = [each.effective_parameters for each in ends]
    expect.close(capacity, [ends[0].rank, 1], 0.01, "the effective parameters at both ends")
    expect.at_most(alphas[2:] / alphas[1:-1], 2, "the ratio of each alpha to the one before")


@given(sample=scattered_samples(), cv=CV, penalty=PENALTY, top=st.integers(0, 2))
def test_the_estimator_searches_as_the_function_does(sample, cv, penalty, top):
    """`PolynomialRegression` chooses the degree and the alpha that `overfit.fit` chooses.

    The search is part of fitting. Inside an outer cross-validation it is therefore repeated on
    each training set, and the outer score stays honest.
    """
    options = {"alpha": "auto", "cv": cv, "penalty": penalty, "max_degree": top}
    estimator = overfit.PolynomialRegression(**options).fit(sample.x, sample.y)
    model = overfit.fit(sample.x, sample.y, **options)
    expect.close([estimator.degree_, estimator.alpha_], [model.degree, model.alpha], 0, "settings")
    curve = estimator.model_.curve.validation_mse
    expect_same_errors(curve, model.curve.validation_mse, sample, "the validation errors")


@given(sample=scattered_samples(), level=st.sampled_from([0.95, 0.5]))
def test_the_band_of_a_chosen_degree_holds_those_of_the_next_two(sample, level):
    """After a search, the band is the narrowest that holds the bands of three fixed degrees.

    They are the chosen degree and the next two, whose terms the data could not rule out. One would
    not be enough, since an even term adds nothing to an odd curve.
    """
    x, y, weights = sample.x[:, 0], sample.y, sample.weights
    model = overfit.fit(x, y, weights=weights)
    assume(model.degree <= 8 and not model.notes)  # nearly always; a note widens the band further
    fixed = [overfit.fit(x, y, model.degree + more, weights=weights) for more in range(3)]
    band, *bands = (each.interval(x, level) for each in (model, *fixed))
    hull = np.min([b.lower for b in bands], axis=0), np.max([b.upper for b in bands], axis=0)
    expect_same_values([band.lower, band.upper], hull, sample, "the band")


@given(sample=scattered_samples(weighted=False))
def test_copies_are_dropped_from_the_callers_own_folds(sample):
    """A table entered twice gets the degree that it gets once, on the folds that were given.

    The folds say what the model will have to predict. Here they hold out each third of the range
    of x, which asks for a lower degree than single rows do. Counting copies once must keep them.
    """
    once = sample.take(np.argsort(sample.x[:, 0]))
    rows = np.arange(once.n)
    blocks = [(np.delete(rows, test), test) for test in np.array_split(rows, 3)]
    doubled = [[np.append(side, side + once.n) for side in pair] for pair in blocks]
    twice = once.take(np.tile(rows, 2))
    chosen = overfit.fit(twice.x, twice.y, max_degree=3, cv=doubled).degree
    expect.close(chosen, overfit.fit(once.x, once.y, max_degree=3, cv=blocks).degree, 0, "degree")
