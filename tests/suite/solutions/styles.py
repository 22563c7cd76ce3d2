"""Right solutions in as many styles as possible. No law may reject one within its tiers."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import scipy.linalg
from numpy.polynomial import Chebyshev, Polynomial, legendre
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from . import BOTH, MATHEMATICS, STYLES, careful, right, textbook
from .textbook import powers

for name in ("fit", "fit_surface", "fit_ridge", "mse", "held_out_predictions", "loo_mse"):
    STYLES.append(("textbook", name, "mathematics", getattr(textbook, name)))
    STYLES.append(("careful", name, "numerics", getattr(careful, name)))
STYLES.append(("textbook", "folds", "mathematics", textbook.folds))
STYLES.append(("textbook", "noise_variance", "mathematics", textbook.noise_variance))
STYLES.append(("careful", "noise_variance", "numerics", careful.noise_variance))


def terms(x, degree):
    if x.ndim == 1:
        return powers(x, degree)
    pairs = [(i, j) for j in range(degree + 1) for i in range(degree + 1 - j)]
    return np.stack([x[:, 0] ** i * x[:, 1] ** j for i, j in pairs], axis=1)


def exempt_constant(degree):
    return np.diag(np.arange(degree + 1) > 0).astype(float)


@right("fit fit_surface", MATHEMATICS)
def explicit_inverse(x, y, degree):
    design = terms(x, degree)
    coef = np.linalg.inv(design.T @ design) @ design.T @ y
    return lambda new: terms(new, degree) @ coef


@right("fit fit_ridge", MATHEMATICS)
def inverse_times_moments(x, y, degree, alpha=0.0):
    design = powers(x, degree)
    coef = np.linalg.inv(design.T @ design + alpha * exempt_constant(degree)) @ (design.T @ y)
    return np.poly1d(coef[::-1])


@right("fit fit_ridge", MATHEMATICS)
def pseudoinverse_of_the_gram_matrix(x, y, degree, alpha=0.0):
    design = powers(x, degree)
    coef = np.linalg.pinv(design.T @ design + alpha * exempt_constant(degree)) @ design.T @ y
    return Polynomial(coef)


@right("fit", MATHEMATICS)
def polyfit(x, y, degree):
    return np.poly1d(np.polyfit(x, y, degree))


@right("fit", MATHEMATICS)
def converted_to_raw_coefficients(x, y, degree):
    return Polynomial.fit(x, y, degree).convert()


@right("fit fit_surface", MATHEMATICS)
def lazy(x, y, degree):
    return lambda new: terms(new, degree) @ np.linalg.lstsq(terms(x, degree), y)[0]


@right("fit_surface", MATHEMATICS)
def scikit_learn_pipeline(points, y, degree):
    return make_pipeline(PolynomialFeatures(degree), LinearRegression()).fit(points, y)


@right("fit_ridge", MATHEMATICS)
def scikit_learn_ridge(x, y, degree, alpha):
    model = Ridge(alpha).fit(powers(x, degree), y)
    return lambda new: model.predict(powers(new, degree))


@right("fit_ridge", MATHEMATICS)
def ridge_by_svd(x, y, degree, alpha):
    means = powers(x, degree)[:, 1:].mean(axis=0)
    u, s, vt = np.linalg.svd(powers(x, degree)[:, 1:] - means, full_matrices=False)
    coef = vt.T @ (s / (s**2 + alpha) * (u.T @ (y - y.mean())))
    return lambda new: y.mean() + (powers(new, degree)[:, 1:] - means) @ coef


@right("fit_ridge", MATHEMATICS)
def ridge_by_extra_rows(x, y, degree, alpha):
    stacked = np.vstack([powers(x, degree), np.sqrt(alpha) * exempt_constant(degree)])
    return Polynomial(scipy.linalg.lstsq(stacked, np.pad(y, (0, degree + 1)))[0])


def gauss_jordan(number, x, y, degree, alpha):
    xs, ys, size = [number(v) for v in x.tolist()], [number(v) for v in y.tolist()], degree + 1
    sums = [sum(v**k for v in xs) for k in range(2 * size - 1)]
    rows = [
        [*sums[i : i + size], sum(v**i * w for v, w in zip(xs, ys, strict=True))]
        for i in range(size)
    ]
    for i in range(1, size):
        rows[i][i] += number(alpha)
    for i in range(size):
        rows[i] = [entry / rows[i][i] for entry in rows[i]]
        for j in set(range(size)) - {i}:
            rows[j] = [a - rows[j][i] * b for a, b in zip(rows[j], rows[i], strict=True)]
    return lambda new: np.array(
        [float(sum(row[-1] * number(v) ** k for k, row in enumerate(rows))) for v in new.tolist()]
    )


@right("fit fit_ridge", MATHEMATICS)
def pure_python(x, y, degree, alpha=0.0):
    return gauss_jordan(float, x, y, degree, alpha)


@right("fit_ridge", ["numerics"])
def exact_fractions(x, y, degree, alpha=0.0):
    return gauss_jordan(Fraction, x, y, degree, alpha)


@right("fit fit_surface fit_ridge", MATHEMATICS)
def just_accurate_enough(x, y, degree, *alpha):
    function = (
        textbook.fit_ridge if alpha else textbook.fit_surface if x.ndim == 2 else textbook.fit
    )
    model, size = function(x, y, degree, *alpha), 1e-7 * np.abs(y).max()
    return lambda new: model(new) + size * np.cos(1e9 * model(new) / (size or 1))


@right("fit", BOTH)
def polynomial_fit(x, y, degree):
    return Polynomial.fit(x, y, degree)


@right("fit", ["numerics"])
def chebyshev_fit(x, y, degree):
    return Chebyshev.fit(x, y, degree)


@right("fit fit_surface", BOTH)
class Standardised:
    def __init__(self, x, y, degree):
        self.mean, self.std, self.degree = x.mean(axis=0), x.std(axis=0), degree
        self.coef = np.linalg.lstsq(self.features(x), y)[0]

    def features(self, x):
        return terms((x - self.mean) / self.std, self.degree)

    def predict(self, x):
        return self.features(x) @ self.coef


@right("fit fit_surface", ["numerics"])
def householder(x, y, degree):
    centre, scale = careful.centre_and_scale(x)
    q, r = np.linalg.qr(terms(x / scale - centre / scale, degree))
    coef = scipy.linalg.solve_triangular(r, q.T @ y)
    return lambda new: terms(new / scale - centre / scale, degree) @ coef


@right("fit", ["numerics"])
def pseudoinverse_about_the_mean(x, y, degree):
    centre = x.mean()
    scale = np.abs(x - centre).max()
    coef = np.linalg.pinv(powers((x - centre) / scale, degree)) @ y
    return lambda new: powers((new - centre) / scale, degree) @ coef


@right("fit", ["numerics"])
def arnoldi(x, y, degree):
    centre, scale = careful.centre_and_scale(x)
    t, basis, steps = (x - centre) / scale, np.ones((len(x), 1)), []
    for _ in range(degree):
        column = t * basis[:, -1]
        overlaps = basis.T @ column / len(x)
        column = column - basis @ overlaps
        steps.append((overlaps, np.sqrt(np.mean(column**2))))
        basis = np.column_stack([basis, column / steps[-1][1]])
    coef = np.linalg.lstsq(basis, y)[0]

    def predict(new):
        t, basis = (new - centre) / scale, np.ones((len(new), 1))
        for overlaps, length in steps:
            basis = np.column_stack([basis, (t * basis[:, -1] - basis @ overlaps) / length])
        return basis @ coef

    return predict


@right("fit_ridge", BOTH)
def ridge_normal_equations_on_standardised_x(x, y, degree, alpha):
    line = Polynomial([-x.mean() / x.std(), 1 / x.std()])
    to_raw = np.array([np.pad((line**k).coef, (0, degree - k)) for k in range(degree + 1)]).T[1:]
    design = powers(line(x), degree)
    coef = np.linalg.solve(design.T @ design + alpha * to_raw.T @ to_raw, design.T @ y)
    return lambda new: powers(line(new), degree) @ coef


@right("mse", BOTH)
def python_sum(y, predicted):
    return sum((a - b) ** 2 for a, b in zip(y, predicted, strict=True)) / len(y)


@right("mse", BOTH)
def squared_norm(y, predicted):
    return np.linalg.norm(y - predicted) ** 2 / y.size


@right("folds", MATHEMATICS)
def dealt_like_cards(n, k, rng):
    order = np.argsort(rng.random(n))
    return tuple(order[start::k] for start in range(k))


@right("folds", MATHEMATICS)
def shuffled_labels(n, k, rng):
    labels = rng.permutation(np.arange(n) % k)
    return [np.flatnonzero(labels == label) for label in range(k)]


@right("folds", MATHEMATICS)
def cut_at_whole_fractions(n, k, rng):
    order = rng.choice(n, n, replace=False).astype(np.uint32)
    return [order[a:b] for a, b in pairwise(i * n // k for i in range(k + 1))]


@right("folds", MATHEMATICS)
def scikit_learn_k_fold(n, k, rng):
    splitter = KFold(k, shuffle=True, random_state=int(rng.integers(2**32)))
    return [test for _, test in splitter.split(np.arange(n))]


@right("held_out_predictions", MATHEMATICS)
def scikit_learn_cross_val_predict(x, y, degree, folds):
    splits = [(np.setdiff1d(np.arange(len(y)), fold), fold) for fold in folds]
    return cross_val_predict(LinearRegression(), powers(x, degree), y, cv=splits)


@right("held_out_predictions", MATHEMATICS)
def downdated_gram_matrix(x, y, degree, folds):
    design, predicted = powers(x, degree), np.zeros(len(y))
    for fold in folds:
        part = design[fold]
        gram, moments = design.T @ design - part.T @ part, design.T @ y - part.T @ y[fold]
        predicted[fold] = part @ np.linalg.solve(gram, moments)
    return predicted


@right("held_out_predictions", BOTH)
def blocks_of_the_hat_matrix(x, y, degree, folds):
    centre, scale = careful.centre_and_scale(x)
    q = np.linalg.qr(legendre.legvander((x - centre) / scale, degree))[0]
    residual, predicted = y - q @ (q.T @ y), y.astype(float)
    for fold in folds:
        predicted[fold] -= np.linalg.solve(np.eye(len(fold)) - q[fold] @ q[fold].T, residual[fold])
    return predicted


@right("held_out_predictions", ["numerics"])
def polynomial_fit_for_each_fold(x, y, degree, folds):
    predicted = np.full(len(y), np.nan)
    for index, fold in enumerate(folds):
        rest = np.concatenate(folds[:index] + folds[index + 1 :])
        predicted[fold] = Polynomial.fit(x[rest], y[rest], degree)(x[fold])
    return predicted


@right("loo_mse", MATHEMATICS)
def hat_matrix_by_inverse(x, y, degree):
    design = powers(x, degree)
    hat = design @ np.linalg.inv(design.T @ design) @ design.T
    return np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2)


@right("loo_mse", ["numerics"])
def hat_matrix_by_pseudoinverse(x, y, degree):
    design = careful.basis(x, degree)(x)
    hat = design @ np.linalg.pinv(design)
    return np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2)


@right("loo_mse", ["numerics"])
def polynomial_fit_for_each_row(x, y, degree):
    fits = (Polynomial.fit(np.delete(x, i), np.delete(y, i), degree) for i in range(len(y)))
    return np.mean([(fit(a) - b) ** 2 for fit, a, b in zip(fits, x, y, strict=True)])


@right("noise_variance", MATHEMATICS)
def total_less_explained(x, y, degree):
    design = powers(x, degree)
    coef = np.linalg.solve(design.T @ design, design.T @ y)
    return (y @ y - coef @ design.T @ y) / (len(y) - degree - 1)


@right("noise_variance", BOTH)
def residual_sum_from_lstsq(x, y, degree):
    (total,) = np.linalg.lstsq(careful.basis(x, degree)(x), y)[1]
    return total / (len(y) - degree - 1)


@right("noise_variance", BOTH)
def variance_of_the_residuals(x, y, degree):
    return np.var(y - Polynomial.fit(x, y, degree)(x), ddof=degree + 1)
