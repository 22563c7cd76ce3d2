"""Wrong versions of `fit_surface`."""

import functools

import numpy as np

from . import careful, textbook
from .careful import fit_surface
from .mistakes import wrong
from .wrong_curves import BATCH, CUBIC, EXACT, MEAN, RECOVERY, SHAPE, TRACE, lstsq

wrong_surface = functools.partial(wrong, "fit_surface")


def columns(points, degree, keep=lambda i, j, degree: i + j <= degree):
    pairs = [(i, j) for i in range(degree + 2) for j in range(degree + 2) if keep(i, j, degree)]
    return np.column_stack([points[:, 0] ** i * points[:, 1] ** j for i, j in pairs])


@wrong_surface(CUBIC, no_cross_terms=lambda i, j, d: i + j <= d and i * j == 0)
@wrong_surface(CUBIC, uv_the_only_cross_term=lambda i, j, d: i + j <= d and i * j <= 1)
@wrong_surface(CUBIC, interactions_only=lambda i, j, d: i + j <= d and max(i, j) <= 1)
@wrong_surface(CUBIC, second_input_ignored=lambda i, j, d: i <= d and j == 0)
@wrong_surface(RECOVERY, last_term_missing=lambda i, j, d: i + j <= d and j < max(d, 1))
@wrong_surface(RECOVERY, written_out_to_degree_six=lambda i, j, d: i + j <= min(d, 6))
@wrong_surface(RECOVERY, one_term_forgotten=lambda i, j, d: i + j <= d and (i, j) != (2, 3))
@wrong_surface(TRACE, degree_in_each_input=lambda i, j, d: max(i, j) <= d)
@wrong_surface(TRACE, total_degree_one_too_high=lambda i, j, d: i + j <= d + 1)
@wrong_surface(MEAN, always_at_least_a_plane=lambda i, j, d: i + j <= max(d, 1))
@wrong_surface("residuals_sum_to_zero", no_constant=lambda i, j, d: 0 < i + j <= d or i == d == 0)
@wrong_surface("the_units_of_x_change_nothing", lopsided=lambda i, j, d: i + 2 * j <= d)
def with_terms(keep, points, y, degree):
    coef = lstsq(columns(points, degree, keep), y)
    return lambda new: columns(new, degree, keep) @ coef


@wrong_surface(CUBIC, inputs_swapped=lambda new, points: new[:, ::-1])
@wrong_surface(BATCH, two_rows_transposed=lambda new, points: new.T if len(new) == 2 else new)
@wrong_surface(BATCH, centred_by_the_batch=lambda new, points: new - new.mean(0) + points.mean(0))
@wrong_surface(SHAPE, shifted_in_place=lambda new, points: np.subtract(new, points[0], out=new))
@wrong_surface(CUBIC, kept_in_the_box=lambda new, points: new.clip(points.min(0), points.max(0)))
def with_new_inputs(change, points, y, degree):
    model = fit_surface(points, y, degree)
    return lambda new: model(change(new, points))


@wrong_surface(EXACT, "numerics", one_map_for_both=lambda x: (x.mean(), x.std()))
@wrong_surface(EXACT, "numerics", one_scale_for_both=lambda x: (x.mean(0), x.std(0).max()))
@wrong_surface(EXACT, "numerics", uncentred=lambda x: (0, np.abs(x).max(0)))
def with_map(choose, points, y, degree):
    centre, scale = choose(points)
    coef = lstsq(columns((points - centre) / scale, degree), y)
    return lambda new: columns((new - centre) / scale, degree) @ coef


@wrong_surface(EXACT, coarse_rank_cutoff=1e-3)
def with_raw_cutoff(cutoff, points, y, degree):
    coef = lstsq(columns(points, degree), y, cutoff)
    return lambda new: columns(new, degree) @ coef


@wrong_surface(EXACT, "numerics", rank_cut_at_a_millionth=1e-6)
def with_scaled_cutoff(cutoff, points, y, degree):
    centre, scale = careful.centre_and_scale(points)
    model = with_raw_cutoff(cutoff, (points - centre) / scale, y, degree)
    return lambda new: model((new - centre) / scale)


@wrong_surface("row_order_changes_nothing")
def columns_sorted_apart(points, y, degree):
    return fit_surface(np.column_stack([np.sort(points[:, 0]), points[:, 1]]), y, degree)


@wrong_surface(EXACT)
def repeated_points_dropped(points, y, degree):
    distinct, rows = np.unique(points, axis=0, return_index=True)
    return fit_surface(distinct, y[rows], degree)


@wrong_surface(EXACT, "numerics")
def raw_normal_equations(points, y, degree):
    return textbook.fit_surface(points, y, degree)
