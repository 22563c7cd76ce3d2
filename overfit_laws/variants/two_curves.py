"""Mistakes in `learning_curve`, `validation_curve` and `select_alpha`."""

from dataclasses import replace

import numpy as np

from overfit_laws import mistake, mistakes

from .splits import OTHER_ALPHAS, OTHER_SCORES, PENALTIES, added_penalties
from .weights import method_of

UNSEEN = "validation_rows_never_change_a_fit"
GAP = "validating_on_the_training_rows_closes_the_gap"
ALL_ROWS = "every_point_is_scored_on_all_validation_rows"
LATER = "a_point_of_a_learning_curve_ignores_later_rows"
PREFIX = "each_point_of_a_learning_curve_is_a_fit_to_the_first_rows"
RISES = "the_training_curve_rises_with_alpha"
OWN_ALPHA = "each_point_of_a_validation_curve_is_a_fit_at_its_own_alpha"


def offered(right, alphas):
    """The course's own list, if it has one."""
    return np.array(getattr(right, "keywords", {}).get("grid") or alphas)


def other_point(point, right, X, y, X_val, y_val, *along):
    """Either curve, with `point(method, X, y, X_val, y_val, alpha)` for each pair of errors."""
    if len(along) == 2:
        steps = [(size, along[0]) for size in along[1]]
    else:
        steps = [(len(y), alpha) for alpha in offered(right, *along)]
    method = method_of(right)
    return tuple(np.transpose([point(method, X[:m], y[:m], X_val, y_val, a) for m, a in steps]))


def other_result(change, right, *arguments):
    return change(*right(*arguments))


def at_alpha(change):
    return lambda method, *rows: method.errors(*rows[:4], change(rows[4]))


def scored_by(score):
    def point(method, X, y, X_val, y_val, alpha):
        w = method.ridge(X, y, alpha)
        return score(y, method.design(X) @ w), score(y_val, method.design(X, X_val) @ w)

    return point


def penalised(form, shares):
    def point(method, X, y, X_val, y_val, alpha):
        added = [added_penalties(method, X, y, alpha, len(rows))[form] for rows in (y, y_val)]
        return method.errors(X, y, X_val, y_val, alpha) + np.multiply(shares, added)

    return point


def fitted_to_both(method, X, y, X_val, y_val, alpha):
    both = np.vstack([X, X_val]), np.r_[y, y_val]
    return method.errors(*both, X, y, alpha)[1], method.errors(*both, X_val, y_val, alpha)[1]


def fitted_to_validation(method, X, y, X_val, y_val, alpha):
    return method.errors(X_val, y_val, X, y, alpha)[::-1]


def fitted_to_each(method, X, y, X_val, y_val, alpha):
    return method.errors(X, y, X, y, alpha)[0], method.errors(X_val, y_val, X, y, alpha)[0]


def cut_short(method, X, y, X_val, y_val, alpha):
    return method.errors(X, y, X_val[: len(y)], y_val[: len(y)], alpha)


def over_training_rows(method, X, y, X_val, y_val, alpha):
    return np.multiply(method.errors(X, y, X_val, y_val, alpha), [1, len(y_val) / len(y)])


def scaled_apart(method, X, y, X_val, y_val, alpha):
    method = replace(method, scaler=method.scaler or (lambda columns: columns.std(0)))
    w = method.ridge(X, y, alpha)
    return method.error(y - method.design(X) @ w), method.error(y_val - method.design(X_val) @ w)


def scaled_together(method, X, y, X_val, y_val, alpha):
    scaler = replace(method, scaler=method.scaler or (lambda columns: columns.std(0)))
    A, B = np.split(scaler.design(np.vstack([X, X_val])), [len(y)])
    return replace(method, scaler=None).errors(A, y, B, y_val, alpha)


