import numpy as np


class Regression:
    def rmse(self, pred, label):
        return np.sqrt(np.mean((pred - label) ** 2))

    def predict(self, xtest, weight):
        return xtest @ weight

    def construct_polynomial_feats(self, x, degree):
        return np.stack([x**j for j in range(degree + 1)], axis=1)

    def linear_fit_closed(self, xtrain, ytrain):
        return np.linalg.pinv(xtrain) @ ytrain

    def ridge_fit_closed(self, xtrain, ytrain, c_lambda):
        penalty = np.diag([0] + [c_lambda] * (xtrain.shape[1] - 1))
        return np.linalg.pinv(xtrain.T @ xtrain + penalty) @ xtrain.T @ ytrain

    def descend(self, X, y, c_lambda, batches, rate):
        w, losses = np.zeros((X.shape[1], 1)), []
        for rows in batches:
            slope = X[rows].T @ (X[rows] @ w - y[rows]) / len(rows) + c_lambda * w / len(X)
            w = w - rate * slope
            losses.append(self.rmse(self.predict(X, w), y))
        return w, losses

    def linear_fit_GD(self, xtrain, ytrain, epochs=5, learning_rate=0.001):
        return self.ridge_fit_GD(xtrain, ytrain, 0, epochs, learning_rate)

    def ridge_fit_GD(self, xtrain, ytrain, c_lambda, epochs=500, learning_rate=1e-7):
        batches = [np.arange(len(xtrain))] * epochs
        return self.descend(xtrain, ytrain, c_lambda, batches, learning_rate)

    def linear_fit_SGD(self, xtrain, ytrain, epochs=100, learning_rate=0.001):
        return self.ridge_fit_SGD(xtrain, ytrain, 0, epochs, learning_rate)

    def ridge_fit_SGD(self, xtrain, ytrain, c_lambda, epochs=100, learning_rate=0.001):
        batches = [[i] for i in range(len(xtrain))] * epochs
        return self.descend(xtrain, ytrain, c_lambda, batches, learning_rate)

    def ridge_cross_validation(self, X, y, kfold=10, c_lambda=100):
        errors = []
        for fold in np.split(np.arange(len(X)), kfold):
            w = self.ridge_fit_closed(np.delete(X, fold, 0), np.delete(y, fold, 0), c_lambda)
            errors.append(self.rmse(self.predict(X[fold], w), y[fold]))
        return errors
