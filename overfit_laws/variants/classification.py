"""Mistakes in the course `classification`. Those of any cost or gradient are in costs.py."""

import numpy as np

from overfit_laws import mistake, mistakes

from .costs import penalty, record, rescaled, slopes

LOG_TWO = "a_model_that_knows_nothing_pays_log_two"
LIKELIHOOD = "the_log_loss_is_minus_the_log_of_the_likelihood"
LEAST = "no_weights_have_a_lower_logistic_cost"
SHARE = "the_fitted_probabilities_add_up_to_the_number_of_ones"
BALANCE = "each_logistic_weight_balances_the_errors_along_its_column"
OWN_LABEL = "one_nearest_neighbor_has_no_training_error"
STRAIGHT = "one_neighbor_is_the_nearest_in_a_straight_line"
VOTE = "the_k_nearest_rows_have_one_vote_each"


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def log_loss(y, p):
    return -y * np.log(p) - (1 - y) * np.log(1 - p)


def scale(right, X):
    """What a right cost or gradient multiplies its sum over the rows by."""
    return 1 if getattr(right, "keywords", {}).get("summed") else 1 / len(X)


# logistic_cost

record(
    "logistic_cost",
    rescaled(
        {
            "the log likelihood, without its minus sign, plus the penalty": lambda n, p: (-1, 1),
            "the negative of the cost": lambda n, p: (-1, -1),
            "half the cost": lambda n, p: (0.5, 0.5),
            "a cost whose log loss is halved": lambda n, p: (0.5, 1),
            "the log loss to base 2": lambda n, p: (1 / np.log(2), 1),
            "the log loss to base 10": lambda n, p: (1 / np.log(10), 1),
        }
    ),
    [LOG_TWO, "the_log_loss_matches_scikit_learn"],
)


@mistakes(
    "logistic_cost",
    {
        "the log loss with the labels, or the sign of the score, reversed": lambda y, z: log_loss(
            y, sigmoid(-z)
        ),
        "the squared error of the probabilities": lambda y, z: (y - sigmoid(z)) ** 2,
        "the share of labels that are predicted wrongly": lambda y, z: (z > 0) != y,
        "the log loss with the sigmoid applied twice": lambda y, z: log_loss(
            y, sigmoid(sigmoid(z))
        ),
        "the log loss of every label against every row": lambda y, z: log_loss(
            y[:, None], sigmoid(z)
        ),
    },
    LIKELIHOOD,
)
@mistakes(
    "logistic_cost",
    {
        "the log loss of the rows labelled 1 alone": lambda y, z: -y * np.log(sigmoid(z)),
        "the log loss of the rows labelled 0 alone": lambda y, z: (y - 1) * np.log(sigmoid(-z)),
        "the log loss with the wrong sign on the rows labelled 0": lambda y, z: (
            (2 * y - 1) * log_loss(y, sigmoid(z))
        ),
        "the log loss with the wrong sign on the rows labelled 1": lambda y, z: (
            (1 - 2 * y) * log_loss(y, sigmoid(z))
        ),
        "the log loss with 1 − log p in place of log(1 − p)": lambda y, z: (
            -y * np.log(sigmoid(z)) - (1 - y) * (1 - np.log(sigmoid(z)))
        ),
        "the log loss with log p for both labels": lambda y, z: -np.log(sigmoid(z)),
    },
    [LIKELIHOOD, "which_class_is_called_one_does_not_matter"],
)
@mistakes(
    "logistic_cost",
    {
        "log(1 + exp(z)) with an exp that overflows": lambda y, z: np.log(1 + np.exp(z)) - y * z,
        "the log of a probability that has been rounded to 0 or 1": lambda y, z: log_loss(
            y, sigmoid(z)
        ),
        **{
            f"the log of probabilities that are kept {tiny:g} from 0": lambda y, z, tiny=tiny: (
                log_loss(y, np.clip(sigmoid(z), tiny, 1 - tiny))
            )
            for tiny in (1e-15, 1e-12, 1e-10, 1e-9, 1e-8, 1e-7)
        },
    },
    "a_confident_mistake_costs_as_much_as_its_score",
    "numerics",
)
def with_another_loss(losses, right, X, y, w, alpha):
    paid = penalty(right, X, y, w, alpha)
    return scale(right, X) * np.sum(losses(1 * (y > 0), X @ w)) + paid


