"""The sine experiment as a plain numpy loop."""

import json

import numpy as np

rng = np.random.default_rng(0)
x, new = np.linspace(0, 1, 15), np.linspace(0.005, 0.995, 200)
truth, new_truth = np.sin(2 * np.pi * x), np.sin(2 * np.pi * new)
result = {"train_mse": [], "test_mse": []}
for degree in 1, 3, 5, 9, 12:
    train, test = [], []
    for _ in range(1000):
        y = truth + 0.2 * rng.standard_normal(15)
        coefficients = np.polyfit(x, y, degree)
        fresh = new_truth + 0.2 * rng.standard_normal(200)
        train.append(np.mean((np.polyval(coefficients, x) - y) ** 2))
        test.append(np.mean((np.polyval(coefficients, new) - fresh) ** 2))
    result["train_mse"].append(np.mean(train))
    result["test_mse"].append(np.mean(test))
print(json.dumps(result))
