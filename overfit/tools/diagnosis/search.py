"""Climbing the ladders with as few fits as the answer needs.

Every ladder is first walked on one set of folds, for as long as it might lead somewhere better.
Only rungs that could decide the verdict are then fitted on the remaining repeats, and a close call
also gets the simulation's opinion.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .report import Change, Lever
from .simulation import Simulation
from .sweeps import Ladder, Rung
from .trials import OWN, Trials

CLEAR = -math.log(0.85)  # 15% lower error, as a log ratio
FINALISTS = 3
DOUBT = 2  # standard errors: how far the folds may be out, and how far the simulation may move them
TRUST = 0.7  # the simulation's weight
MISFIT = 0.05  # in log gain: what the simulation cannot know of its own assumptions


@dataclass(frozen=True)
class Yardstick:
    """What errors are measured against."""

    constant: float  # the error of ignoring the inputs
    floor: float  # added to both errors of a ratio, so that rounding or 0 cannot inflate it
    resolution: float = 0.0  # a smaller difference is the luck of a row or two


def lever(
    rung: Rung, change: Change, log_gain: float, spread: float, errors: tuple[float, float]
) -> Lever:
    """A lever from log(own error / its error), the standard error of that, and its two errors."""
    clear = log_gain > CLEAR and not log_gain <= spread
    share = math.exp(min(-log_gain, 700))
    return Lever(
        rung.label, rung.setting, rung.value, change, 1 - share, share * spread, *errors, clear
    )


class Search:
    """The rungs fitted so far, each compared with the model itself."""

    def __init__(self, trials: Trials, yardstick: Yardstick, may_simulate: bool) -> None:
        self.trials, self.yardstick = trials, yardstick
        self._simulation = Simulation(trials, yardstick.floor) if may_simulate else None
        self.train, self.validation = map(float, np.nanmean(trials.errors(OWN), axis=1))
        self.rungs: list[Rung] = []
        self.failures: dict[Rung, str] = {}

    def climb(self, ladders: Sequence[Ladder]) -> list[Lever]:
        """Walk all the ladders abreast, then settle the contenders. Returns the new levers."""
        start = len(self.rungs)
        walks = [self._walk(ladder) for ladder in ladders]
        while wave := [rung for walk in walks if (rung := next(walk, None))]:
            self._run(wave, self.trials.sample.folds)
        self._run(self._contenders(self.rungs[start:]), None)
        opinions = self._second_opinions(self.rungs[start:])
        return [self._lever(rung, opinions.get(rung)) for rung in self.rungs[start:]]

    def _run(self, rungs: list[Rung], splits: int | None) -> None:
        self.trials.run(rungs, splits)
        for rung in rungs:
            if failure := self.trials.failure(rung):
                self.failures[rung] = failure
        self.rungs = [r for r in dict.fromkeys(self.rungs + rungs) if r not in self.failures]

    def _gain(self, rung: Rung, row: int = 1) -> tuple[float, float]:
        own, other = self.trials.errors(OWN)[row], self.trials.errors(rung)[row]
        return self.trials.log_ratio(own, other, self.yardstick.floor)

    def _errors(self, rung: Rung) -> tuple[float, float]:
        """As on all splits: a rung fitted on a few is scaled by how typical those were."""
        own, other = self.trials.errors(OWN), self.trials.errors(rung)
        train, validation = np.nanmean(other, axis=1)
        seen = np.nanmean(own[1, : other.shape[1]])
        return float(train), float(validation * (self.validation / seen if seen else 1))

    def _lever(self, rung: Rung, opinion: tuple[float, float] | None) -> Lever:
        fits_closer = self._gain(rung, row=0)[0] > 0
        change = rung.change or (Change.MORE_CAPACITY if fits_closer else Change.LESS_CAPACITY)
        gain, spread = self._gain(rung)
        measured = lever(rung, change, gain, spread, self._errors(rung))
        # A gain that the folds rule out comes from new rows that are unlike real ones.
        if opinion is None or opinion[0] > gain + 2 * DOUBT * spread:
            resolved = self.validation - measured.validation_error > self.yardstick.resolution
            return replace(measured, clear=measured.clear and resolved)
        gain += float(np.clip(TRUST * (opinion[0] - gain), -DOUBT * spread, DOUBT * spread))
        spread += TRUST * (opinion[1] - spread)  # as if they erred together: they share the rows
        spread = math.hypot(spread, MISFIT)
        weighed = lever(rung, change, gain, spread, self._errors(rung))
        return replace(weighed, fold_gain=measured.gain)

    def _walk(self, ladder: Ladder) -> Iterator[Rung]:
        """Yield rungs outward. Each has been scored by the time that the next is asked for."""
        previous, best, stalls, failures, place = np.zeros(2), 0.0, 0, 0, 0
        while place < len(ladder) and failures < 2:
            rung = ladder[place]
            yield rung
            place += 1
            if rung in self.failures:
                failures += 1
                continue
            gain, spread = self._gain(rung)
            gains = np.array([self._gain(rung, row=0)[0], gain])
            stalls = 0 if gain > best + 0.02 else stalls + 1
            best = max(best, gain)
            if stalls and self._leads_nowhere(rung, best - gain, spread, stalls):
                return
            if len(ladder) > 16 and np.abs(gains - previous).max() < 0.02:
                place += 2  # a penalty that changes nothing yet is far from mattering
            previous = gains

    def _leads_nowhere(self, rung: Rung, behind: float, spread: float, stalls: int) -> bool:
        """Whether the rungs beyond this one, which was no step forward, can be left unfitted."""
        train, validation = self._errors(rung)
        constant = self.yardstick.constant
        clearly_worse = behind > max(CLEAR, spread)
        if rung.change is Change.LESS_CAPACITY:
            # Training error only rises from here, and validation error lies above it.
            if train > validation * math.exp(-behind - 0.05):
                return behind > 0.02 or train > 0.98 * constant
            # Wild fits, those of high degrees above all, get better and worse by turns.
            return clearly_worse and validation < constant and not rung.setting.endswith("degree")
        if rung.change is Change.MORE_CAPACITY:
            if train > 0.8 * constant and not clearly_worse:  # it has yet to start learning
                return False
            return clearly_worse or stalls >= 2 or train < validation / 4
        return not validation > 2 * constant  # while it diverges, go gentler still

    def _contenders(self, rungs: list[Rung]) -> list[Rung]:
        """The best few that might be clear gains, unless the best is beyond doubt."""
        if self._settled(rungs):
            return []
        gains = {rung: self._gain(rung) for rung in rungs}
        ranked = sorted(rungs, key=lambda rung: -gains[rung][0])
        return [rung for rung in ranked if sum(gains[rung]) > CLEAR][:FINALISTS]

    def _settled(self, rungs: list[Rung]) -> bool:
        """Whether some rung is a clear gain beyond doubt."""
        return any(gain - DOUBT * spread > CLEAR for gain, spread in map(self._gain, rungs))

    def _second_opinions(self, rungs: list[Rung]) -> dict[Rung, tuple[float, float]]:
        """The simulated gain of each rung that the folds favour, if the verdict is in doubt."""
        gains = {rung: self._gain(rung) for rung in rungs}
        favoured = [rung for rung in rungs if gains[rung][0] > 0]
        might_win = any(gains[r][0] + DOUBT * gains[r][1] > CLEAR for r in favoured)
        if self._simulation is None or self._settled(rungs) or not might_win:
            return {}
        return self._simulation.gains(favoured, min(self._errors(r)[1] for r in favoured))
