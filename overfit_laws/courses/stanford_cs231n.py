"""Stanford CS 231n, assignment 1: `k_nearest_neighbor.py`."""

from functools import partial

import numpy as np
from hypothesis import strategies as st

from overfit_laws import Cases, Course, expect, function, kinds, law, mistakes
from overfit_laws.mappings import WITNESSES, shaped, zeros
from overfit_laws.problems.matrices import regressions

course = Course(
    files=["k_nearest_neighbor.py"],
    tiers=["mathematics"],
    skipped_chapters=WITNESSES,
    only_definitions=True,
    stub=zeros,
    stand_ins={"past.builtins": {"xrange": range}, "builtins": {"xrange": range}, "future": {}},
)


@function(
    kinds.Array(lambda X, new: (len(new), len(X))),
    sample=lambda rng: (rng.normal(size=(5, 3)), rng.normal(size=(4, 3))),
)
def distances(X, new):
    """Return the Euclidean distance from each new row to each row of X."""
    return np.linalg.norm(new[:, None] - X, axis=2)


@law("distances", table=regressions(), m=Cases(st.integers(1, 9), [2, 1, 30]))
def test_a_distance_is_the_root_of_the_summed_squares(subject, table, m):
    """Entry (i, j) is the root of the summed squared differences of test row i and training row j.

    Expanding the square as ‖a‖² − 2a·b + ‖b‖² gives all of them from one matrix product.

    Catches: a missing root; absolute differences; the transpose; a lost factor of 2.

    Hint: Work out one entry by hand. Which axis is summed, and which holds the test rows?
    """
    new = np.resize(table.y + 0.25, (m, table.p)) + 0.125  # none lies on a training row
    squares = [[sum((a - b) ** 2) for b in table.X] for a in new]
    expect.close(subject(table.X, new), np.sqrt(squares), 1e-3, "the distances")


@mistakes(
    "distances",
    {
        "the squared distances": lambda a, b: np.sum((a - b) ** 2, 2),
        "the sums of absolute differences": lambda a, b: np.sum(np.abs(a - b), 2),
        "the differences summed before squaring": lambda a, b: np.abs(np.sum(a - b, 2)),
        "the distances to the negated rows": lambda a, b: np.linalg.norm(a + b, axis=2),
        "an expansion without its 2": lambda a, b: np.sum(a**2 - a * b + b**2, 2) ** 0.5,
        "the root of the mean square": lambda a, b: np.mean((a - b) ** 2, 2) ** 0.5,
    },
    "a_distance_is_the_root_of_the_summed_squares",
)
def with_measure(measure, right, X, new):
    return measure(new[:, None], X)


@function(kinds.Number(), sample=lambda rng: (np.repeat(rng.permutation(10)[:3], 2),))
def vote(labels):
    """Return the commonest of these labels, nearest first, and the smallest of any that tie."""
    return np.bincount(labels).argmax()


TIED = st.lists(st.integers(0, 9), min_size=2, max_size=4, unique=True)


@law("vote", tied=Cases(TIED, [[1, 0], [0, 1], [9, 8, 1], [2, 9, 5]]))
def test_a_tied_vote_goes_to_the_smaller_label(subject, tied):
    """Of labels with equally many votes, the smallest wins.

    Any rule would predict as well. A fixed one makes every solution give the same accuracy.

    Catches: the label that was met first, or last.

    Hint: In which order does your count meet the labels?
    """
    expect.close(subject(np.array(tied * 2)), min(tied), 0, "the winner of a tied vote")


@mistakes(
    "vote",
    {
        "a tie that goes to the nearest row": lambda v: v[0],
        "a tie that goes to the larger label": max,
    },
    "a_tied_vote_goes_to_the_smaller_label",
)
def with_winner(choose, right, labels):
    return choose(labels)


def trained(hw, X, y):
    model = hw.KNearestNeighbor()
    model.train(X, y)
    return model


def measured(method, hw, X, new):
    loop_free = method.endswith("no_loops") and getattr(hw.KNearestNeighbor, method)
    if loop_free and {"cdist", "distance_matrix"} & set(loop_free.__code__.co_names):
        raise kinds.WrongKind("numpy alone", "SciPy's result", "Expand ‖a − b‖² into three terms.")
    return getattr(trained(hw, X, np.arange(len(X)) % 10), method)(new)


for loops in ("two_loops", "one_loop", "no_loops"):
    method = f"compute_distances_{loops}"
    course.sets(f"KNearestNeighbor.{method}", "distances")(partial(measured, method))


@course.sets("KNearestNeighbor.predict_labels", "nearest_neighbors")
def predict_labels(hw, X, y, new, k):
    labels, digits = np.unique(y, return_inverse=True)  # the course's labels are 0 to 9
    digits = y if y.max() < 10 else digits
    result = shaped(trained(hw, X, digits).predict_labels(distances(X, new), k), len(new))
    meaning = dict(zip(np.unique(digits), labels, strict=True))
    return [meaning.get(digit, digit) for digit in result]


@course.sets("KNearestNeighbor.predict_labels", "vote")
def tied_vote(hw, labels):
    X = np.arange(len(labels) + 1.0)[:, None]  # in order of distance, and the last has no vote
    return predict_labels(hw, X, np.append(labels, 9), np.array([[-1.0]]), len(labels))
