import numpy as np


def mean_absolute_error(w, X, y):
    return np.abs(X @ w - y).mean()


def linear_regression_noreg(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


def linear_regression_invertible(X, y):
    gram = X.T @ X
    while np.abs(np.linalg.eigvals(gram)).min() < 1e-5:
        gram = gram + 0.1 * np.eye(len(gram))
    return np.linalg.solve(gram, X.T @ y)


def regularized_linear_regression(X, y, lambd):
    return np.linalg.inv(X.T @ X + lambd * np.eye(X.shape[1])) @ X.T @ y


def tune_lambda(Xtrain, ytrain, Xval, yval):
    best, lowest = None, np.inf
    for lambd in (10**power for power in range(-19, 20)):
        w = regularized_linear_regression(Xtrain, ytrain, lambd)
        if (error := mean_absolute_error(w, Xval, yval)) < lowest:
            best, lowest = lambd, error
    return best


def mapping_data(X, power):
    return np.hstack([X**j for j in range(1, power + 1)])