@mistake("logistic_cost", "the cost with the constant left out of the scores", LIKELIHOOD)
def without_constant(right, X, y, w, alpha):
    return right(X, y, slopes(w), alpha)


# logistic_gradient

record(
    "logistic_gradient",
    rescaled(
        {
            "twice the gradient": lambda n, p: (2, 2),
            "half the gradient": lambda n, p: (0.5, 0.5),
        }
    ),
    "the_gradient_is_the_derivative_of_the_cost",
)


@mistakes(
    "logistic_gradient",
    {
        "a gradient with the scores in place of the probabilities": lambda y, z: z - y,
        "a gradient with predicted labels in place of probabilities": lambda y, z: (z > 0) - y,
        "a gradient with the sigmoid of minus the score": lambda y, z: sigmoid(-z) - y,
        "a gradient with the labels exchanged": lambda y, z: sigmoid(z) - 1 + y,
        "a gradient with an extra factor p(1 − p)": lambda y, z: (
            (sigmoid(z) - y) * sigmoid(z) * sigmoid(-z)
        ),
        "a gradient with the sigmoid of score − y": lambda y, z: sigmoid(z - y),
        "a gradient with y left out of the errors": lambda y, z: sigmoid(z),
    },
    [
        "the_gradient_is_the_derivative_of_the_cost",
        "the_slope_of_the_constant_is_the_mean_probability_less_the_mean_label",
    ],
)
@mistakes(
    "logistic_gradient",
    {"a sigmoid that overflows to inf / inf": lambda y, z: np.exp(z) / (1 + np.exp(z)) - y},
    "a_confident_mistake_pulls_no_harder_than_its_inputs",
    "numerics",
)
def with_other_errors(errors, right, X, y, w, alpha):
    pull = penalty(right, X, y, w, alpha)
    return scale(right, X) * X.T @ errors(1 * (y > 0), X @ w) + pull


# logistic


@mistakes(
    "logistic",
    {"the fit with no penalty": lambda alpha: 0.0},
    [LEAST, BALANCE, "a_large_penalty_leaves_only_the_log_odds"],
)
@mistakes(
    "logistic",
    {
        "the fit with alpha used as scikit-learn's C": lambda alpha: 1 / (2 * alpha),
        "the fit with 1 / alpha in place of alpha": lambda alpha: 1 / alpha,
        "the fit with scikit-learn's default penalty, whatever alpha is": lambda alpha: 0.5,
        "the fit with alpha = 1, whatever alpha is": lambda alpha: 1.0,
    },
    [LEAST, "a_stronger_penalty_makes_a_classifier_less_sure"],
)
@mistakes(
    "logistic",
    {
        "the fit with alpha squared": lambda alpha: alpha**2,
        "the fit with a quarter of alpha": lambda alpha: alpha / 4,
    },
    LEAST,
)
def with_alpha(change, right, X, y, alpha):
    return right(X, y, change(alpha))


@mistake("logistic", "the fit with alpha multiplied by n / 2", LEAST)
def with_a_mean_loss_and_half_a_penalty(right, X, y, alpha):
    return right(X, y, alpha * len(y) / 2)


@mistakes(
    "logistic",
    {
        "the right weights negated, as for exchanged labels": np.negative,
        "the right weights with the constant last": lambda w: np.roll(w, -1),
        "the right slopes, with 0 for the constant": slopes,
        "weights of zero": np.zeros_like,
    },
    [LEAST, SHARE, "logistic_regression_matches_scikit_learn"],
)
@mistakes("logistic", {"the right slopes, without the constant": lambda w: w[1:]}, LEAST)
def with_other_weights(change, right, X, y, alpha):
    return change(right(X, y, alpha))


@mistake("logistic", "a fit with no constant", [LEAST, SHARE])
def through_the_origin(right, X, y, alpha):
    return slopes(right(X * slopes(np.ones(X.shape[1])), y, alpha, constant_penalised=True))


