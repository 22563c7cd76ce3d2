"""The slow, obvious way: monomials and the normal equations, in 400-digit decimals."""

import pickle
from decimal import Context, Decimal, localcontext
from itertools import product

import numpy as np

DIGITS = Context(prec=400)
decimals = np.vectorize(lambda value: Decimal(float(value)), otypes=[object])


def remembered(method):
    """Run in 400 digits, once: mutmut forks from a process that has run the tests already."""
    answers = {}

    def recall(self, *arguments):
        key = pickle.dumps([self.key, *(np.asarray(a).tolist() for a in arguments)])
        if key not in answers:
            with localcontext(DIGITS):
                answers[key] = method(self, *arguments)
        return answers[key]

    return recall


def columns(x):
    return np.asarray(x, dtype=float).reshape(len(x), -1)


def powers(inputs, degree):
    every = [p for p in product(range(degree + 1), repeat=inputs) if sum(p) <= degree]
    return sorted(every, key=lambda p: (sum(p), [-e for e in p]))


class SlowFit:
    def __init__(self, x, y, degree, alpha=0.0, weights=None):
        self.x, self.y = columns(x), np.asarray(y, dtype=float)
        self.weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
        self.powers = powers(self.x.shape[1], degree)
        self.key = [self.x.tolist(), self.y.tolist(), self.weights.tolist(), degree, alpha]
        self.inverse, self.weighted, self.exact = self.solve(alpha)
        self.coef = self.exact.astype(float)

    @remembered
    def solve(self, alpha):
        design, p = self.design(self.x), len(self.powers)
        weighted = design.T * decimals(self.weights)
        system = np.hstack([weighted @ design, decimals(np.eye(p))])
        system[range(1, p), range(1, p)] += Decimal(alpha)
        for i in range(p):  # Gauss-Jordan; the matrix is positive definite
            pivot = system[i] / system[i, i]
            system -= np.outer(system[:, i], pivot)
            system[i] = pivot
        return system[:, p:], weighted, system[:, p:] @ (weighted @ decimals(self.y))

    def design(self, x):
        one = Decimal(1)
        return np.array(
            [
                [
                    np.prod([one] + [v**e for v, e in zip(row, p, strict=True) if e])
                    for p in self.powers
                ]
                for row in decimals(columns(x))
            ]
        )

    @remembered
    def predict(self, x):
        return (self.design(x) @ self.exact).astype(float)

    @remembered
    def hat(self, x):
        return (self.design(x) @ self.inverse @ self.weighted).astype(float)

    @remembered
    def coef_spread(self):
        to_coef = (self.inverse @ self.weighted).astype(float)
        return np.sqrt(to_coef**2 @ (1 / self.weights))

    @remembered
    def leverage_at(self, x):
        return (self.design(x) @ self.inverse * self.design(x)).sum(axis=1).astype(float)

    def mse(self, x, y, weights=None):
        return np.average((self.predict(x) - y) ** 2, weights=weights)

    @property
    def train_mse(self):
        return self.mse(self.x, self.y, self.weights)

    @property
    @remembered
    def loo_mse(self):
        design = self.design(self.x)
        slack = 1 - (design @ self.inverse * self.weighted.T).sum(axis=1)
        errors = (decimals(self.y) - design @ self.exact) / slack
        return np.average(errors.astype(float) ** 2, weights=self.weights)


def fold_errors(x, y, degree, splits, alpha=0.0, weights=None):
    """Training and test MSE, (folds, 2), by one refit for each split."""
    w = np.ones(len(y)) if weights is None else weights
    errors = []
    for train, test in splits:
        fit = SlowFit(x[train], y[train], degree, alpha, w[train])
        errors.append([fit.train_mse, fit.mse(x[test], y[test], w[test])])
    return np.array(errors)


def loo_losses(x, y, degree, alpha=0.0, weights=None):
    splits = [(np.delete(np.arange(len(y)), i), [i]) for i in range(len(y))]
    return fold_errors(x, y, degree, splits, alpha, weights)[:, 1]


def sample(n, inputs=1, seed=0, noise=0.3):
    """A smooth field of no polynomial degree, off centre in x and y, with noise."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 3, (n, inputs))
    y = 20 + 3 * np.sin(x @ np.linspace(1.5, 0.5, inputs)) + noise * rng.normal(size=n)
    return (x[:, 0] if inputs == 1 else x), y


def some_weights(n):
    return np.random.default_rng(n).uniform(0.5, 6, n)


DESIGNS = {
    "years": lambda rng, n: rng.permutation(1950.0 + np.arange(n)),
    "timestamps": lambda rng, n: 1.7e9 + rng.uniform(0, 86400, n),
    "lognormal": lambda rng, n: rng.lognormal(0, 2, n),
    "two clusters": lambda rng, n: rng.normal(size=n) + 1e4 * (np.arange(n) % 2),
    "far outlier": lambda rng, n: np.append(rng.uniform(0, 1, n - 1), 1e6),
    "outliers on both sides": lambda rng, n: np.append(rng.normal(size=n - 3), [-1e9, 1e3, 1e5]),
    "tiny": lambda rng, n: 1e-9 * rng.normal(size=n),
}


def awkward(design, n, seed=0):
    rng = np.random.default_rng(seed)
    x = DESIGNS[design](rng, n)
    return x, np.sin(6 * x.argsort().argsort() / n) + 0.1 * rng.normal(size=n)


def _with_row(x, row):
    return np.vstack([x[:-1], row])


def _beside(first, *others):
    return np.column_stack([first, *(other(first) for other in others)])


SURFACES = {
    "far row": lambda rng, n: _with_row(rng.uniform(0, 1, (n, 2)), [1e6, -3e6]),
    "far cell": lambda rng, n: _with_row(rng.normal(size=(n, 2)), [999999, 0.5]),
    "twin timestamps": lambda rng, n: _beside(DESIGNS["timestamps"](rng, n), lambda t: t),
    "start and end": lambda rng, n: _beside(DESIGNS["years"](rng, n), lambda t: t + 4),
    "years and a dummy": lambda rng, n: _beside(DESIGNS["years"](rng, n), lambda t: t % 2),
    "years and a constant": lambda rng, n: _beside(DESIGNS["years"](rng, n), lambda t: 0 * t + 7),
    "two clusters": lambda rng, n: rng.normal(size=(n, 2)) + 1e4 * (np.arange(n) % 2)[:, None],
}


def awkward_surface(design, n, seed=0):
    rng = np.random.default_rng(seed)
    x = SURFACES[design](rng, n)
    return x, np.sin(3 * x.argsort(0).argsort(0).sum(1) / n) + 0.1 * rng.normal(size=n)
