"""The shading experiment as a plain numpy loop, with the design matrix built once."""

import json
from itertools import product

import numpy as np

from overfit.tools.experiments import scene

u, v = scene.POINTS.T
design = np.column_stack([u ** (d - j) * v**j for d in range(11) for j in range(d + 1)])
sizes = [(d + 1) * (d + 2) // 2 for d in range(11)]
draws = [scene.draw(seed) for seed in range(10)]


def score(coefficients, train, test, image):
    fitted = design[:, : len(coefficients)] @ coefficients
    errors, border = (fitted[test] - scene.FIELD[test]) ** 2, scene.BORDER[test]
    training = np.mean((fitted[train] - image[train]) ** 2)
    return training, errors.mean(), errors[border].mean(), errors[~border].mean()


floor = []
for p in sizes:
    solved = np.linalg.lstsq(design[scene.BACKGROUND, :p], scene.FIELD[scene.BACKGROUND])[0]
    floor.append(score(solved, scene.BACKGROUND, draws[0][0][300:], scene.FIELD)[1])
conditions = []
for sigma, n in product((0.02, 0.04), (30, 100, 300)):
    plain, ridge = [], []
    for order, noise in draws:
        image, train, test = scene.image(sigma, noise), order[:n], order[300:]
        plain.append([])
        for p in (p for p in sizes if p < n):
            a = design[train, :p]
            solved, _, _, singular = np.linalg.lstsq(a, image[train])
            plain[-1].append([*score(solved, train, test, image), singular[0] / singular[-1]])
        penalty = 4e-4 * np.diag(np.arange(a.shape[1]) > 0)
        solved = np.linalg.solve(a.T @ a + penalty, a.T @ image[train])
        ridge.append(score(solved, train, test, image))
    means = np.mean(plain, axis=0).T.tolist()
    conditions.append({"train_mse": means[0], "test_mse": means[1], "ridge": np.mean(ridge, 0)[1]})
print(json.dumps({"approximation_floor": floor, "conditions": conditions}))