@mistake("logistic", "a fit that exempts the last weight, not the first", [LEAST, SHARE])
def last_exempt(right, X, y, alpha):
    return right(X[:, ::-1], y, alpha)[::-1]


@mistake("logistic", "ridge regression on the labels", LEAST)
def by_least_squares(right, X, y, alpha):
    return np.linalg.solve(X.T @ X + alpha * np.diag(slopes(np.ones(X.shape[1]))), X.T @ y)


@mistakes(
    "logistic",
    {
        "a single step of Newton's method from zeros": (1, False),
        "a fit with the classes reweighted to be equal": (20, True),
    },
    LEAST,
)
def by_newton(plan, right, X, y, alpha):
    (steps, balanced), y, w = plan, 1 * (y > 0), np.zeros(X.shape[1])
    counts = len(y) / (2 * np.bincount(y)[y]) if balanced else 1
    paid = 2 * alpha * slopes(np.ones(len(w)))
    for _ in range(steps):
        p = sigmoid(X @ w)
        hessian = (X.T * counts * p * (1 - p)) @ X + np.diag(paid)
        w = w - np.linalg.solve(hessian, X.T @ (counts * (p - y)) + paid * w)
    return w


# nearest_neighbors


def squared(X, row):
    return np.sum((X - row) ** 2, axis=1)


def commonest(labels, distances):
    return np.bincount(labels).argmax()


def classify(X, y, X_new, k, distance=squared, vote=commonest, nearest=lambda order, k: order[:k]):
    """The usual loop, with each of its parts open to change."""
    predicted = []
    for row in X_new:
        distances = distance(X, row)
        rows = nearest(np.argsort(distances, kind="stable"), k)
        predicted.append(vote(y[rows], distances[rows]))
    return np.array(predicted)


def _cosine(X, row):
    return -(X @ row) / (np.linalg.norm(X, axis=1) + 1e-300)


def _expanded(X, row):
    return np.sqrt(np.sum(X**2, axis=1) - 2 * X @ row + row @ row)


@mistakes(
    "nearest_neighbors",
    {
        "neighbours by the sum of absolute differences": lambda X, row: np.abs(X - row).sum(axis=1),
        "neighbours by the largest difference": lambda X, row: np.abs(X - row).max(axis=1),
        "neighbours by differences that are added before they are squared": lambda X, row: (
            np.sum(X - row, axis=1) ** 2
        ),
        "neighbours by the sum of the signed differences": lambda X, row: np.sum(X - row, axis=1),
        "neighbours by the sum of the signed differences, new less old": lambda X, row: np.sum(
            row - X, axis=1
        ),
        "neighbours by angle, not distance": _cosine,
        "neighbours by the largest dot product": lambda X, row: -X @ row,
        "neighbours by the first column alone": lambda X, row: squared(X[:, :1], row[:1]),
        "distances that leave out the first column": lambda X, row: squared(X[:, 1:], row[1:]),
        "distances that leave out the last column": lambda X, row: squared(X[:, :-1], row[:-1]),
        "distances to minus the new row": lambda X, row: squared(X, -row),
        "an expanded square without its factor 2": lambda X, row: np.sum(X**2, axis=1) - X @ row,
    },
    [STRAIGHT, "nearest_neighbors_match_scikit_learn"],
)
@mistakes(
    "nearest_neighbors",
    {"the root of an expanded square, which rounding can make negative": _expanded},
    "rounding_does_not_hide_a_row_from_itself",
    "numerics",
)
def by_another_distance(distance, right, X, y, X_new, k):
    return classify(X, y, X_new, k, distance=distance)


