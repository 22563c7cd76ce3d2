"""Models on simulated data whose true verdict is known from a large fresh sample.

A case draws a problem, a size and a family, and fits the family's whole ladder of settings to the
sample. On fresh rows, a setting within 10% of the best is good, and one 30% or more worse is
underfit or overfit, by its side of the best. Settings in between are never drawn.

That looks along one setting, while the verdicts also speak of the family's other settings and of a
richer family. So a case that is good along its ladder faces the same rule against those rivals. If
it then falls between 10% and 30% worse than the best, it has no truth.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn import ensemble, linear_model, neighbors, neural_network, svm, tree
from sklearn.base import clone, is_classifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import overfit

FRESH_ROWS = 10_000
FRESH = slice(-FRESH_ROWS, None)
SIZES = (60, 100, 200, 400, 800, 1500)
TRUTHS = ("underfit", "good", "overfit")

# name: (inputs, signal). Inputs are uniform on [-1, 1].
SIGNALS = {
    "sine": (1, lambda x: np.sin(np.pi * x[:, 0])),
    "bump": (1, lambda x: np.exp(-6 * x[:, 0] ** 2) + 0.3 * x[:, 0]),
    "waves": (2, lambda x: np.sin(3 * x[:, 0]) + np.cos(3 * x[:, 1])),
    "saddle": (2, lambda x: x[:, 0] * x[:, 1] + 0.3 * x[:, 0] ** 3),
    "ring": (3, lambda x: x[:, 0] ** 2 + x[:, 1] ** 2),
    "steps": (4, lambda x: np.sign(x[:, 0]) + (x[:, 1] > 0.3) * np.sign(x[:, 2])),
    "mixed": (5, lambda x: np.sin(2 * x[:, 0] + x[:, 1]) + x[:, 2] ** 2 + 0.5 * x[:, 3]),
    "plane": (8, lambda x: x @ np.linspace(-1, 1, 8)),
    "sparse": (40, lambda x: x[:, :4].sum(axis=1)),
    "dense": (40, lambda x: x @ np.cos(np.arange(40))),
}
SMOOTH = ("sine", "bump", "waves", "saddle")
CURVED = (*SMOOTH, "ring", "steps", "mixed")
WIDE = ("sparse", "dense", "plane", "mixed")


def powers(first, last):
    return np.logspace(first, last, 2 * abs(last - first) + 1).tolist()


def scaled(model):
    return make_pipeline(StandardScaler(), model)


DEGREES = list(range(1, 15))
NEIGHBOURS = [300, 150, 80, 40, 25, 15, 9, 5, 3, 2, 1]
DEPTHS = [1, 2, 3, 4, 5, 6, 8, 12, None]
LEAVES = [100, 40, 20, 10, 5, 2, 1]
ROUNDS = [1, 3, 10, 20, 50, 120, 300]
NETWORK = {"solver": "lbfgs", "max_iter": 150, "random_state": 0, "hidden_layer_sizes": (24,)}
FOREST = {"n_estimators": 20, "random_state": 0}

# name: (model, setting, values from the least capacity to the most, problems)
FAMILIES = {
    "polynomial": (overfit.PolynomialRegression(), "degree", DEGREES, SMOOTH),
    "polynomial pipeline": (
        make_pipeline(PolynomialFeatures(), linear_model.Ridge(alpha=1e-8)),
        "polynomialfeatures__degree",
        DEGREES,
        SMOOTH,
    ),
    "ridge": (scaled(linear_model.Ridge()), "ridge__alpha", powers(5, -3), WIDE),
    "lasso": (linear_model.Lasso(), "alpha", powers(0, -4), WIDE),
    "logistic": (linear_model.LogisticRegression(), "C", powers(-4, 3), WIDE),
    "neighbours": (neighbors.KNeighborsRegressor(), "n_neighbors", NEIGHBOURS, CURVED),
    "neighbours, classes": (neighbors.KNeighborsClassifier(), "n_neighbors", NEIGHBOURS, CURVED),
    "tree": (tree.DecisionTreeRegressor(random_state=0), "max_depth", DEPTHS, CURVED),
    "tree, classes": (tree.DecisionTreeClassifier(random_state=0), "max_depth", DEPTHS, CURVED),
    "forest": (ensemble.RandomForestRegressor(**FOREST), "max_depth", DEPTHS, CURVED),
    "forest, classes": (
        ensemble.RandomForestClassifier(**FOREST),
        "min_samples_leaf",
        LEAVES,
        CURVED,
    ),
    "boosting": (
        ensemble.GradientBoostingRegressor(learning_rate=0.2, random_state=0),
        "n_estimators",
        ROUNDS,
        CURVED,
    ),
    "svm": (scaled(svm.SVR()), "svr__C", powers(-3, 2), CURVED),
    "svm, classes": (svm.SVC(C=10), "gamma", powers(-3, 3), CURVED),
    "kernel ridge": (KernelRidge(kernel="rbf", gamma=2.0), "alpha", powers(3, -6), CURVED),
    "network": (neural_network.MLPRegressor(**NETWORK), "alpha", powers(2, -3), CURVED),
}

# A family's other settings. One of these changes may beat a good case.
OTHER_SETTINGS = {
    "polynomial pipeline": {"ridge__alpha": [0.01, 1]},
    "tree": {"min_samples_leaf": [5, 20]},
    "tree, classes": {"min_samples_leaf": [5, 20]},
    "forest": {"min_samples_leaf": [5, 20]},
    "boosting": {"max_depth": [1, 2, 5]},
    "svm": {"svr__gamma": [0.03, 0.1, 1, 3]},
    "svm, classes": {"C": [1, 100]},
    "kernel ridge": {"gamma": [0.2, 0.6, 6]},
    "network": {"hidden_layer_sizes": [(6,), (96,)]},
}


@dataclass(frozen=True)
class Case:
    name: str
    model: object
    x: np.ndarray
    y: np.ndarray
    truth: str | None
    along_ladder: str
    with_more_rows: dict  # factor: the true error once the sample has grown by it


def draw_case(number):
    """The case with this number. Families and wanted truths take turns."""
    rng = np.random.default_rng(number)
    family = list(FAMILIES)[number % len(FAMILIES)]
    wanted = TRUTHS[number // len(FAMILIES) % len(TRUTHS)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Some families seldom overfit by 30%, so after two problems any truth will do.
        case = _attempt(rng, family, [wanted]) or _attempt(rng, family, [wanted])
        while case is None:
            case = _attempt(rng, family, TRUTHS)
    return case


def _attempt(rng, family, wanted):
    model, setting, values, problems = FAMILIES[family]
    classify = is_classifier(model)
    problem, n = str(rng.choice(problems)), int(rng.choice(SIZES))
    x, y = _rows(rng, problem, 4 * n + FRESH_ROWS, classify)

    def true_error(model, rows=n, on=FRESH):
        predicted = clone(model).fit(x[:rows], y[:rows]).predict(x[on])
        return np.mean(predicted != y[on] if classify else (predicted - y[on]) ** 2)

    values = [v for v in values if setting != "n_neighbors" or v <= 0.7 * n]
    models = [clone(model).set_params(**{setting: value}) for value in values]
    errors = np.array([true_error(model) for model in models])
    choices = [k for k in range(len(models)) if _truth(k, errors) in wanted]
    if not choices:
        return None
    k = rng.choice(choices)
    truth = along_ladder = _truth(k, errors)
    if truth == "good":
        truth = _against_rivals(family, models[k], true_error, seen=slice(n))
    more = {factor: true_error(models[k], factor * n) for factor in (2, 4)}
    name = f"{family}, {setting}={values[k]}, {problem}, {n} rows"
    return Case(name, models[k], x[:n], y[:n], truth, along_ladder, more)


def _against_rivals(family, model, true_error, seen):
    """Another setting has more capacity if it fits the `seen` rows more closely."""
    changes = [{name: v} for name, values in OTHER_SETTINGS.get(family, {}).items() for v in values]
    others = {m: true_error(m) for m in (clone(model).set_params(**c) for c in changes)}
    own, best = true_error(model), min(others, key=others.get, default=None)
    if others and own >= 1.3 * others[best]:
        return "underfit" if true_error(best, on=seen) < true_error(model, on=seen) else "overfit"
    kind = "Classifier" if is_classifier(model) else "Regressor"
    richer = true_error(getattr(ensemble, f"HistGradientBoosting{kind}")(random_state=0))
    return _truth(0, np.array([own, richer, *others.values()]))


def _rows(rng, problem, rows, classify):
    inputs, signal = SIGNALS[problem]
    x = rng.uniform(-1, 1, (rows, inputs))
    clean = signal(x)
    y = clean + rng.choice([0.25, 0.5, 0.8]) * clean.std() * rng.normal(size=rows)
    return x, (y > np.median(y)).astype(int) if classify else y


def _truth(k, errors):
    excess = errors[k] / errors.min()
    if excess >= 1.3:
        return "underfit" if k < errors.argmin() else "overfit"
    return "good" if excess <= 1.1 else None
