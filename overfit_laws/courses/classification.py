"""Logistic regression and nearest neighbours, from scratch.

X has shape (n, p), and y holds n integer labels. In the logistic functions X's first column is
ones, w has shape (p,), the constant w[0] is never penalised, and the probability that a row x has
the label 1 is 1 / (1 + exp(-x @ w)).
"""

from overfit_laws import Course

course = Course(
    functions=["logistic_cost", "logistic_gradient", "logistic", "nearest_neighbors"],
)
