import numpy as np
import utils

grader = utils.Grader()


def linearRegCostFunction(X, y, theta, lambda_=0.0):
    errors, grad = X @ theta - y, np.zeros(theta.shape)
    grad[1:] = lambda_ * theta[1:]
    J = (errors @ errors + theta @ grad) / (2 * y.size)
    return J, (X.T @ errors + grad) / y.size


def scores(X, y, Xval, yval, lambda_):
    theta = utils.trainLinearReg(linearRegCostFunction, X, y, lambda_=lambda_)
    return [linearRegCostFunction(*rows, theta)[0] for rows in ((X, y), (Xval, yval))]


def learningCurve(X, y, Xval, yval, lambda_=0):
    errors = [scores(X[:i], y[:i], Xval, yval, lambda_) for i in range(1, y.size + 1)]
    return tuple(np.transpose(errors))


def polyFeatures(X, p):
    X_poly = np.zeros((X.shape[0], p))
    for i, j in np.ndindex(X_poly.shape):
        X_poly[i, j] = X[i] ** (j + 1)  # as numpy allowed before 2.4
    return X_poly


def validationCurve(X, y, Xval, yval):
    lambda_vec = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]
    return lambda_vec, *np.transpose([scores(X, y, Xval, yval, each) for each in lambda_vec])


grader.grade()
