import numpy as np
from past.builtins import xrange


class KNearestNeighbor:
    def train(self, X, y):
        self.X_train, self.y_train = X, y

    def compute_distances_two_loops(self, X):
        return np.array([[np.sqrt(sum((a - b) ** 2)) for b in self.X_train] for a in X])

    def compute_distances_one_loop(self, X):
        return np.array([np.hypot.reduce(self.X_train - X[i], axis=1) for i in xrange(len(X))])

    def compute_distances_no_loops(self, X):
        squares = (X**2).sum(1)[:, None] + (self.X_train**2).sum(1)
        return np.sqrt(squares - 2 * X @ self.X_train.T)

    def predict_labels(self, dists, k=1):
        votes = (np.bincount(self.y_train[row.argsort()[:k]]) for row in dists)
        return np.array([counts.argmax() for counts in votes], float)