for name, pin in {"learning_curve": PREFIX, "validation_curve": OWN_ALPHA}.items():
    mistakes(name, {"the two curves exchanged": lambda a, b: (b, a)}, UNSEEN)(other_result)
    mistakes(
        name,
        {
            "the training curve twice": lambda a, b: (a, a),
            "the validation curve twice": lambda a, b: (b, b),
            "both curves in reverse": lambda a, b: (a[::-1], b[::-1]),
            "running sums of the errors": lambda a, b: (a.cumsum(), b.cumsum()),
            "the errors cut to whole numbers": lambda a, b: (np.trunc(a), np.trunc(b)),
            "the last point alone": lambda a, b: (a[-1], b[-1]),
            "the first point alone": lambda a, b: (a[:1], b[:1]),
            "both curves without their last point": lambda a, b: (a[:-1], b[:-1]),
            "both curves without their first point": lambda a, b: (a[1:], b[1:]),
            "both curves with 0 as their last point": lambda a, b: (
                np.r_[a[:-1], 0],
                np.r_[b[:-1], 0],
            ),
            "both curves with 0 as their first point": lambda a, b: (
                np.r_[0, a[1:]],
                np.r_[0, b[1:]],
            ),
            "a pair of errors for each point, not a pair of curves": lambda a, b: np.c_[a, b],
        },
        pin,
    )(other_result)
    mistakes(
        name,
        {"both curves with their signs reversed": lambda a, b: (-a, -b)},
        "curves_match_scikit_learn",
    )(other_result)
    mistakes(
        name,
        {
            "fits to the training and validation rows together": fitted_to_both,
            "fits to the validation rows": fitted_to_validation,
            "columns standardised on training and validation rows together": scaled_together,
        },
        UNSEEN,
    )(other_point)
    mistakes(name, {"validation rows cut to the training rows' number": cut_short}, ALL_ROWS)(
        other_point
    )
    for where, shares, law in [
        ("both errors", [1, 1], pin),
        ("the training error", [1, 0], GAP),
        ("the validation error", [0, 1], GAP),
    ]:
        forms = {f"{k} added to {where}": penalised(v, shares) for k, v in PENALTIES.items()}
        mistakes(name, forms, law)(other_point)
    mistakes(
        name,
        {sentence: at_alpha(change) for sentence, change in OTHER_ALPHAS.items()}
        | {sentence: scored_by(score) for sentence, score in OTHER_SCORES.items()}
        | {
            "validation errors divided by the number of training rows": over_training_rows,
            "validation rows standardised by their own means and deviations": scaled_apart,
        },
        pin,
    )(other_point)

REFITTED = {"validation errors from a second fit, to the validation rows": fitted_to_each}
mistakes("learning_curve", REFITTED, PREFIX)(other_point)
mistakes("validation_curve", REFITTED, "on_pure_noise_a_penalty_closes_the_gap_from_both_sides")(
    other_point
)


def other_rows(choose, right, X, y, X_val, y_val, alpha, sizes):
    """`choose(rows, size, i, sizes)` gives the rows to fit, and those of the training error."""
    method, points = method_of(right), []
    for i, size in enumerate(sizes):
        a, b = choose(np.arange(len(y)), size, i, sizes)
        scored = (X[b], y[b]), (X_val, y_val)
        points.append([method.errors(X[a], y[a], *rows, alpha)[1] for rows in scored])
    return tuple(np.transpose(points))


def both(rows):
    return rows, rows


