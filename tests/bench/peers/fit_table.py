"""What `overfit fit --cv 5 --max-degree 10` does, with pandas and scikit-learn."""

import json
import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import validation_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

table = pd.read_csv(sys.argv[1])
x, y = table[["x"]].to_numpy(), table["y"].to_numpy()
tests = np.array_split(np.random.default_rng(0).permutation(len(y)), 5)
cv = [(np.delete(np.arange(len(y)), test), test) for test in tests]
ridge = Ridge(1e-13, solver="cholesky", fit_intercept=False, copy_X=False)
model = make_pipeline(PolynomialFeatures(order="F"), ridge)
name = "polynomialfeatures__degree"
_, scores = validation_curve(
    model, x, y, param_name=name, param_range=range(11), cv=cv, scoring="neg_mean_squared_error"
)
errors = -scores.mean(axis=1)
model.set_params(**{name: errors.argmin()}).fit(x, y)
print(json.dumps({"coef": ridge.coef_.tolist(), "curve": {"validation_mse": errors.tolist()}}))
