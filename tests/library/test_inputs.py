"""Unusual input gives the right answer, and bad input an error that names the cause."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import overfit

from .slow import SlowFit, sample

X, Y = sample(20)


def figures(x, y, **options):
    """The validation errors of every entry point."""
    return np.concatenate(
        [
            [overfit.fit(x, y, 3, **options).loo_mse, overfit.fit(x, y, **options).loo_mse],
            overfit.validation_curve(x, y, range(5), **options).validation_mse,
            overfit.learning_curve(x, y, 2, **options).validation_mse,
            overfit.ridge_path(x, y, 3, [0, 0.1], penalty="standardized", **options).validation_mse,
        ]
    )


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        lambda a: pd.Series(a, index=a[::-1]),
        lambda a: pd.DataFrame({"mask": a}).convert_dtypes(),
        lambda a: a[:, None],
        lambda a: a.astype(np.int8),
        lambda a: a.astype(np.uint8),
        lambda a: a.astype(np.float16),
        lambda a: a.astype(object),
        np.ma.MaskedArray,
    ],
)
def test_any_container_and_dtype(convert):
    x, y = np.round(30 * (X + 1)), np.round(5 * Y)
    assert_allclose(figures(convert(x), convert(y)), figures(x, y))
    assert_allclose(overfit.fit(x, y, 3).predict(convert(x)), overfit.fit(x, y, 3).predict(x))


@pytest.mark.parametrize("scale", [1e200, -1e200, 1e-200, 1e298])
def test_the_units_of_x_do_not_matter(scale):
    assert_allclose(figures(X * scale, Y), figures(X, Y))
    assert_allclose(overfit.fit(X * scale, Y, 1).coef * [1, scale], overfit.fit(X, Y, 1).coef)


def test_a_raw_penalty_means_nothing_to_huge_inputs_and_everything_to_tiny_ones():
    assert_allclose(overfit.fit(X * 1e200, Y, 4, 1.0).train_mse, overfit.fit(X, Y, 4).train_mse)
    assert_allclose(overfit.fit(X * 1e-200, Y, 4, 1.0).train_mse, Y.var())
    path = overfit.ridge_path(X * 1e-200, Y, 4, [0, 1]).train_mse
    assert_allclose(path, [overfit.fit(X, Y, 4).train_mse, Y.var()])


@pytest.mark.parametrize("shift", [1e9, -1e12])
def test_the_origin_of_y_costs_no_digits(shift):
    y = (Y + shift) - shift
    assert_allclose(figures(X, y + shift), figures(X, y), rtol=1e-11)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_units_of_y_do_not_change_the_choice(scale):
    assert_allclose(overfit.fit(X, Y * scale).predict(X) / scale, overfit.fit(X, Y).predict(X))


def test_masked_rows_and_zero_weights_are_left_out():
    hidden = np.isin(np.arange(20), [0, 7, 8])
    x = np.ma.MaskedArray(np.where(hidden, np.nan, X), hidden & (np.arange(20) < 8))
    y = np.ma.MaskedArray(np.where(hidden, 1e30, Y), np.arange(20) == 8)
    x.data[8] = 1e9
    expected = figures(X[~hidden], Y[~hidden])
    assert_allclose(figures(x, y), expected)
    assert_allclose(figures(X, y.data, weights=1.0 * ~hidden), expected)
    assert_allclose(
        figures(X, Y, weights=Y * ~hidden), figures(X[~hidden], Y[~hidden], weights=Y[~hidden])
    )
    model, clean = overfit.fit(x, y, 2), overfit.fit(X[~hidden], Y[~hidden], 2)
    assert_allclose(model.leverage[~hidden], clean.leverage)
    assert_array_equal(model.leverage[hidden], 0)
    assert_array_equal(model.predict(x).mask, x.mask)
    both = np.ma.column_stack([x, X**3])
    assert_array_equal(overfit.fit(both, y, 1).leverage == 0, hidden)


def test_a_frames_columns_are_matched_by_name():
    table = pd.DataFrame(sample(20, 3)[0], columns=["a", "b", "c"])
    model = overfit.fit(table[["a", "b"]], Y, 2)
    expected = model.predict(table[["a", "b"]].to_numpy())
    for new in table[["b", "a"]], table, pd.DataFrame(table[["a", "b"]].to_numpy()):
        assert_allclose(model.predict(new), expected)
    with pytest.raises(ValueError, match=r"fitted on columns \('a', 'b'\), and x has \('a', 'c'\)"):
        model.predict(table[["a", "c"]])


def test_predicting_one_point_or_none():
    model = overfit.fit(X, Y, 2.0)
    assert_array_equal(model.predict(1.5), model.predict([1.5]))
    assert model.predict([]).shape == (0,)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (np.full(20, 3.0), "input 1 is constant"),
        (np.zeros(20), "input 1 is constant"),
        (X, "collinear"),
        (1e5 + 1.8 * X, "collinear"),
    ],
)
def test_a_useless_column_changes_no_prediction(other, cause):
    both = np.column_stack([X, other])
    with pytest.warns(overfit.RankWarning, match=f"determine only 4 of the .*{cause}"):
        model = overfit.fit(both, Y, 3)
    alone = overfit.fit(X, Y, 3)
    assert model.rank == model.effective_parameters == 4
    assert_allclose(model.predict(both), alone.predict(X))
    assert_allclose(model.leverage, alone.leverage)
    assert_allclose([model.loo_mse, model.noise_variance], [alone.loo_mse, alone.noise_variance])
    for cv in 5, "loo":
        curves = [overfit.validation_curve(x, Y, range(5), cv) for x in (both, X)]
        assert_allclose(curves[0].validation_mse, curves[1].validation_mse, rtol=1e-6)
        assert_allclose(curves[0].train_mse, curves[1].train_mse)
    assert_allclose(
        overfit.fit(both, Y, 2, 0.3).predict(both), SlowFit(both, Y, 2, 0.3).predict(both)
    )


def test_a_warning_points_at_the_caller():
    with pytest.warns(overfit.RankWarning) as seen:
        overfit.fit([1, 2], [3, 4], 2), overfit.fit([1, 2], [3, 4])
    assert [warning.filename for warning in seen] == [__file__] * 2


def test_twin_columns_share_their_coefficient():
    with pytest.warns(overfit.RankWarning):
        coef = overfit.fit(np.column_stack([X, 1000 * X]), Y, 1).coef
    constant, slope = overfit.fit(X, Y, 1).coef
    assert_allclose(coef, [constant, slope / 2, slope / 2000])


def test_too_few_points_are_interpolated_whatever_their_units():
    with pytest.warns(overfit.RankWarning, match="more coefficients than the 3 distinct"):
        curve = overfit.fit([0, 1, 1, 3], [0, 0, 2, 9], 7)
    assert_allclose(curve.coef, [0, 0, 1, 0, 0, 0, 0, 0], atol=1e-14)
    assert curve.loo_mse == np.inf
    (x, y), new = sample(7, 2), sample(5, 2, seed=1)[0]
    with pytest.warns(overfit.RankWarning):
        plain, moved = overfit.fit(x, y, 4), overfit.fit(x * [-70, 1e-3] + 5, y, 4)
    assert_allclose(plain.predict(x), y)
    assert_allclose(moved.predict(new * [-70, 1e-3] + 5), plain.predict(new))


def test_a_dummy_is_not_blamed_for_what_others_leave_open():
    with pytest.warns(overfit.RankWarning, match="only 5 of the 9 coefficients.*collinear"):
        overfit.fit(np.column_stack([X, Y > 20, 2 * X]), Y, 2)
    with pytest.warns(overfit.RankWarning, match="only 2 of the 3 .* the 2 distinct point"):
        overfit.fit(Y > 20, Y, 2)


def spoiled(values, value):
    return np.where(np.arange(20) == 3, value, values)


@pytest.mark.parametrize(
    "call",
    [
        lambda x, y, **more: overfit.fit(x, y, 1, **more),
        lambda x, y, **more: overfit.validation_curve(x, y, [1], **more),
        lambda x, y, **more: overfit.learning_curve(x, y, 1, **more),
        lambda x, y, **more: overfit.ridge_path(x, y, 1, [1], **more),
    ],
)
@pytest.mark.parametrize(
    ("x", "y", "more", "cause"),
    [
        (spoiled(X, np.nan), Y, {}, r"^x\[3\] is NaN"),
        (np.column_stack([X, spoiled(X, -np.inf)]), Y, {}, r"^x\[3, 1\] is infinity"),
        (X, spoiled(Y, np.inf), {}, r"^y\[3\] is infinity"),
        (spoiled(X, 1e300), Y, {}, r"^x\[3\] is past 1e\+300"),
        (X + 1j, Y, {}, "^x .*: it has complex values$"),
        (X, ["a"] * 20, {}, "^y must be an array of real numbers"),
        (X, pd.array([*Y[1:], None]), {}, "^y.*(NaN|missing)"),
        (np.arange(20).astype("datetime64[D]"), Y, {}, ": it has dates"),
        (np.arange(20).astype("timedelta64[D]"), Y, {}, "durations"),
        (sparse.eye(20), Y, {}, "^x is sparse"),
        (X, Y[1:], {}, "x has 20 rows and y has 19"),
        (X, np.ones((20, 2)), {}, r"^y has shape \(20, 2\)"),
        (X, 3.0, {}, r"^y has shape \(\)"),
        (np.ones((20, 0)), Y, {}, "^x has shape"),
        (np.ones((20, 2, 2)), Y, {}, "^x has shape"),
        ([], [], {}, "no rows to fit: x and y are empty$"),
        (X, Y, {"weights": 0 * Y}, ": every row is masked or has zero weight$"),
        (X, Y, {"weights": spoiled(Y, -0.5)}, r"^weights\[3\] is negative"),
        (X, Y, {"weights": [1]}, "and weights has 1"),
        (X, Y, {"penalty": "lasso"}, "^penalty must be one of"),
    ],
)
def test_bad_data_is_named(call, x, y, more, cause):
    with pytest.raises(ValueError, match=cause):
        call(x, y, **more)


@pytest.mark.parametrize("degree", [-1, 2.5, True, "3", None, np.nan, np.inf, 5000, 10**400])
def test_a_bad_degree_is_named(degree):
    for call in (
        lambda: overfit.fit(X, Y, degree),
        lambda: overfit.validation_curve(X, Y, [1, degree]),
        lambda: overfit.learning_curve(X, Y, degree),
        lambda: overfit.ridge_path(X, Y, degree, [1]),
        lambda: overfit.expected_errors(X, np.sin, degree, 1),
    ):
        with pytest.raises(ValueError, match=r"^degree .*(whole number|limit is 5000)"):
            call()


@pytest.mark.parametrize("alpha", [-1e-9, np.nan, np.inf, "1", None, 1j])
def test_a_bad_alpha_is_named(alpha):
    for call in (
        lambda: overfit.fit(X, Y, 1, alpha),
        lambda: overfit.validation_curve(X, Y, [1], alpha=alpha),
        lambda: overfit.learning_curve(X, Y, 1, alpha=alpha),
        lambda: overfit.ridge_path(X, Y, 1, [1, alpha]),
        lambda: overfit.expected_errors(X, np.sin, 1, 1, alpha=alpha),
    ):
        with pytest.raises(ValueError, match=r"^alpha must be a finite, non-negative number"):
            call()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: overfit.fit(np.ones((20, 30)), Y, 4), "too many coefficients"),
        (lambda: overfit.fit(np.ones((20, 5000)), Y, alpha=1), "too many coefficients"),
        (lambda: overfit.fit(X, Y, max_degree=-1), "^max_degree must"),
        (lambda: overfit.fit(X, Y, 1).predict(np.ones((3, 2))), "1 input.*x has 2"),
        (lambda: overfit.fit(X, Y, 1).predict([np.nan]), "NaN"),
        (lambda: overfit.fit(X, Y, 1).interval(X, 1), "^level"),
        (lambda: overfit.fit(X, Y, 1).interval(X, 0), "^level"),
        (lambda: overfit.fit(X, Y, 1).interval(X, kind="band"), "^kind"),
        (lambda: overfit.fit(X, Y, 1).interval(X, weight=0), "^weight must be positive$"),
        (lambda: overfit.fit(X, Y, 1).interval(X, weight=-1), "^weight must"),
        (lambda: overfit.validation_curve(X, Y, 3), "^degrees must be a list"),
        (lambda: overfit.validation_curve(X, Y, []), "^degrees must not be empty"),
        (lambda: overfit.validation_curve(X, Y, range(10**12)), "limit"),
        (lambda: overfit.validation_curve(X, Y, [1], cv=1), "^cv.* at least 2"),
        (lambda: overfit.validation_curve(X, Y, [1], cv=21), "at least 21 rows"),
        (lambda: overfit.validation_curve(X, Y, [1], cv="kfold"), "^cv must be"),
        (lambda: overfit.validation_curve(X, Y, [1], cv=[]), "^cv must give at least one split"),
        (lambda: overfit.validation_curve(X, Y, [1], cv=[([0, 1], [20])]), "row numbers"),
        (lambda: overfit.validation_curve([1], [1], [0]), "^cross-validation needs at least 2"),
        (lambda: overfit.learning_curve(X, Y, 1, sizes=[17]), "size 17 .* the 16 rows"),
        (lambda: overfit.learning_curve(X, Y, 1, sizes=[0]), "^size must"),
        (lambda: overfit.expected_errors(X, Y, 1, 1), "^truth must be a function"),
        (lambda: overfit.expected_errors(X, np.sin, 1, -1), "^noise_variance"),
    ],
)
def test_a_bad_option_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_only_masked_inputs_give_masked_predictions():
    assert type(overfit.fit(X, Y, 1).predict(X)) is np.ndarray