mistakes(
    "learning_curve",
    {
        "one fit to all rows, scored on the first rows": lambda rows, m, *_: (rows, rows[:m]),
        "one fit to all rows, with the same errors at every size": lambda rows, *_: both(rows),
        "training errors taken on all rows": lambda rows, m, *_: (rows[:m], rows),
    },
    [LATER, "training_error_rises_with_rows_toward_the_noise"],
)(other_rows)
mistakes(
    "learning_curve",
    {
        "fits to one row too many": lambda rows, m, *_: both(rows[: m + 1]),
        "fits to the last rows, not the first": lambda rows, m, *_: both(rows[-m:]),
        "fits to the rows after the first size": lambda rows, m, *_: both(rows[m:]),
        "fits that start from the second row": lambda rows, m, *_: both(rows[1 : m + 1]),
        "one fit at the largest size": lambda rows, m, i, sizes: (rows[: sizes[-1]], rows[:m]),
        "training errors taken on the rows not yet fitted": lambda rows, m, *_: (
            rows[:m],
            rows[m:],
        ),
    },
    LATER,
)(other_rows)
mistakes(
    "learning_curve",
    {
        "fits to one row too few": lambda rows, m, *_: both(rows[: m - 1]),
        "fits that skip the first row": lambda rows, m, *_: both(rows[1:m]),
        "fits to 1, 2, 3, … rows, whatever the sizes": lambda rows, m, i, _: both(rows[: i + 1]),
        "one fit at the smallest size": lambda rows, m, i, sizes: (rows[: sizes[0]], rows[:m]),
        "fits to only the rows added since the last size": lambda rows, m, i, sizes: both(
            rows[sizes[i - 1] * (i > 0) : m]
        ),
    },
    PREFIX,
)(other_rows)
mistakes(
    "learning_curve",
    {
        "fits to p + 1 rows at least": lambda right, X, *rest: right(
            X, *rest[:-1], np.maximum(rest[-1], X.shape[1] + 1)
        )
    },
    "a_learning_curve_starts_with_no_training_error",
)(lambda compute, *arguments: compute(*arguments))


@mistake("learning_curve", "training errors divided by n, not by the size", PREFIX)
def over_all_rows(right, X, y, X_val, y_val, alpha, sizes):
    training, validation = right(X, y, X_val, y_val, alpha, sizes)
    return training * sizes / len(y), validation


@mistake("learning_curve", "validation on the training rows that are not yet fitted", PREFIX)
def on_the_rest(right, X, y, X_val, y_val, alpha, sizes):
    errors = [method_of(right).errors(X[:m], y[:m], X[m:], y[m:], alpha) for m in sizes]
    return tuple(np.transpose(errors))


@mistake("learning_curve", "columns standardised on all training rows, at every size", LATER)
def scaled_once(right, X, y, X_val, y_val, alpha, sizes):
    method = method_of(right)
    scaler = replace(method, scaler=method.scaler or (lambda columns: columns.std(0)))
    A, B, plain = scaler.design(X), scaler.design(X, X_val), replace(method, scaler=None)
    return tuple(np.transpose([plain.errors(A[:m], y[:m], B, y_val, alpha) for m in sizes]))


def other_alphas(change, right, X, y, X_val, y_val, alphas):
    errors = [
        method_of(right).errors(X, y, X_val, y_val, a) for a in change(offered(right, alphas))
    ]
    return tuple(np.transpose(errors))


mistakes(
    "validation_curve",
    {
        "the errors in the order of the sorted alphas": np.sort,
        "each alpha's position in place of alpha": lambda alphas: np.arange(len(alphas)),
        "penalties that add up from one alpha to the next": np.cumsum,
    },
    RISES,
)(other_alphas)
mistakes(
    "validation_curve",
    {
        "the first alpha's errors at every point": lambda alphas: 0 * alphas + alphas[0],
        "the last alpha's errors at every point": lambda alphas: 0 * alphas + alphas[-1],
        "each point at the alpha before its own": lambda alphas: np.roll(alphas, 1),
        "alphas cut to whole numbers": np.trunc,
    },
    OWN_ALPHA,
)(other_alphas)

OFFERED = "the_chosen_alpha_is_one_of_those_offered"
CAN_WIN = "any_alpha_can_win_if_the_validation_rows_favour_it"
LOWEST = "no_alpha_offered_has_a_lower_validation_error"
UNITS = "the_best_alpha_does_not_depend_on_the_units_of_y"


def judged(right):
    criterion = getattr(right, "keywords", {}).get("criterion")
    return replace(method_of(right), error=criterion) if criterion else method_of(right)


def other_choice(choose, right, X, y, X_val, y_val, alphas):
    """`choose(alphas, errors)` picks from the right validation errors."""
    alphas = offered(right, alphas)
    return choose(
        alphas, np.array([judged(right).errors(X, y, X_val, y_val, a)[1] for a in alphas])
    )


def before_the_first_rise(alphas, errors):
    return alphas[np.argmax(np.diff(errors, append=np.inf) >= 0)]


def below(start):
    return lambda alphas, e: alphas[e.argmin() if e.min() < start else 0]


