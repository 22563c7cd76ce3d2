"""Which levers to try, in which order: the model's own settings first, then other models."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import alternatives as rivals
from . import polynomial
from .evaluate import Fold, prepare
from .hyperparameters import BOOSTING, ITERATIVE, SCALE_SENSITIVE, belongs
from .losses import ERROR_RATE, MSE, negated
from .report import Lever
from .search import CLEAR, Search, Yardstick
from .sweeps import (
    Ladder,
    Rung,
    known_ladders,
    longer_training,
    named_rungs,
    parts,
    public_name,
    tunes_itself,
)
from .trials import OWN, Trials
from .verdicts import FITTED, Evidence

DIVERGENCE = re.compile(r"non-finite|overflow", re.IGNORECASE)


class Diverged(Exception):
    """The model's own training ends in numbers that are not finite."""


class Study:
    """Fits the model itself when made. `evidence` then tries the levers."""

    def __init__(
        self,
        trials: Trials,
        capacity: str | Mapping[str, Iterable[Any]] | None,
        plain_rows: bool,
    ) -> None:
        self.trials, self.model, sample = trials, trials.model, trials.sample
        self.warnings: list[str] = []
        self.not_tried: list[str] = []
        self._named = [[rung] for rung in named_rungs(self.model, capacity)]
        self._rows = min(len(train) for train, _ in sample.splits)
        self._last = rivals.last_step(self.model)
        self._inputs = cache(self._inputs_of)
        self._sparse = bool(sparse.issparse(self._inputs(self.model.steps[-1][0])))
        self.ladders = known_ladders(self.model, self._rows, self._spreads)
        self._fit_own([*self.ladders, *self._named, *longer_training(self.model)])
        self.yardstick = self._measure_constant()
        self._search = Search(trials, self.yardstick, may_simulate=plain_rows)
        self._closed = None
        if plain_rows and trials.loss.name == MSE:
            self._closed = polynomial.closed_forms(self.model, sample, self.yardstick.floor)
        own = trials.errors(OWN)[1]
        by_folds = trials.standard_error(own[~np.isnan(own)])
        self.standard_error = self._closed.standard_error if self._closed else by_folds
        self.method = polynomial.METHOD if self._closed else sample.method

    def evidence(self) -> Evidence:
        """Try the levers, as far as the verdict needs."""
        own = self._closed or self._search
        train, validation, constant = own.train, own.validation, self.yardstick.constant
        ladders = self._own_ladders(train, validation)
        levers = [*(self._closed.levers if self._closed else ()), *self._search.climb(ladders)]
        tuned = bool(levers) or tunes_itself(self.model) or belongs(self._last, "LinearRegression")
        if not tuned and not ladders:
            self.not_tried.append(
                f"More or less capacity: no such setting of {type(self._last).__name__} is known. "
                "Name one with capacity=."
            )
        levers += self._try_scaling()
        if not any(lever.clear for lever in levers):
            levers += self._try_boosting(train, validation)
        self._note_failures()
        levers.sort(key=lambda lever: (not lever.clear, -lever.gain))
        if self._closed:
            levers = self._closed.simplest_first(levers)
        wide = train < validation / 2 and validation - train > 0.04 * constant
        iterative = any(belongs(part, *ITERATIVE, *BOOSTING) for _, part in parts(self.model))
        return Evidence(
            train,
            validation,
            levers,
            wide_gap=self._closed.wide_gap if self._closed else wide,
            diverged=iterative and self.trials.loss.name != ERROR_RATE and train > 10 * constant,
            rows=len(self.trials.sample.y),
            exact=self._closed is not None,
            tuned=tuned,
            resolution=self.yardstick.resolution,
        )

    def own_settings(self, levers: list[Lever]) -> tuple[tuple[str, object], ...]:
        """The model's own value of each setting that was tried."""
        values = {public_name(p): v for p, v in self.model.get_params().items()}
        if self._closed:
            values[self._closed.setting] = self._closed.degree
        names = dict.fromkeys(lever.setting for lever in levers if lever.setting in values)
        plain = {n: v.item() if isinstance(v := values[n], np.generic) else v for n in names}
        return tuple(plain.items())

    def _inputs_of(self, step: str) -> Any:
        """What reaches this step of the pipeline, on the first fold."""
        model, sample = self.model, self.trials.sample
        cut = list(model.named_steps).index(step)
        head = model[:cut] if cut else None
        fold = prepare(head, model[cut:], sample.x, sample.y, sample.splits[0])
        return fold.fit[0] if isinstance(fold, Fold) else sample.x

    def _spreads(self, step: str) -> NDArray[np.float64]:
        return rivals.column_spreads(self._inputs(step))

    def _fit_own(self, ladders: list[Ladder]) -> None:
        trials = self.trials
        if trials.loss.needs_raw_x:
            # A plain function that is never positive is minus a loss, not a score up to 1.
            probe = trials.run_on(trials.sample.splits[:1])[0]
            if min(probe.train, probe.validation) >= 1:
                trials.loss = negated(trials.loss)
        rungs = [rung for ladder in ladders for rung in ladder]
        trials.share_steps_before(rungs)
        trials.run([OWN, *filter(trials.reads_off_own_fit, rungs)])
        failures = [score.failure for score in trials.scores[OWN] if score.failure]
        if not failures:
            return
        if DIVERGENCE.search(failures[0]) and belongs(self._last, *ITERATIVE, *BOOSTING):
            raise Diverged(failures[0])
        first = trials.scores[OWN][: trials.sample.folds]
        if sum(bool(score.failure) for score in first) > len(first) / 2:
            raise ValueError(f"the model could not be fitted and scored: {failures[0]}")
        self.warnings.append(
            f"The model failed on {len(failures)} of {len(trials.scores[OWN])} splits, which were "
            f"left out: {failures[0]}"
        )

    def _measure_constant(self) -> Yardstick:
        trials = self.trials
        rung = rivals.constant(self.model, trials.loss.classify)
        trials.run([rung], trials.sample.folds)
        measured = OWN if trials.failure(rung) else rung
        constant = float(np.nanmean(trials.errors(measured)[0]))
        if trials.loss.classify:
            one_row = 1 / len(trials.sample.y)
            return Yardstick(constant, one_row, resolution=2.5 * one_row)
        return Yardstick(constant, max(1e-12 * constant, 1e-300))

    def _own_ladders(self, train: float, validation: float) -> list[Ladder]:
        if self._closed:
            return self._named
        named = {ladder[0].setting for ladder in self._named}
        ladders = [ladder for ladder in self.ladders if ladder[0].setting not in named]
        if not ladders and belongs(self._last, "LinearRegression") and train < 0.85 * validation:
            ladders.append([rivals.ridge(self.model, self._sparse)])
        if any(score.out_of_iterations for score in self.trials.scores[OWN]):
            ladders += longer_training(self.model)
        return ladders + self._named

    def _try_scaling(self) -> list[Lever]:
        spreads = self._spreads(self.model.steps[-1][0])
        spreads = spreads[spreads > 0]
        if not (belongs(self._last, *SCALE_SENSITIVE) and len(spreads)):
            return []
        low, high = spreads.min(), spreads.max()
        if high < 10 * low and 0.05 < high < 20:
            return []
        levers = self._search.climb([[rivals.scaling(self.model, self._sparse)]])
        if levers and levers[0].clear:
            self.warnings.append(
                f"Unscaled columns cripple this model: their spreads run from {low:.3g} to "
                f"{high:.3g}, and standardising them lowers the error by {levers[0].gain:.0%}. "
                "Put a StandardScaler just before it."
            )
        return levers

    def _try_boosting(self, train: float, validation: float) -> list[Lever]:
        if belongs(self._last, *BOOSTING) or validation <= self.yardstick.floor:
            return []
        if self.trials.sample.y.ndim > 1:
            self.not_tried.append("A richer family: gradient boosting takes one column of y.")
            return []
        # A forest is a sum of trees as boosting is, so it gets the benefit of a smaller gap.
        if train < validation * (1 / 3 if belongs(self._last, "BaseForest") else FITTED):
            self.not_tried.append(
                "A richer family: the model already fits its training rows far better than new "
                "ones, so it is not short of capacity. Another kind of model may still do better."
            )
            return []
        rung = rivals.boosting(self.model, self.trials.loss.classify, self._rows, self._sparse)
        levers = self._search.climb([[rung]])
        if self._closed and levers:
            # Folds overstate a polynomial's error, so boosting must beat the closed form too.
            share = levers[0].validation_error / validation
            gain = min(levers[0].gain, 1 - share)
            spread = levers[0].standard_error * (1 - gain) / (1 - levers[0].gain)
            clear = levers[0].clear and share < math.exp(-CLEAR)
            return [replace(levers[0], gain=gain, standard_error=spread, clear=clear)]
        return levers

    def _note_failures(self) -> None:
        by_cause: dict[str, list[Rung]] = {}
        for rung, cause in self._search.failures.items():
            by_cause.setdefault(cause, []).append(rung)
        for cause, rungs in by_cause.items():
            self.warnings.append(f"{', '.join(r.label for r in rungs)} failed to fit: {cause}")
