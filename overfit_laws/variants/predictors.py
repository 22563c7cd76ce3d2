"""Mistakes between a polynomial fit and its predictions. Any of the three fits can make most."""

import itertools
from typing import Any

import numpy as np

from overfit_laws import mistake, mistakes
from overfit_laws.problems.polynomials import monomials

from .curves import CUBIC, EXACT, GAP, LINE, MEAN, lstsq

SHAPE = "a_predictor_gives_one_number_for_each_input"
BATCH = "a_prediction_does_not_depend_on_its_batch"
STATE = "two_predictors_share_no_state"
IN_PLACE = "the right fit, by code that changes its arguments in place"
FITS = ("fit", "fit_surface", "fit_ridge")


def of_every_fit(changes, caught_by, for_curves=()):
    """Record a family for each fit. More laws may catch it `for_curves` that are not penalised."""

    def record(compute):
        for name in FITS:
            laws = [caught_by, *(for_curves if name == "fit" else ())]
            mistakes(name, changes, laws)(compute)
        return compute

    return record


# Each gives the centre and the scale of a map, for each column.
MAPS = {
    "standardised": lambda x: (x.mean(axis=0), x.std(axis=0)),
    "standardised (divisor n − 1)": lambda x: (x.mean(axis=0), x.std(axis=0, ddof=1)),
    "mapped to [−1, 1]": lambda x: (x.min(axis=0) + np.ptp(x, axis=0) / 2, np.ptp(x, axis=0) / 2),
    "mapped to [0, 1]": lambda x: (x.min(axis=0), np.ptp(x, axis=0)),
    "centred": lambda x: (x.mean(axis=0), 1),
    "divided by their largest size": lambda x: (0, np.abs(x).max(axis=0)),
}


def moved(x, choose):
    centre, scale = choose(x)
    return (x - centre) / scale


@of_every_fit(
    {f"a fit to inputs {name}, then given raw new inputs": each for name, each in MAPS.items()},
    EXACT,
    [LINE],
)
def with_raw_new_inputs(choose, right, x, *rest):
    return right(moved(x, choose), *rest)


@of_every_fit(
    {f"new inputs {name} as a batch, not as in training": each for name, each in MAPS.items()},
    BATCH,
)
def with_each_batch_mapped(choose, right, x, *rest):
    model = right(moved(x, choose), *rest)
    return lambda new: model(moved(new, choose))


def by_batch(ddof):
    return lambda powers, new: (
        (powers - powers.mean(axis=0)) / powers.std(axis=0, ddof=ddof),
        (new - new.mean(axis=0)) / new.std(axis=0, ddof=ddof),
    )


def in_training_only(ddof):
    return lambda powers, new: (by_batch(ddof)(powers, powers)[0], new)


@of_every_fit(
    {
        "a fit to standardised powers, then given raw powers": in_training_only(0),
        "a fit to standardised powers (divisor n − 1), then given raw powers": in_training_only(1),
    },
    EXACT,
)
@of_every_fit(
    {
        "new powers standardised as a batch, not as in training": by_batch(0),
        "new powers standardised (divisor n − 1) as a batch, not as in training": by_batch(1),
    },
    BATCH,
)
def with_standardised_powers(standardise, right, x, y, degree, alpha=0.0):
    def predict(new):
        train, test = standardise(monomials(x, degree)[:, 1:], monomials(new, degree)[:, 1:])
        gram = train.T @ train + alpha * np.eye(train.shape[1])
        return y.mean() + test @ lstsq(gram, train.T @ y)

    return predict


def memorised(f, new, x, y):
    known = dict(zip(x, y, strict=True))
    return np.array([known.get(*pair) for pair in zip(new, f(new), strict=True)])


