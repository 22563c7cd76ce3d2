"""Walking the sweeps with as few fits as the answer needs.

Every sweep is first walked on one set of folds, for as long as it might lead somewhere better.
Only the candidates that could decide the verdict are then fitted on the remaining repeats, and a
close call also gets the simulation's opinion.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sklearn.pipeline import Pipeline

from .alternatives import Baseline
from .estimators import unwrapped
from .report import Change, Lever
from .simulation import Gain, Simulation
from .sweeps import Candidate, Sweep
from .trials import OWN, Trials

CLEAR = -math.log(0.85)  # 15% lower error, as a log ratio
FINALISTS = 3
DOUBT = 2  # standard errors: how far the folds may be out, and how far the simulation may move them
TRUST = 0.7  # the simulation's weight on the log scale; the folds have the rest
MISFIT = 0.05  # in log gain: what the simulation cannot know of its own assumptions


def lever(model: Pipeline, tried: Candidate, change: Change, gain: Gain, *errors: float) -> Lever:
    """`errors` are the candidate's two, and its lead over the constant."""
    share = math.exp(min(-gain[0], 700))
    clear = gain[0] > CLEAR and not gain[0] <= gain[1]
    what = tried.label, tried.setting, tried.value, change, unwrapped(tried.applied_to(model))
    return Lever(*what, clear, 1 - share, share * gain[1], *errors)


