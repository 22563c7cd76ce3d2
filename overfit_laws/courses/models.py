"""Any family of models, from underfitting to a full fit: trees, neighbours, ridge, networks.

X has shape (n, p): a few standardised columns, no column of ones, and at most a few thousand rows.
y has shape (n,), and its signal is linear. A predictor is a function, or an object with .predict,
that maps m >= 1 rows to an array of shape (m,). A row's prediction depends neither on the other
rows in its batch nor on later fits. Fitting may be random.

level runs from 0 to 4 with rising capacity, so on average the training error does not rise with
it. Level 0 removes under a fifth of the best constant's error (a tree of depth 1 removes more),
and some level removes half.
"""

from overfit_laws import Course

course = Course(
    functions=["fit_regressor", "fit_classifier"],
)
