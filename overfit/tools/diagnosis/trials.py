"""Fitting rungs on the same splits through joblib, and comparing them with the model itself."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.parallel import Parallel, delayed

from .evaluate import Fold, Score, predict, prepare, score
from .losses import Loss
from .sample import Sample, Split
from .sweeps import Rung

Progress = Callable[[int, int], object]
OWN = Rung("the model as given")
KEPT_FOLDS = 30  # prepared folds are kept for reuse, unless there are more than this


class Trials:
    """Scores by rung and split. Each is computed once, and only when it is asked for."""

    def __init__(
        self,
        model: Pipeline,
        sample: Sample,
        loss: Loss,
        n_jobs: int | None,
        progress: Progress | None,
    ) -> None:
        self.model, self.sample, self.loss = model, sample, loss
        self.scores: dict[Rung, list[Score]] = {}
        self._n_jobs, self._progress = n_jobs, progress
        self._done = self._planned = 0
        self._cut = 0
        self._folds: list[Fold | Score] = []

    def share_steps_before(self, rungs: Iterable[Rung]) -> None:
        """From now on fit once a fold the first steps, which none of these rungs changes."""
        changed = {path.split("__")[0] for rung in rungs for path in rung.parameters}
        names = [name for name, _ in self.model.steps]
        first = min((names.index(name) for name in changed & set(names)), default=len(names) - 1)
        self._cut = 0 if self.loss.needs_raw_x else first
        if len(self.sample.splits) <= KEPT_FOLDS:
            data = (*self._halves(), self.sample.x, self.sample.y)
            self._folds = self._map([delayed(prepare)(*data, s) for s in self.sample.splits])

    def run(self, rungs: Sequence[Rung], splits: int | None = None) -> None:
        """Score the rungs on the first so many splits, or on all."""
        staged = [rung for rung in rungs if self.reads_off_own_fit(rung) and OWN in rungs]
        fits = [[rung, *(staged if rung is OWN else ())] for rung in rungs if rung not in staged]
        wanted = len(self.sample.splits[:splits])
        todo = [(f, j) for f in fits for j in range(len(self.scores.get(f[0], ())), wanted)]
        tail = self._halves()[1]
        tasks = [
            delayed(score)(tail, fit, self._folds[j], self.loss)
            if self._folds
            else self._from_raw_rows(fit, self.sample.splits[j], self.loss)
            for fit, j in todo
        ]
        for (fit, _), scores in zip(todo, self._map(tasks), strict=True):
            for rung, result in zip(fit, scores, strict=True):
                kept = result if rung is OWN else replace(result, by_row=Score().by_row)
                self.scores.setdefault(rung, []).append(kept)

    def run_on(
        self, splits: Sequence[Split], rung: Rung = OWN, loss: Loss | None = None
    ) -> list[Score]:
        """Score one rung on other splits of the sample."""
        tasks = [self._from_raw_rows([rung], split, loss or self.loss) for split in splits]
        return [scores[0] for scores in self._map(tasks)]

    def predict(self, rungs: Sequence[Rung], new_x: Any) -> list[Any]:
        """What each rung predicts at new inputs once fitted to all rows; None where it fails."""
        rows = self.sample.order
        data = _safe_indexing(self.sample.x, rows), self.sample.y[rows], new_x
        return self._map([delayed(predict)(self.model, rung, *data) for rung in rungs])

    def reads_off_own_fit(self, rung: Rung) -> bool:
        alone = self._cut == len(self.model) - 1
        return rung.rounds is not None and self.loss.scorer is None and alone

    def errors(self, rung: Rung) -> NDArray[np.float64]:
        """Training and validation errors, (2, splits so far), NaN where a fit failed."""
        return np.array([(s.train, s.validation) for s in self.scores[rung]]).T

    def failure(self, rung: Rung) -> str | None:
        """Why the rung failed on a split where the model itself did not."""
        pairs = zip(self.scores[rung], self.scores[OWN], strict=False)
        return next((s.failure for s, own in pairs if s.failure and not own.failure), None)

    def standard_error(self, values: NDArray[np.float64]) -> float:
        """Of a mean over splits. They share rows, so Nadeau and Bengio add n_test / n_train."""
        if len(values) < 2:
            return math.nan
        held_out = fmean(len(test) / len(train) for train, test in self.sample.splits)
        return float(values.std(ddof=1) * math.sqrt(1 / len(values) + held_out))

    def log_ratio(
        self, first: NDArray[np.float64], second: NDArray[np.float64], floor: float
    ) -> tuple[float, float]:
        """log(mean first / mean second) over the splits that both have, and its standard error."""
        pairs = np.array([first[: len(second)], second[: len(first)]]) + floor
        pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
        means = pairs.mean(axis=1)
        # By the delta method, each split moves the log ratio by first/mean − second/mean.
        moves = pairs[0] / means[0] - pairs[1] / means[1]
        return float(np.log(means[0] / means[1])), self.standard_error(moves)

    def _halves(self) -> tuple[Pipeline | None, Pipeline]:
        return self.model[: self._cut] if self._cut else None, self.model[self._cut :]

    def _from_raw_rows(self, fit: list[Rung], split: Split, loss: Loss) -> Any:
        sample = self.sample
        return delayed(_prepare_and_score)(*self._halves(), sample.x, sample.y, split, fit, loss)

    def _map(self, tasks: list[Any]) -> list[Any]:
        self._planned += len(tasks)
        results = []
        for result in Parallel(self._n_jobs, return_as="generator")(tasks) if tasks else ():
            results.append(result)
            self._done += 1
            if self._progress:
                self._progress(self._done, self._planned)
        return results


def _prepare_and_score(
    head: Pipeline | None, tail: Pipeline, x: Any, y: Any, split: Split, fit: list[Rung], loss: Loss
) -> list[Score]:
    return score(tail, fit, prepare(head, tail, x, y, split), loss)
