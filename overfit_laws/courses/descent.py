"""Gradient descent on the ridge cost, and when to stop it, from scratch.

X has shape (n, p), and its first column is ones. y has shape (n,) and w has shape (p,). The first
weight, w[0], is the constant, and is never penalised. alpha >= 0.
"""

from overfit_laws import Course

course = Course(
    functions=["cost", "gradient", "gradient_descent", "sgd", "early_stopping"],
)
