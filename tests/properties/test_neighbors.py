"""Nearest neighbours.

The training rows are the model: a new row gets the commonest label among the k that lie nearest.
Capacity falls as k rises, from one neighbour, which remembers every label, to all n, which give one
answer everywhere. No law here judges a tie, of distance or of votes.
"""

import numpy as np

from overfit_laws import expect, law
from overfit_laws.problems.neighbors import neighborhoods

ORDER = 260


@law("nearest_neighbors", near=neighborhoods())
def test_one_nearest_neighbor_has_no_training_error(subject, near):
    """With k = 1, every training row gets its own label back.

    Each row is at distance zero from itself. That holds even for labels drawn at random, as they
    are here, so a perfect training score is no evidence that anything has been learned.

    Catches: the farthest rows; skipping the nearest; an index returned in place of a label.

    Hint: Sort the distances upward, take the first k positions, and look those up in y.
    """
    expect.close(subject(near.X, near.y, near.X, 1), near.y, 0, "the labels of the training rows")


@law("nearest_neighbors", near=neighborhoods())
def test_one_neighbor_is_the_nearest_in_a_straight_line(subject, near):
    """With k = 1, a new row gets the label of the row with the least Σ(x − x_new)².

    That cuts the space into one cell for each training row. The root can be left out, since it does
    not change which distance is least.

    Catches: absolute differences; differences that are added before they are squared; angles.

    Hint: Subtract, square, and then add over the columns.
    """
    new, labels = near.clear(1)
    if len(new):
        expect.close(subject(near.X, near.y, new, 1), labels, 0, "the predicted labels")


@law("nearest_neighbors", near=neighborhoods())
def test_the_k_nearest_rows_have_one_vote_each(subject, near):
    """A new row gets the commonest label among exactly its k nearest rows.

    The votes estimate how likely each label is around that point. More of them make the estimate
    steadier, but reach further away: variance is traded for bias.

    Catches: k off by one, or ignored; votes weighted by distance; the mean or median label.

    Hint: List the k labels for one new row by hand. Which occurs most often?
    """
    new, labels = near.clear(near.k)
    if len(new):
        expect.close(subject(near.X, near.y, new, near.k), labels, 0, "the predicted labels")


@law("nearest_neighbors", near=neighborhoods())
def test_with_every_row_a_neighbor_the_commonest_label_always_wins(subject, near):
    """With k = n, every prediction is the commonest label.

    All rows vote wherever the new one lies, so the inputs no longer matter. This is the best
    constant prediction: the most underfit model, and the baseline for the others.

    Catches: votes weighted by distance; np.argpartition(distances, k), which needs k < n.

    Hint: k can be as large as the number of rows. For argpartition, the k-th nearest is at k − 1.
    """
    new, labels = near.clear(len(near.y))
    if len(new):
        expect.close(subject(near.X, near.y, new, len(near.y)), labels, 0, "the predicted labels")


@law("nearest_neighbors")
def test_three_neighbors_outvote_one_wrong_label(subject):
    """Beside a mislabelled row, k = 1 repeats the mistake and k = 3 corrects it.

    One neighbour builds an island around each noisy label, which is overfitting in its plainest
    form. With three, that row counts as a training error, and the model is the better for it.

    Catches: k ignored; votes weighted by distance.

    Hint: The nearest row has one vote, like the others, however near it is.
    """
    X = np.array([[0.0, 0.0], [3.0, 0.0], [0.0, 4.0], [-5.0, 0.0], [20.0, 20.0]])
    y, beside = np.array([1, 0, 0, 0, 1]), np.array([[0.25, 0.0]])
    expect.close(subject(X, y, beside, 1), 1, 0, "the label from one neighbour")
    expect.close(subject(X, y, beside, 3), 0, 0, "the label from three neighbours")


@law("nearest_neighbors", near=neighborhoods())
def test_labels_are_names_and_not_amounts(subject, near):
    """Renaming the classes renames the predictions, and changes nothing else.

    Class 4 is not between classes 3 and 5, so labels can be counted but never averaged.

    Catches: the mean or the median of the labels; a position among the classes for the label.

    Hint: Count how often each label occurs, and return the label itself.
    """
    new, names = near.clear(near.k)[0], np.array([5, 9, 2, 8, 1, 0, 3, 4, 6, 7])
    if len(new):
        before = subject(near.X, near.y, new, near.k)
        expect.that(set(before) <= set(near.y), "the predictions", expected="labels from y")
        after = subject(near.X, names[near.y], new, near.k)
        expect.close(after, names[before.astype(int)], 0, "the predictions under other names")


@law("nearest_neighbors", near=neighborhoods())
def test_turning_and_shifting_the_space_keeps_the_neighbors(subject, near):
    """Rotating all the rows together, and moving the origin, changes no prediction.

    Euclidean distance has no favoured axes or origin. A tree, which cuts along the axes, has.

    Catches: absolute or largest differences; angles from the origin; a column left out.

    Hint: Does your distance use every column, and only through the squares of the differences?
    """
    new, turn = near.clear(near.k)[0], 5 * np.eye(near.X.shape[1])
    turn[:2, :2] = [[3, -4], [4, 3]]  # five times a rotation, which keeps the numbers whole
    if len(new):
        moved = subject(near.X @ turn + 20, near.y, new @ turn + 20, near.k)
        expect.close(moved, subject(near.X, near.y, new, near.k), 0, "the labels after turning")


@law("nearest_neighbors")
def test_the_column_with_the_largest_units_chooses_the_neighbors(subject):
    """Measuring one column in smaller units, so that its numbers grow, lets it decide alone.

    Distance adds the columns up as if they had one unit. So standardise before this method, with
    the training rows' means and deviations. The method itself takes the numbers as they come.

    Catches: columns standardised inside the function.

    Hint: Use X and X_new as they are given. Scaling is the caller's choice.
    """
    X, y, new = np.array([[0.0, 0.0], [4.0, 4.0]]), np.array([0, 1]), np.array([[1.0, 3.0]])
    for column, units in enumerate(([10, 1], [1, 10])):
        observed = subject(X * units, y, new * units, 1)
        expect.close(observed, column, 0, f"the label with column {column} ten times as large")


@law("nearest_neighbors", near=neighborhoods())
def test_a_row_has_the_same_neighbors_alone_as_in_a_batch(subject, near):
    """Predicting new rows one at a time gives the same labels as predicting them together.

    Neighbours come from the training rows only. If the other new rows mattered, a test score would
    not tell you how the model does on the next single case.

    Catches: votes carried over from the row before; new rows scaled by their own statistics.

    Hint: Start each new row with no votes. Does anything depend on X_new as a whole?
    """
    new = near.clear(near.k)[0][:6]
    if len(new):
        alone = [subject(near.X, near.y, row[None], near.k)[0] for row in new]
        expect.close(subject(near.X, near.y, new, near.k), alone, 0, "the labels of a batch")


@law("nearest_neighbors", tiers=["numerics"], near=neighborhoods())
def test_rounding_does_not_hide_a_row_from_itself(subject, near):
    """A training row is its own nearest neighbour even when its entries are not exact in binary.

    The fast formula ‖a‖² − 2a·b + ‖b‖² subtracts numbers that are nearly equal, and for a = b can
    come out just below zero. Its root is then NaN, which sorts last: the nearest row is lost.

    Catches: the root of an expanded square.

    Hint: Leave out the root, or raise negative squares to zero first.
    """
    X = near.X / 7 + 0.1
    expect.close(subject(X, near.y, X, 1), near.y, 0, "the labels of the training rows")
