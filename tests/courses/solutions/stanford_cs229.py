import matplotlib.pyplot as plt
import numpy as np
import util

np.seterr(all="raise")


class LinearModel:
    def __init__(self, theta=None):
        self.theta = theta

    def fit(self, X, y):
        self.theta = np.linalg.solve(X.T @ X, X.T @ y)

    def create_poly(self, k, X):
        return X if k == 1 else X[:, 1:] ** np.arange(k + 1)

    def create_sin(self, k, X):
        return np.c_[self.create_poly(k, X), np.sin(X[:, 1])]

    def predict(self, X):
        return X @ self.theta


plt.scatter(*util.load_dataset("train.csv"))
