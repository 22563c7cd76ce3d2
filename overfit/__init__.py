"""The laws of overfitting and underfitting, put to work.

Each name loads on first use, so that `import overfit` and `overfit --help` wait for nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from overfit_laws.commands.notebook import check as check

    from .polynomial.by_degree import fit_degrees as fit_degrees
    from .polynomial.curves import learning_curve as learning_curve
    from .polynomial.curves import ridge_path as ridge_path
    from .polynomial.curves import validation_curve as validation_curve
    from .polynomial.estimator import PolynomialRegression as PolynomialRegression
    from .polynomial.fitting import RankWarning as RankWarning
    from .polynomial.fitting import fit as fit
    from .polynomial.model import Interval as Interval
    from .polynomial.model import Model as Model
    from .polynomial.selection import Curve as Curve
    from .polynomial.theory import ExpectedErrors as ExpectedErrors
    from .polynomial.theory import expected_errors as expected_errors
    from .tools.diagnosis.diagnose import diagnose as diagnose
    from .tools.diagnosis.report import Report as Report
    from .tools.diagnosis.report import Verdict as Verdict
    from .tools.flatfield.flatten import FlatField as FlatField
    from .tools.flatfield.flatten import flatten as flatten
    from .tools.history.logs import history as history
    from .tools.history.result import History as History

_HOMES = {
    "Curve": ".polynomial.selection",
    "ExpectedErrors": ".polynomial.theory",
    "FlatField": ".tools.flatfield.flatten",
    "History": ".tools.history.result",
    "Interval": ".polynomial.model",
    "Model": ".polynomial.model",
    "PolynomialRegression": ".polynomial.estimator",
    "RankWarning": ".polynomial.fitting",
    "Report": ".tools.diagnosis.report",
    "Verdict": ".tools.diagnosis.report",
    "check": "overfit_laws.commands.notebook",
    "diagnose": ".tools.diagnosis.diagnose",
    "expected_errors": ".polynomial.theory",
    "fit": ".polynomial.fitting",
    "fit_degrees": ".polynomial.by_degree",
    "flatten": ".tools.flatfield.flatten",
    "history": ".tools.history.logs",
    "learning_curve": ".polynomial.curves",
    "ridge_path": ".polynomial.curves",
    "validation_curve": ".polynomial.curves",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'overfit' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name], __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
