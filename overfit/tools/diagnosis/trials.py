"""Fitting candidates on the same splits through joblib, and measuring their errors."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from overfit.polynomial.inputs import Floats

from .evaluate import Fold, Score, predict, prepare, score
from .losses import Loss
from .sample import Data, Sample, Split
from .sweeps import Candidate

Progress = Callable[[int, int], object]
OWN = Candidate("the model as given")
KEPT_FOLDS = 30  # prepared folds are kept for reuse, unless there are more than this


@dataclass(eq=False)
class Trials:
    """Scores by candidate and split. Each is computed once, and only when it is asked for."""

    model: Pipeline
    sample: Sample
    loss: Loss
    n_jobs: int | None
    progress: Progress | None

    def __post_init__(self) -> None:
        self.scores: dict[Candidate, list[Score]] = {}
        self._errors: dict[Candidate, Floats] = {}
        self._done = self._planned = self._cut = 0
        self._folds: list[Fold | Score] = []

    def share_steps_before(self, candidates: Iterable[Candidate]) -> None:
        """From now on fit once a fold the first steps, which none of these candidates changes."""
        changed = {path.split("__")[0] for each in candidates for path in each.parameters}
        names = [name for name, _ in self.model.steps]
        first = min((names.index(name) for name in changed & set(names)), default=len(names) - 1)
        self._cut = 0 if self.loss.is_plain_function else first  # which may look at X itself
        if len(self.sample.splits) <= KEPT_FOLDS:
            given = (self.model, self._cut, self.sample.data)
            self._folds = self._map([delayed(prepare)(*given, s) for s in self.sample.splits])

    def run(self, candidates: Sequence[Candidate], splits: int | None = None) -> None:
        """Score the candidates on the first so many splits, or on all."""
        wanted = len(self.sample.splits[:splits])
        todo = [(c, j) for c in candidates for j in range(len(self.scores.get(c, ())), wanted)]
        tasks = [
            delayed(score)(self.model[self._cut :], candidate, self._folds[j], self.loss)
            if self._folds
            else self._from_raw_rows(candidate, self.sample.splits[j], self.loss)
            for candidate, j in todo
        ]
        for (candidate, _), result in zip(todo, self._map(tasks), strict=True):
            self.scores.setdefault(candidate, []).append(result)
            self._errors.pop(candidate, None)

    def run_on(
        self, splits: Sequence[Split], candidate: Candidate = OWN, loss: Loss | None = None
    ) -> list[Score]:
        """Score one candidate on other splits of the sample."""
        return self._map([self._from_raw_rows(candidate, s, loss or self.loss) for s in splits])

    def predict(self, candidates: Sequence[Candidate], new_x: Any) -> list[Any]:
        """What each predicts at new inputs once fitted to all rows; None where it fails."""
        data = self.sample.data.take(self.sample.order)
        return self._map([delayed(predict)(self.model, each, data, new_x) for each in candidates])

    def errors(self, candidate: Candidate) -> Floats:
        """Training and validation errors, (2, splits so far), NaN where a fit failed."""
        if candidate not in self._errors:
            scores, splits, k = self.scores[candidate], self.sample.splits, self.sample.folds
            starts = range(0, len(scores), k)
            repeats = [self.measure(scores[j : j + k], splits[j : j + k]) for j in starts]
            self._errors[candidate] = np.hstack(repeats)
        return self._errors[candidate]

    def measure(self, scores: Sequence[Score], splits: Sequence[Split]) -> Floats:
        """The two errors of each split. The validation errors average to that of all their rows."""
        data, lone = self.sample.data, len(self.sample.splits) == 1
        errors = np.array([(result.train, result.train) for result in scores]).T
        fitted = [j for j, result in enumerate(scores) if not result.failure]
        if not fitted or not (lone or self.loss.metric or data.weights is not None):
            errors[1, fitted] = [scores[j].responses.mean() for j in fitted]
            return errors
        rows = np.concatenate([splits[j][1] for j in fitted])
        blocks = np.repeat(fitted, [len(splits[j][1]) for j in fitted])
        if lone and not self.loss.is_plain_function:  # its parts stand in for folds
            blocks = np.arange(len(rows)) % KEPT_FOLDS
            errors = np.tile(errors, blocks.max() + 1)
        responses = np.concatenate([scores[j].responses for j in fitted])
        held_out = replace(Data(data.y, data.y, data.weights).take(rows), x=responses)
        errors[1, np.unique(blocks)] = _jackknife(self.loss, held_out, blocks)
        return errors

    def failure(self, candidate: Candidate) -> str | None:
        """Why the candidate failed on a split where the model itself did not."""
        pairs = zip(self.scores[candidate], self.scores[OWN], strict=False)
        cause = next((s.failure for s, own in pairs if s.failure and not own.failure), None)
        if not cause and not np.isfinite(self.errors(candidate)[1]).any():
            return f"its {self.loss.name} is undefined on the held-out rows"
        return cause

    def standard_error(self, values: Floats) -> float:
        """Of a mean over splits. They share rows, so Nadeau and Bengio add n_test / n_train."""
        values, splits = values[np.isfinite(values)], self.sample.splits
        if len(values) < 2:
            return math.nan
        shared = fmean(len(test) / len(train) for train, test in splits) if splits[1:] else 0
        return float(values.std(ddof=1) * math.sqrt(1 / len(values) + shared))

    def log_ratio(self, first: Floats, second: Floats, floor: float) -> tuple[float, float]:
        """log(mean first / mean second) over the splits that both have, and its standard error."""
        pairs = np.array([first[: len(second)], second[: len(first)]]) + floor
        pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
        means = pairs.mean(axis=1)
        # By the delta method, each split moves the log ratio by first/mean − second/mean.
        moves = pairs[0] / means[0] - pairs[1] / means[1]
        return float(np.log(means[0] / means[1])), self.standard_error(moves)

    def _from_raw_rows(self, candidate: Candidate, split: Split, loss: Loss) -> Any:
        cut, data = self._cut if candidate.fitted is None else 0, self.sample.data
        return delayed(_prepare_and_score)(self.model, cut, data, split, candidate, loss)

    def _map(self, tasks: list[Any]) -> list[Any]:
        self._planned += len(tasks)
        results = []
        for result in Parallel(self.n_jobs, return_as="generator")(tasks) if tasks else ():
            results.append(result)
            self._done += 1
            if self.progress:
                self.progress(self._done, self._planned)
        return results


def _prepare_and_score(
    model: Pipeline, cut: int, data: Data, split: Split, candidate: Candidate, loss: Loss
) -> Score:
    return score(model[cut:], candidate, prepare(model, cut, data, split), loss)


def _jackknife(loss: Loss, held_out: Data, blocks: Any) -> Floats:
    """Each block's pseudo-value. Their mean is the pooled loss, and their spread its error."""

    def pooled(kept: Any) -> float:
        part = held_out.take(np.flatnonzero(kept))
        try:
            return loss.measure(part, part.x)
        except ValueError:
            return math.nan

    whole = pooled(blocks >= 0)
    without = np.nan_to_num([pooled(blocks != block) for block in np.unique(blocks)], nan=whole)
    return np.asarray(whole + (len(without) - 1) * (without.mean() - without))