mistakes(
    "select_alpha",
    {
        "the position of the best alpha": lambda alphas, e: e.argmin(),
        "the lowest validation error, not its alpha": lambda alphas, e: e.min(),
        "the base-10 logarithm of the best alpha": lambda alphas, e: np.log10(alphas[e.argmin()]),
        "the best alpha and its error, as a pair": lambda alphas, e: (alphas[e.argmin()], e.min()),
        "0, whatever the data": lambda alphas, e: 0.0,
    },
    OFFERED,
)(other_choice)
mistakes(
    "select_alpha",
    {
        "the alpha with the lowest training error: always the smallest": lambda a, e: a.min(),
        "the alpha with the highest validation error": lambda a, e: a[e.argmax()],
        "the largest alpha, whatever the data": lambda a, e: a.max(),
        "the first alpha in the list, whatever the data": lambda a, e: a[0],
        "the last alpha in the list, whatever the data": lambda a, e: a[-1],
        "the alpha before the best one in the list": lambda a, e: a[e.argmin() - 1],
        "the alpha after the best one in the list": lambda a, e: a[(e.argmin() + 1) % len(a)],
        "the best position, looked up in the sorted alphas": lambda a, e: np.sort(a)[e.argmin()],
        "the best position among the sorted alphas, looked up in those given": lambda a, e: a[
            e[a.argsort()].argmin()
        ],
        "the last alpha that beats the first": lambda a, e: a[e <= e[0]][-1],
        "the best alpha but for the last in the list": lambda a, e: a[
            e[: max(len(a) - 1, 1)].argmin()
        ],
        "the best alpha but for the first in the list": lambda a, e: a[::-1][
            e[::-1][: max(len(a) - 1, 1)].argmin()
        ],
    },
    CAN_WIN,
)(other_choice)
mistakes(
    "select_alpha",
    {
        "the best alpha only if its error is below 1, and otherwise the first": below(1),
        "the best alpha unless all errors are huge, and then the first": below(1000),
        "the best alpha by errors rounded to four decimals": lambda a, e: a[e.round(4).argmin()],
    },
    UNITS,
)(other_choice)
mistakes(
    "select_alpha",
    {
        "the last alpha that beats the one before it": lambda a, e: a[
            np.diff(e, prepend=np.inf) < 0
        ][-1],
        "the alpha before the first rise in the list": before_the_first_rise,
        "the alpha before the first rise, from the smallest up": lambda a, e: before_the_first_rise(
            np.sort(a), e[a.argsort()]
        ),
    },
    "the_search_for_alpha_looks_past_a_dip",
)(other_choice)


def combined(combine):
    return lambda method, *rest: (None, combine(*method.errors(*rest)))


@mistakes(
    "select_alpha",
    {
        "the best alpha for fits to the training and validation rows together": fitted_to_both,
        "the best alpha with the two sets exchanged": lambda *given: fitted_to_validation(*given)[
            ::-1
        ],
        "the alpha with the lowest sum of training and validation error": combined(np.add),
        "the alpha with the smallest gap between the errors": combined(lambda a, b: abs(b - a)),
        "the alpha with the lowest validation error less training error": combined(
            lambda a, b: b - a
        ),
    }
    | {f"the best alpha with {k} added to its error": penalised(v, 1) for k, v in PENALTIES.items()}
    | {
        f"the best alpha for {sentence}": at_alpha(change)
        for sentence, change in OTHER_ALPHAS.items()
        if "whatever" not in sentence
    }
    | {
        f"the alpha that minimises {sentence}": scored_by(OTHER_SCORES[sentence])
        for sentence in (
            "the mean residual, squared",
            "the mean residual, not squared",
            "the error of every y against every prediction",
        )
    },
    LOWEST,
)
def by_another_error(point, right, X, y, X_val, y_val, alphas):
    return min(offered(right, alphas), key=lambda a: point(judged(right), X, y, X_val, y_val, a)[1])


mistakes(
    "select_alpha",
    {"the best alpha on validation rows cut to the training rows' number": cut_short},
    "every_validation_row_has_a_vote",
)(by_another_error)
