import numpy as np
from utils import problem


class PolynomialRegression:
    @problem.tag("hw1", start_line=5)
    def __init__(self, degree=1, reg_lambda=1e-8):
        self.degree, self.reg_lambda, self.weight = degree, reg_lambda, None

    @staticmethod
    def polyfeatures(X, degree):
        return X ** np.arange(1, degree + 1)

    def design(self, X):
        scaled = (self.polyfeatures(X, self.degree) - self.mean) / self.deviation
        return np.c_[np.ones(len(X)), scaled]

    def fit(self, X, y):
        features = self.polyfeatures(X, self.degree)
        self.mean, self.deviation = features.mean(0), features.std(0) + 1e-8
        Z, penalty = self.design(X), np.diag([0] + [self.reg_lambda] * self.degree)
        self.weight = np.linalg.pinv(Z.T @ Z + penalty) @ Z.T @ y

    def predict(self, X):
        return self.design(X) @ self.weight


def mean_squared_error(a, b):
    return sum((a - b) ** 2) / len(a)


def learningCurve(Xtrain, Ytrain, Xtest, Ytest, reg_lambda, degree):
    errors = np.zeros((2, len(Xtrain)))
    for i in range(1, len(Xtrain)):
        model, X, y = PolynomialRegression(degree, reg_lambda), Xtrain[: i + 1], Ytrain[: i + 1]
        model.fit(X, y)
        errors[0, i] = mean_squared_error(model.predict(X), y)
        errors[1, i] = mean_squared_error(model.predict(Xtest), Ytest)
    return errors[0], errors[1]