@mistakes(
    "fit",
    {"new inputs cast to the type of x": lambda f, new, x, y: f(new.astype(x.dtype))},
    EXACT,
    "numerics",
)
@mistakes(
    "fit",
    {
        "predictions cast to the type of the inputs": lambda f, new, x, y: f(new).astype(new.dtype),
        "predictions cast to the type of y": lambda f, new, x, y: f(new).astype(y.dtype),
    },
    LINE,
    "numerics",
)
@mistakes(
    "fit",
    {"the right predictions, times 1.00001": lambda f, new, x, y: f(new) * (1 + 1e-5)},
    MEAN,
)
@mistakes(
    "fit",
    {"the right predictions, times 0.9": lambda f, new, x, y: 0.9 * f(new)},
    [GAP, "no_fit_beats_the_noise_on_fresh_data"],
)
@mistakes(
    "fit",
    {"the right predictions, times 0.8": lambda f, new, x, y: 0.8 * f(new)},
    "variation_is_explained_plus_residual",
)
@mistakes(
    "fit",
    {"a predictor that gives each training input its own y": memorised},
    "a_degree_too_low_leaves_an_error",
)
@mistakes(
    "fit",
    {"new inputs clipped to ±0.8": lambda f, new, x, y: f(new.clip(-0.8, 0.8))},
    "at_high_degree_the_border_errs_more_than_the_interior",
)
@mistakes(
    "fit",
    {
        "new inputs clipped at the lowest x": lambda f, new, x, y: f(new.clip(x.min())),
        "new inputs clipped a quarter of the range above the highest x": lambda f, new, x, y: f(
            new.clip(None, x.max() + np.ptp(x) / 4)
        ),
        "straight lines between the fitted values": lambda f, new, x, y: np.interp(
            new, np.sort(x), f(np.sort(x))
        ),
        "straight lines between the data points": lambda f, new, x, y: np.interp(
            new, np.sort(x), y[np.argsort(x)]
        ),
        "the fitted value at the nearest training input": lambda f, new, x, y: f(
            x[np.abs(new[:, None] - x).argmin(axis=1)]
        ),
    },
    CUBIC,
)
@mistakes(
    "fit",
    {
        "predictions that start again after 1,024 inputs": (
            lambda f, new, x, y: np.resize(f(new[:1024]), len(new))
        )
    },
    "a_long_batch_is_predicted_to_its_end",
)
@mistakes(
    "fit",
    {
        "one prediction for each distinct input": lambda f, new, x, y: f(
            np.array([*dict.fromkeys(new)])
        ),
        "one prediction for each distinct input, in sorted order": lambda f, new, x, y: f(
            np.unique(new)
        ),
    },
    BATCH,
)
@mistakes(
    "fit",
    {
        "the right predictor, but for changing its argument in place": lambda f, new, x, y: (
            f(new),
            new.sort(),
        )[0]
    },
    SHAPE,
)
@of_every_fit(
    {
        f"predictions rounded to {places} decimals": (
            lambda f, new, x, y, places=places: f(new).round(places)
        )
        for places in (0, 2, 3, 4, 6, 8)
    },
    EXACT,
)
@of_every_fit(
    {
        "the right predictions, with the wrong sign": lambda f, new, x, y: -f(new),
        "the right predictions, plus the mean of y": lambda f, new, x, y: f(new) + y.mean(),
        "predictions cut to whole numbers": lambda f, new, x, y: np.trunc(f(new)),
    },
    EXACT,
)
@of_every_fit(
    {"predictions clipped at 0": lambda f, new, x, y: f(new).clip(0)},
    "the_fit_follows_the_units_of_y",
)
@of_every_fit(
    {
        "new inputs clipped to the training range": lambda f, new, x, y: f(
            new.clip(x.min(axis=0), x.max(axis=0))
        ),
        "predictions clipped to the range of y": lambda f, new, x, y: f(new).clip(y.min(), y.max()),
    },
    EXACT,
    [CUBIC],
)
@of_every_fit(
    {
        "predictions at the new inputs after sorting them": lambda f, new, x, y: f(
            np.sort(new, axis=0)
        )
    },
    BATCH,
    [
        "bias_variance_and_noise_add_up_to_test_error",
        "the_variance_at_a_point_depends_on_the_design_alone",
    ],
)
@of_every_fit(
    {
        "the fitted values, for any inputs as many as the training rows": lambda f, new, x, y: f(
            x if len(new) == len(x) else new
        )
    },
    BATCH,
)
@of_every_fit(
    {
        "the right predictions, in a column": lambda f, new, x, y: f(new)[:, None],
        "a bare number for a single input": lambda f, new, x, y: f(new).squeeze(),
        "the fitted values, whatever the new inputs": lambda f, new, x, y: f(x),
    },
    SHAPE,
)
def with_predictor(predict, right, x, y, *rest):
    model = right(x, y, *rest)
    return lambda new: predict(model, new, x, y)


def centring_y(right, x, y, *rest):
    mean = y.mean()
    y -= mean
    model = right(x, y, *rest)
    return lambda new: model(new) + mean


def sorting_the_rows(right, x, y, *rest):
    order = np.argsort(x.reshape(len(x), -1)[:, 0])
    x[:], y[:] = x[order], y[order]
    return right(x, y, *rest)


LATEST: dict[Any, Any] = {}  # what a learner keeps in a global or on a class


def sharing_the_model(right, *task):
    LATEST["model"] = right(*task)
    return lambda new: LATEST["model"](new)


def sharing_the_centre(right, x, *rest):
    LATEST["centre"] = centre = x.mean(axis=0)
    model = right(x, *rest)
    return lambda new: model(new - LATEST["centre"] + centre)


def sharing_by_degree(right, x, y, degree, *rest):
    LATEST[degree] = right(x, y, degree, *rest)
    return lambda new: LATEST[degree](new)


@of_every_fit(
    {
        "predictors that all turn into the latest fit": sharing_the_model,
        "predictors that all use the latest fit's mean of x": sharing_the_centre,
        "predictors that turn into the latest fit of their degree": sharing_by_degree,
    },
    STATE,
)
@of_every_fit({IN_PLACE: centring_y}, SHAPE)
@of_every_fit({IN_PLACE: sorting_the_rows}, SHAPE)
def with_side_effects(version, right, *task):
    return version(right, *task)


@mistake("fit", "the fit to the first y that came with these x", "the_fit_is_linear_in_y")
def with_a_cache(right, x, y, degree):
    return LATEST.setdefault((x.tobytes(), degree), right(x, y, degree))


@mistake("fit", "a predictor that adds the mean of y once more at each call", [SHAPE, BATCH])
def with_a_drift(right, x, y, degree):
    model, calls = right(x, y, degree), itertools.count()
    return lambda new: model(new) + next(calls) * y.mean()
