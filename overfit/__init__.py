"""The laws of overfitting and underfitting, put to work.

Each name loads on first use, so that `import overfit` and `overfit --help` wait for nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .core.model import Interval as Interval
    from .core.model import Model as Model
    from .diagnosis.diagnose import diagnose as diagnose
    from .diagnosis.report import Report as Report
    from .diagnosis.report import Verdict as Verdict
    from .epochs.judgement import History as History
    from .estimator import PolynomialRegression as PolynomialRegression
    from .files.logs import history as history
    from .flatfield.flatten import FlatField as FlatField
    from .flatfield.flatten import flatten as flatten
    from .selection.curve import Curve as Curve
    from .selection.curves import learning_curve as learning_curve
    from .selection.curves import ridge_path as ridge_path
    from .selection.curves import validation_curve as validation_curve
    from .selection.fitting import RankWarning as RankWarning
    from .selection.fitting import fit as fit
    from .selection.theory import ExpectedErrors as ExpectedErrors
    from .selection.theory import expected_errors as expected_errors

_HOMES = {
    "Curve": "selection.curve",
    "ExpectedErrors": "selection.theory",
    "FlatField": "flatfield.flatten",
    "History": "epochs.judgement",
    "Interval": "core.model",
    "Model": "core.model",
    "PolynomialRegression": "estimator",
    "RankWarning": "selection.fitting",
    "Report": "diagnosis.report",
    "Verdict": "diagnosis.report",
    "diagnose": "diagnosis.diagnose",
    "expected_errors": "selection.theory",
    "fit": "selection.fitting",
    "flatten": "flatfield.flatten",
    "history": "files.logs",
    "learning_curve": "selection.curves",
    "ridge_path": "selection.curves",
    "validation_curve": "selection.curves",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'overfit' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