class Search:
    """Fits candidates, and compares each with the model itself."""

    def __init__(self, trials: Trials, baseline: Baseline, may_simulate: bool) -> None:
        self.trials, self.baseline = trials, baseline
        self._simulation = Simulation(trials, baseline.floor) if may_simulate else None
        self.train, self.validation = map(float, np.nanmean(trials.errors(OWN), axis=1))

    def explore(self, sweeps: Sequence[Sweep]) -> list[Lever]:
        """Walk all the sweeps abreast, then settle the contenders."""
        tried: list[Candidate] = []
        walks = [self._walk(sweep) for sweep in sweeps]
        while wave := [candidate for walk in walks if (candidate := next(walk, None))]:
            self.trials.run(wave, self.trials.sample.folds)
            tried += wave
        self.trials.run(_contenders(self._gains(tried)))
        gains = self._gains(tried)
        opinions = self._second_opinions(gains)
        return [self._lever(each, gain, opinions.get(each)) for each, gain in gains.items()]

    def lead(self, candidate: Candidate) -> float:
        """By how many standard errors it beats the constant."""
        errors = self.trials.errors(candidate)[1]
        ahead = self.baseline.by_split[: len(errors)] - errors
        spread = np.nan_to_num(self.trials.standard_error(ahead))
        return float(np.nanmean(ahead) / (spread + 1e-9 * self.baseline.floor))

    def _gains(self, tried: list[Candidate]) -> dict[Candidate, Gain]:
        return {each: self._gain(each) for each in tried if not self.trials.failure(each)}

    def _gain(self, candidate: Candidate, row: int = 1) -> Gain:
        own, other = self.trials.errors(OWN)[row], self.trials.errors(candidate)[row]
        start = 0.0
        if row and self.trials.loss.classify and self.trials.loss.perfect:
            # Where a perfect score is out of sight, errors count from twice the better one's lead
            # over chance. An average precision that doubles that lead then gains a third.
            both = np.nanmean(own[: len(other)]), np.nanmean(other)
            start = max(0.0, 2 * min(both) - max(*both, self.baseline.error))
        return self.trials.log_ratio(own, other, self.baseline.floor - start)

    def _errors(self, candidate: Candidate) -> tuple[float, float]:
        """As on all splits: a candidate fitted on a few is scaled by how typical those were."""
        own, other = self.trials.errors(OWN), self.trials.errors(candidate)
        train, validation = np.nanmean(other, axis=1)
        seen = np.nanmean(own[1, : other.shape[1]])
        return float(train), float(validation * (self.validation / seen if seen else 1))

    def _lever(self, candidate: Candidate, by_folds: Gain, opinion: Gain | None) -> Lever:
        fits_closer = self._gain(candidate, row=0)[0] > 0
        change = candidate.change or (Change.MORE_CAPACITY if fits_closer else Change.LESS_CAPACITY)
        errors = *self._errors(candidate), self.lead(candidate)
        measured = lever(self.trials.model, candidate, change, by_folds, *errors)
        gain, spread = by_folds
        # A gain that the folds rule out comes from new rows that are unlike real ones.
        if opinion is None or opinion[0] > gain + 2 * DOUBT * spread:
            resolved = self.validation - measured.validation_error > self.baseline.resolution
            return replace(measured, clear=measured.clear and resolved)
        gain += float(np.clip(TRUST * (opinion[0] - gain), -DOUBT * spread, DOUBT * spread))
        spread += TRUST * (opinion[1] - spread)  # as if they erred together: they share the rows
        both = gain, math.hypot(spread, MISFIT)
        weighed = lever(self.trials.model, candidate, change, both, *errors)
        return replace(weighed, fold_gain=measured.gain)

    def _walk(self, sweep: Sweep) -> Iterator[Candidate]:
        """Yield candidates outward. Each has been scored by the time that the next is asked for."""
        previous, best, stalls, failures, place = np.zeros(2), 0.0, 0, 0, 0
        while place < len(sweep) and failures < 2:
            candidate = sweep[place]
            yield candidate
            place += 1
            if self.trials.failure(candidate):
                failures += 1
                continue
            gain, spread = self._gain(candidate)
            gains = np.array([self._gain(candidate, row=0)[0], gain])
            stalls = 0 if gain > best + 0.02 else stalls + 1
            best = max(best, gain)
            if stalls and self._leads_nowhere(candidate, best - gain, spread, stalls):
                return
            if len(sweep) > 16 and np.abs(gains - previous).max() < 0.02:
                place += 2  # a penalty that changes nothing yet is far from mattering
            previous = gains

    def _leads_nowhere(self, last: Candidate, behind: float, spread: float, stalls: int) -> bool:
        """Whether the values beyond this one, which was no step forward, can be left unfitted."""
        train, validation = self._errors(last)
        constant = self.baseline.error
        clearly_worse = behind > max(CLEAR, spread)
        if last.change is Change.LESS_CAPACITY:
            # Training error only rises from here, and validation error lies above it.
            if train > validation * math.exp(-behind - 0.05):
                return behind > 0.02 or train > 0.98 * constant
            # Wild fits, those of high degrees above all, get better and worse by turns.
            return clearly_worse and validation < constant and not last.setting.endswith("degree")
        if last.change is Change.MORE_CAPACITY:
            if train > 0.8 * constant and not clearly_worse:  # it has yet to start learning
                return False
            return clearly_worse or stalls >= 2 or train < validation / 4
        return not validation > 2 * constant  # while it diverges, go gentler still

    def _second_opinions(self, gains: dict[Candidate, Gain]) -> dict[Candidate, Gain]:
        """The simulated gain of each that the folds favour, if the verdict is in doubt."""
        favoured = [each for each in gains if gains[each][0] > 0]
        might_win = any(gains[each][0] + DOUBT * gains[each][1] > CLEAR for each in favoured)
        if self._simulation is None or _settled(gains) or not might_win:
            return {}
        return self._simulation.gains(favoured, min(self._errors(each)[1] for each in favoured))


def _contenders(gains: dict[Candidate, Gain]) -> list[Candidate]:
    """The best few that might be clear gains, unless the best is beyond doubt."""
    ranked = [] if _settled(gains) else sorted(gains, key=lambda each: -gains[each][0])
    return [each for each in ranked if sum(gains[each]) > CLEAR][:FINALISTS]


def _settled(gains: dict[Candidate, Gain]) -> bool:
    """Whether some gain is clear beyond doubt."""
    return any(gain - DOUBT * spread > CLEAR for gain, spread in gains.values())