@mistakes(
    "nearest_neighbors",
    {
        "a vote of the k farthest rows": lambda order, k: order[::-1][:k],
        "a vote that skips the nearest row": lambda order, k: order[1 : k + 1],
        "a vote of the first k rows, however far they are": lambda order, k: np.arange(k),
        "a vote of all the rows, whatever k is": lambda order, k: order,
    },
    OWN_LABEL,
)
@mistakes(
    "nearest_neighbors",
    {"the nearest row's label, whatever k is": lambda order, k: order[:1]},
    [VOTE, "three_neighbors_outvote_one_wrong_label"],
)
@mistakes(
    "nearest_neighbors",
    {
        "a vote of k + 1 rows": lambda order, k: order[: k + 1],
        "a vote of k − 1 rows": lambda order, k: order[: max(k - 1, 1)],
        "the label of the k-th nearest row alone": lambda order, k: order[k - 1 : k],
        "a vote of 3 rows, whatever k is": lambda order, k: order[:3],
        "a vote of 5 rows, whatever k is": lambda order, k: order[:5],
    },
    VOTE,
)
def by_other_rows(nearest, right, X, y, X_new, k):
    return classify(X, y, X_new, k, nearest=nearest)


@mistakes(
    "nearest_neighbors",
    {
        "a vote of k + 1 rows, with a tie going to the nearest": 1,
        "a vote of k − 1 rows, with a tie going to the nearest": -1,
    },
    VOTE,
)
def off_by_one(extra, right, X, y, X_new, k):
    def vote(labels, distances):
        return max(labels, key=labels.tolist().count)

    return classify(X, y, X_new, max(k + extra, 1), vote=vote)


def _weighted(power):
    return lambda labels, squares: np.bincount(labels, (squares + 1e-18) ** -power).argmax()


@mistakes(
    "nearest_neighbors",
    {
        "the mean of the neighbours' labels": lambda labels, d: labels.mean(),
        "the mean of the neighbours' labels, rounded": lambda labels, d: labels.mean().round(),
        "the mean of the neighbours' labels, rounded down": lambda labels, d: int(labels.mean()),
        "the median of the neighbours' labels": lambda labels, d: np.median(labels),
        "the largest of the neighbours' labels": lambda labels, d: labels.max(),
        "the smallest of the neighbours' labels": lambda labels, d: labels.min(),
        "the winner's number of votes, not its label": lambda labels, d: np.bincount(labels).max(),
        "the winner's position among the neighbours' labels": lambda labels, d: np.argmax(
            np.unique(labels, return_counts=True)[1]
        ),
        "a vote between the labels 0 and 1 only": lambda labels, d: int(labels.mean() > 0.5),
    },
    [VOTE, "labels_are_names_and_not_amounts"],
)
@mistakes(
    "nearest_neighbors",
    {
        "votes that are weighted by 1 / distance": _weighted(0.5),
        "votes that are weighted by 1 / distance²": _weighted(1),
        "the rarest of the neighbours' labels": lambda labels, d: min(
            set(labels), key=labels.tolist().count
        ),
    },
    [VOTE, "with_every_row_a_neighbor_the_commonest_label_always_wins"],
)
def by_another_vote(vote, right, X, y, X_new, k):
    return classify(X, y, X_new, k, vote=vote)


@mistake("nearest_neighbors", "the winner's position among the classes, not its label", OWN_LABEL)
def positions(right, X, y, X_new, k):
    return np.searchsorted(np.unique(y), right(X, y, X_new, k))


@mistake("nearest_neighbors", "the index of the nearest row, not a label", OWN_LABEL)
def indices(right, X, y, X_new, k):
    return right(X, np.arange(len(y)), X_new, 1)


@mistake(
    "nearest_neighbors",
    "neighbours in columns that have been standardised",
    [
        "the_column_with_the_largest_units_chooses_the_neighbors",
        "turning_and_shifting_the_space_keeps_the_neighbors",
    ],
)
def standardised(right, X, y, X_new, k):
    return right(X / X.std(axis=0), y, X_new / X.std(axis=0), k)


@mistake(
    "nearest_neighbors",
    "votes that are carried over from one new row to the next",
    "a_row_has_the_same_neighbors_alone_as_in_a_batch",
)
def carried_over(right, X, y, X_new, k):
    votes = np.zeros(y.max() + 1)

    def vote(labels, distances):
        np.add.at(votes, labels, 1)
        return votes.argmax()

    return classify(X, y, X_new, k, vote=vote)
