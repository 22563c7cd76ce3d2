"""Which levers to try, in which order: the model's own settings first, then other models."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from scipy import sparse
from sklearn.pipeline import make_pipeline

from overfit.polynomial.inputs import Floats

from . import alternatives
from .estimators import choices, parts, predictor, public_name, steps_to, tunes_itself
from .evaluate import Fold, fit, prepare
from .hyperparameters import BOOSTING, ITERATIVE, SCALE_SENSITIVE, belongs, settings_of
from .losses import ERROR_RATE, MSE
from .polynomial import closed_forms
from .report import Change, Lever
from .search import CLEAR, Search
from .sweeps import Candidate, Capacity, Sweep, known_sweeps, longer_training, named_sweeps
from .trials import OWN, Trials
from .verdicts import FITTED, Evidence, has_skill


class Study:
    """Scores the model itself when made. `evidence` then tries the levers.

    Levers start from `model`, in which each search is replaced by the estimator that it chooses.
    """

    def __init__(self, trials: Trials, fitted: Any, capacity: Capacity, plain_rows: bool) -> None:
        self.trials, self._plain_rows = trials, plain_rows
        self.warnings: list[str] = []
        self.not_tried: list[str] = []
        self._named = named_sweeps(trials.model, capacity)
        self._choices = self._choices_of_searches(fitted)
        self.model = self._choices.applied_to(trials.model)
        self._rows = min(len(train) for train, _ in trials.sample.splits)
        self._path, self._last = predictor(self.model)
        self._inputs = cache(self._inputs_of)
        self._sparse = bool(sparse.issparse(self._inputs(self._path)))
        self.sweeps = self._after_choices(known_sweeps(self.model, self._rows, self._spreads))
        self._diverged = self._score_own(fitted)
        self.baseline = alternatives.measure_baseline(trials)
        self._search = Search(trials, self.baseline, may_simulate=plain_rows)

    def evidence(self) -> Evidence:
        """Try the levers, as far as the verdict needs."""
        trials, found = self.trials, None
        if self._diverged:
            errors = math.inf, math.inf, math.nan, math.nan
            return Evidence(*errors, [], {}, trials.sample.method, wide_gap=False, diverged=True)
        if self._plain_rows and trials.loss.name == MSE:
            found = closed_forms(trials.model, trials.sample, self.baseline)
        found = found or self._by_folds()
        levers = [*found.levers, *self._search.explore(self._named), *self._try_scaling()]
        if not any(lever.clear and has_skill(lever, self.baseline) for lever in levers):
            levers += self._try_boosting(replace(found, levers=levers))
        # The closed forms have put their clear gains in order already.
        levers.sort(key=lambda x: (not x.clear, 0 if x.clear and found.exact else -x.gain))
        failed = {each: trials.failure(each) for each in trials.scores if each.fitted is None}
        for cause in filter(None, dict.fromkeys(failed.values())):
            labels = [each.label for each in failed if failed[each] == cause]
            self.warnings.append(f"{', '.join(labels)} failed to fit: {cause}")
        return replace(found, levers=levers)

    def _by_folds(self) -> Evidence:
        trials, constant = self.trials, self.baseline.error
        train, validation = self._search.train, self._search.validation
        named = {sweep[0].setting for sweep in self._named}
        sweeps = [sweep for sweep in self.sweeps if sweep[0].setting not in named]
        least_squares = belongs(self._last, "LinearRegression")
        if not sweeps and least_squares and train < 0.85 * validation:
            sweeps += self._after_choices([[alternatives.ridge(self._path, self._sparse)]])
        if any(score.out_of_iterations for score in trials.scores[OWN]):
            sweeps += self._after_choices(longer_training(self.model))
        searches = any(tunes_itself(part) for _, part in parts(trials.model))
        levers = self._search.explore(sweeps)
        tuned = bool(levers or named or searches or least_squares)
        if not tuned and not sweeps:
            self.not_tried.append(
                f"More or less capacity: no such setting of {type(self._last).__name__} is known. "
                "Name one with capacity=."
            )
        iterative = any(belongs(part, *ITERATIVE, *BOOSTING) for _, part in parts(self.model))
        return Evidence(
            train,
            validation,
            trials.standard_error(trials.errors(OWN)[1]),
            self._search.lead(OWN),
            levers,
            self._own_settings(),
            trials.sample.method,
            wide_gap=train < validation / 2 and not validation - train <= 0.04 * constant,
            diverged=iterative and trials.loss.name != ERROR_RATE and train > 10 * constant,
            tuned=tuned,
        )

    def _own_settings(self) -> dict[str, Any]:
        values = self.trials.model.get_params() | self.model.get_params()
        for path, part in parts(self.model):
            for setting in settings_of(part):
                if setting.default and values.get(f"{path}__{setting.name}") is None:
                    values[f"{path}__{setting.name}"] = setting.default
        return {public_name(path): value for path, value in values.items()}

    def _choices_of_searches(self, fitted: Any) -> Candidate:
        model, sample, chosen = self.trials.model, self.trials.sample, {}
        if any(type(part).__name__.endswith("CV") for _, part in parts(model)):
            with suppress(Exception):  # it will fail on the folds too, and be reported from there
                done = fit(model, OWN, sample.data.take(sample.order)) if fitted is None else fitted
                chosen = choices(done)
        return Candidate("", parameters=chosen)

    def _after_choices(self, sweeps: list[Sweep]) -> list[Sweep]:
        first = dict(self._choices.parameters)
        return [[replace(c, parameters=first | dict(c.parameters)) for c in s] for s in sweeps]

    def _inputs_of(self, path: str) -> Any:
        """What reaches the part at this path, on the first fold."""
        steps, sample = make_pipeline(*steps_to(self.model, path)), self.trials.sample
        fold = prepare(steps, len(steps) - 1, sample.data, sample.splits[0])
        return fold.fit.x if isinstance(fold, Fold) else sample.data.x

    def _spreads(self, path: str) -> Floats:
        return alternatives.column_spreads(self._inputs(path))

    def _score_own(self, fitted: Any) -> bool:
        """Score the model as given, and tell whether its training diverges."""
        trials, first = self.trials, self.trials.sample.splits[:1]
        own = replace(OWN, fitted=fitted)
        if trials.loss.is_plain_function:
            # A plain function that is never positive is minus a loss, not a score up to 1.
            probe = trials.run_on(first, own)[0]
            if probe.train >= 1 and probe.responses[0] >= 1:
                trials.loss = replace(trials.loss, name=trials.loss.name[2:], perfect=0.0)
        sweeps = [*self.sweeps, *self._named, *longer_training(self.model), [self._choices]]
        trials.share_steps_before(sweep[0] for sweep in sweeps)
        if fitted is not None:
            trials.scores[OWN] = trials.run_on(first, own)
        trials.run([OWN])
        scores, folds = trials.scores[OWN], trials.sample.folds
        failures = [score.failure for score in scores if score.failure]
        if failures:
            self.warnings.append(
                f"The model failed on {len(failures)} of {len(scores)} splits, which were left "
                f"out: {failures[0]}"
            )
            if fitted is None and self._fits_with_tiny_steps(scores):
                return True
        if sum(bool(score.failure) for score in scores[:folds]) > folds / 2 or trials.failure(OWN):
            cause = failures[0] if failures else trials.failure(OWN)
            raise ValueError(f"the model could not be fitted and scored: {cause}")
        return False

    def _fits_with_tiny_steps(self, scores: list[Any]) -> bool:
        """Whether a split that failed is cured by a learning rate too small to diverge."""
        rates = [s[0] for s in self.sweeps if s[0].change is Change.GENTLER_TRAINING]
        tiny = {p: 1e-30 for c in rates for p in c.parameters if public_name(p) == c.setting}
        split = next(s for s, x in zip(self.trials.sample.splits, scores, strict=True) if x.failure)
        still = Candidate("", parameters={**self._choices.parameters, **tiny})
        return bool(tiny) and not self.trials.run_on([split], still)[0].failure

    def _try(self, candidate: Candidate) -> list[Lever]:
        return self._search.explore(self._after_choices([[candidate]]))

    def _try_scaling(self) -> list[Lever]:
        spreads = self._spreads(self._path)
        spreads = spreads[spreads > 0]
        if not (belongs(self._last, *SCALE_SENSITIVE) and len(spreads)):
            return []
        low, high = spreads.min(), spreads.max()
        if high < 10 * low and 0.05 < high < 20:
            return []
        levers = self._try(alternatives.scaling(self._path, self._last, self._sparse))
        if levers and levers[0].clear:
            self.warnings.append(
                f"Unscaled columns cripple this model: their spreads run from {low:.3g} to "
                f"{high:.3g}, and standardising them lowers the error by {levers[0].gain:.0%}. "
                "Put a StandardScaler just before it."
            )
        return levers

    def _try_boosting(self, found: Evidence) -> list[Lever]:
        if found.validation <= self.baseline.floor:
            return []
        if self.trials.sample.y.ndim > 1:
            self.not_tried.append("A richer family: gradient boosting takes one column of y.")
            return []
        richer = not (belongs(self._last, *BOOSTING) or self._memorises(found))
        shape = self.trials.loss.classify, self._rows, self._sparse
        levers = self._try(alternatives.boosting(self._path, *shape, richer))
        if found.exact and levers:
            # Folds overstate a polynomial's error, so boosting must beat the closed form too.
            share = levers[0].validation_error / found.validation
            gain = min(levers[0].gain, 1 - share)
            spread = levers[0].standard_error * (1 - gain) / (1 - levers[0].gain)
            clear = levers[0].clear and share < math.exp(-CLEAR)
            return [replace(levers[0], gain=gain, standard_error=spread, clear=clear)]
        return levers

    def _memorises(self, found: Evidence) -> bool:
        """Whether training error is next to nothing, and holding the model back might help."""
        low = FITTED * found.validation
        if found.train >= low or found.lead <= 1:
            return False
        held_back = [x for x in found.levers if x.change is Change.LESS_CAPACITY]
        responds = any(x.train_error >= low for x in held_back)  # not zero by construction
        may_help = any(x.gain + x.standard_error > 0.15 for x in held_back)
        return not held_back or (responds and may_help)
