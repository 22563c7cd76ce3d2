"""`diagnose`: try a model's levers on the same folds, and report what each would gain."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils import get_tags

from .cautions import cautions
from .evaluate import quietly
from .forecast import forecast
from .losses import choose_loss
from .regions import find_regions, row_errors
from .report import Forecast, Lever, Report, Verdict
from .sample import draw_sample
from .study import Diverged, Study
from .sweeps import as_pipeline
from .target import DEFECT, fails_tiny_subset, read_target
from .trials import OWN, Progress, Trials
from .verdicts import judge

MAX_ROWS = 20_000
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
    capacity: str | Mapping[str, Iterable[Any]] | None = None,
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
    capacity: a further setting to try: its name, or {name: values}.
    max_rows: a longer table is subsampled to this many rows, and the report says so.
    progress: called with the number of fits done and the number planned so far.
    """
    if not all(hasattr(estimator, name) for name in ("fit", "predict", "__sklearn_tags__")):
        raise ValueError(
            f"diagnose needs a scikit-learn regressor or classifier, not {estimator!r}"
        )
    if target is not None and not (isinstance(target, Real) and 0 <= target < math.inf):
        raise ValueError(f"target must be an error of zero or more, not {target!r}")
    model = as_pipeline(estimator)
    classify = is_classifier(estimator)
    loss = choose_loss(scoring, classify)
    if pairwise := get_tags(estimator).input_tags.pairwise:
        max_rows = len(y)  # a kernel's columns are rows too, and it is already in memory
    sample = draw_sample(X, y, groups, cv, classify, max_rows)
    trials = Trials(model, sample, loss, n_jobs, progress)
    with quietly():
        try:
            study = Study(
                trials, capacity, plain_rows=cv is None and groups is None and not pairwise
            )
        except Diverged as error:
            return _diverged(trials, str(error))
        return _report(study, target)


def _report(study: Study, target: float | None) -> Report:
    trials, sample = study.trials, study.trials.sample
    evidence = study.evidence()
    verdict, explanation = judge(evidence)
    train, validation = evidence.train, evidence.validation
    errors = row_errors(sample, trials.scores[OWN])
    warnings = [*cautions(sample, trials.loss, errors), *study.warnings]

    suspect = train > (0.9 * study.yardstick.constant if target is None else target)
    defect = suspect and not evidence.diverged and fails_tiny_subset(trials, study.ladders)
    if defect:
        warnings.append(f"{DEFECT[0].upper()}{DEFECT[1:]}.")
    if len(evidence.levers) > 1 and evidence.levers[0].gain > 0:
        warnings.append(
            f"The best of {len(evidence.levers)} settings tried has an optimistic score, as the "
            "same rows chose it. Confirm it on rows that played no part here."
        )
    outlook = UNTRAINED
    if not evidence.diverged:
        outlook = forecast(trials, evidence, study.standard_error, study.yardstick)
    if verdict is Verdict.BEST_AVAILABLE and not outlook.flat:
        explanation += " The lever that is left is more data."
    return Report(
        verdict,
        explanation,
        trials.loss.name,
        train,
        validation,
        study.standard_error,
        validation - train,
        study.method,
        len(sample.y),
        sample.rows_given,
        outlook,
        levers=_best_of_each_setting(evidence.levers),
        tried=tuple(evidence.levers),
        not_tried=tuple(study.not_tried),
        own_settings=study.own_settings(evidence.levers),
        regions=find_regions(sample, errors),
        target=None if target is None else read_target(float(target), train, validation, defect),
        warnings=tuple(warnings),
    )


def _best_of_each_setting(levers: list[Lever]) -> tuple[Lever, ...]:
    best: dict[str, Lever] = {}
    for lever in levers:
        best.setdefault(lever.setting, lever)
    return tuple(best.values())


def _diverged(trials: Trials, cause: str) -> Report:
    return Report(
        Verdict.OPTIMIZATION_FAILURE,
        f"Training diverged. Lower the learning rate, and standardise X and y. The cause: {cause}",
        trials.loss.name,
        np.inf,
        np.inf,
        np.nan,
        np.nan,
        trials.sample.method,
        len(trials.sample.y),
        trials.sample.rows_given,
        UNTRAINED,
    )
