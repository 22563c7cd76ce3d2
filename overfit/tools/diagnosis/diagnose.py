"""`diagnose`: try a model's levers on the same folds, and report what each would gain."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils import get_tags

from .cautions import cautions
from .estimators import as_pipeline, is_fitted, predictor, weight_keyword, wrapped
from .evaluate import quietly
from .forecast import forecast
from .hyperparameters import belongs
from .losses import choose_loss
from .regions import find_regions, row_errors
from .report import Forecast, Lever, Report, Verdict
from .sample import draw_sample, read_data
from .shift import find_shift
from .study import Study
from .sweeps import Capacity
from .target import DEFECT, fails_tiny_subset, read_target
from .trials import OWN, Progress, Trials
from .verdicts import judge

MAX_ROWS = 20_000
GIVE_TEST = "to judge the fit itself, give its training rows and test=(X_test, y_test)"
AGAINST_CHANCE = "; gains in a low score are measured against chance"
EXPLAINED_BY_SHIFT = Verdict.NO_SKILL, Verdict.BEST_AVAILABLE, Verdict.INCONCLUSIVE
UNTRAINED = Forecast("its effect cannot be forecast until training converges.")


def diagnose(
    estimator: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    cv: Any = None,
    scoring: Any = None,
    target: float | None = None,
    n_jobs: int | None = None,
    *,
    sample_weight: Any = None,
    test: Sequence[Any] | None = None,
    capacity: Capacity = None,
    max_rows: int = MAX_ROWS,
    progress: Progress | None = None,
) -> Report:
    """Tell whether a scikit-learn regressor, classifier or pipeline underfits or overfits.

    groups: a label for each row; a group is never split between training and held-out rows.
    cv: a number of shuffled folds, "loo", a splitter or (train, test) pairs. By default five or
        ten shuffled, seeded folds, repeated.
    scoring: a scikit-learn scoring name or scorer, which is turned into a loss. By default the
        mean squared error or the error rate.
    target: the error that would be good enough, in the units of that loss.
    n_jobs: joblib's. The report does not depend on it, or on joblib's backend.
    sample_weight: a weight for each row, which counts in the fits and in the errors.
    test: (X_test, y_test), and perhaps their weights. The model is then already fitted on X, and
        its own errors on the two sets are the evidence.
    capacity: a further setting to try: its name, or {name: values}.
    max_rows: a longer table is subsampled to this many rows, and the report says so.
    progress: called with the number of fits done and the number planned so far.
    """
    # Asked of the class, since a stack has no `predict` until its final estimator is fitted.
    kind = type(wrapped(estimator)[-1])
    if not all(hasattr(kind, name) for name in ("fit", "predict", "__sklearn_tags__")):
        raise ValueError(f"diagnose needs a scikit-learn regressor or classifier: {estimator!r}")
    if target is not None and not (isinstance(target, Real) and 0 <= target < math.inf):
        raise ValueError(f"target must be an error of zero or more, not {target!r}")
    if test is None and belongs(predictor(estimator)[1], "FrozenEstimator"):
        raise ValueError(f"a frozen model cannot be refitted on folds; {GIVE_TEST}")
    is_test_set = isinstance(test, Sequence) and len(test) in (2, 3)
    if test is not None and not (is_test_set and cv is None):
        raise ValueError("test must be (X_test, y_test), and it takes the place of cv")
    model, classify = as_pipeline(estimator), is_classifier(estimator)
    if pairwise := get_tags(estimator).input_tags.pairwise:
        max_rows = len(y)  # a kernel's columns are rows too, and it is already in memory
    data = read_data(classify, X, y, sample_weight, groups)
    held_out = None if test is None else read_data(classify, *test)
    sample = draw_sample(data, held_out, cv, classify, max_rows)
    plain_rows = not pairwise and all(given is None for given in (cv, groups, sample_weight, test))
    with quietly():
        trials = Trials(model, sample, choose_loss(scoring, sample, classify), n_jobs, progress)
        study = Study(trials, None if test is None else estimator, capacity, plain_rows)
        if test is None and is_fitted(estimator):
            study.warnings.append(f"The model came fitted, and was refitted on folds; {GIVE_TEST}.")
        if sample_weight is not None and not weight_keyword(model):
            study.warnings.append("The model takes no weights, so they count only in its errors.")
        return _report(study, target)


def _report(study: Study, target: float | None) -> Report:
    trials, sample = study.trials, study.trials.sample
    evidence = study.evidence()
    verdict, explanation = judge(evidence, len(sample.y), study.baseline)
    train, validation = evidence.train, evidence.validation
    errors = row_errors(sample, trials.scores[OWN])
    warnings = [*cautions(sample, trials.loss, errors), *study.warnings]
    if shift := find_shift(trials, evidence):
        if verdict in EXPLAINED_BY_SHIFT:
            verdict, explanation = Verdict.INCONCLUSIVE, shift
        else:
            warnings.append(shift)

    suspect = train > (0.9 * study.baseline.error if target is None else target)
    defect = suspect and not evidence.diverged and fails_tiny_subset(trials, study.sweeps)
    if defect:
        warnings.append(f"{DEFECT[0].upper()}{DEFECT[1:]}.")
    if len(evidence.levers) > 1 and evidence.levers[0].gain > 0:
        warnings.append(
            f"The best of {len(evidence.levers)} settings tried has an optimistic score, as the "
            "same rows chose it. Confirm it on rows that played no part here."
        )
    outlook = UNTRAINED if evidence.diverged else forecast(trials, evidence, study.baseline)
    if verdict is Verdict.BEST_AVAILABLE and not outlook.flat:
        explanation += " The lever that is left is more data."
    best: dict[str, Lever] = {}
    for lever in evidence.levers:
        best.setdefault(lever.setting, lever)
    own = {k: v.item() if isinstance(v, np.generic) else v for k, v in evidence.settings.items()}
    return Report(
        verdict,
        explanation,
        trials.loss.name,
        train,
        validation,
        evidence.standard_error,
        validation - train,
        study.baseline.error,
        evidence.method + (AGAINST_CHANCE if trials.loss.classify and trials.loss.perfect else ""),
        len(sample.y),
        sample.rows_given,
        outlook,
        levers=tuple(best.values()),
        tried=tuple(evidence.levers),
        not_tried=tuple(study.not_tried),
        own_settings=tuple((setting, own[setting]) for setting in best if setting in own),
        regions=find_regions(sample, errors),
        target=None if target is None else read_target(float(target), train, validation, defect),
        warnings=tuple(warnings),
    )
