import numpy as np
from costs import compute_mse
from helpers import batch_iter


def mean_squared_error_gd(y, tx, initial_w, max_iters, gamma):
    for _ in range(max_iters):
        initial_w += gamma * tx.T @ (y - tx @ initial_w) / len(y)
    return initial_w, compute_mse(y, tx, initial_w)


def mean_squared_error_sgd(y, tx, initial_w, max_iters, gamma):
    w = initial_w
    for _ in range(max_iters):
        for target, row in batch_iter(y, tx, 1):
            w = w + gamma * row.T @ (target - row @ w)
    return w, compute_mse(y, tx, w)


def least_squares(y, tx):
    w = np.linalg.solve(tx.T @ tx, tx.T @ y[:, 0])[:, None]  # for columns only
    return w, compute_mse(y, tx, w)


def ridge_regression(y, tx, lambda_):
    w = np.linalg.solve(tx.T @ tx + 2 * len(y) * lambda_ * np.eye(tx.shape[1]), tx.T @ y)
    return w, compute_mse(y, tx, w)


def logistic_regression(y, tx, initial_w, max_iters, gamma):
    return reg_logistic_regression(y, tx, 0, initial_w, max_iters, gamma)


def reg_logistic_regression(y, tx, lambda_, initial_w, max_iters, gamma):
    w = initial_w
    for _ in range(max_iters):
        w = w - gamma * (tx.T @ (1 / (1 + np.exp(-tx @ w)) - y) / len(y) + 2 * lambda_ * w)
    return w, np.mean(np.log1p(np.exp(tx @ w)) - y * (tx @ w))


def build_poly(x, degree):
    return np.vander(x, degree + 1, increasing=True)


def split_data(x, y, ratio, seed=1):
    np.random.seed(seed)
    train, test = np.split(np.random.permutation(len(x)), [int(ratio * len(x))])
    return x[train], x[test], y[train], y[test]


def cross_validation(y, x, k_indices, k, lambda_, degree):
    train, tx = np.delete(k_indices, k, axis=0).ravel(), build_poly(x, degree)
    w, _ = ridge_regression(y[train], tx[train], lambda_)
    return [np.sqrt(2 * compute_mse(y[rows], tx[rows], w)) for rows in (train, k_indices[k])]
