"""Telling that a failing function is a right solver that was stopped too soon.

Its rate and its number of steps are unknown, so no single variant gives its results. But they lie
on the path that the solver takes to the right answer. The function has to be on that path for the
counterexample and for every fresh input, and to follow its bend on most of those. A straight start
proves nothing: under a penalty that is far too strong, the weights also lie along the first step.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..catalogue import Solver, known_solvers
from ..laws import Counterexample
from ..subject import Call, Subject, afresh
from .naming import CLOSER, SAMPLES
from .replay import replay, sampled

CONVERGED = 1e-9  # relative; the right versions are more exact than this


class _OffPath(Exception):
    """A result is not much nearer to the solver's path than to the right answer."""


def stopped_early(subject: Subject, found: Counterexample, seed: Sequence[int]) -> str:
    """The sentence of the solver on whose path the function stops, if there is one."""
    rng = np.random.default_rng(seed)
    for solver in known_solvers(subject.name) if not found.failure.hint else ():
        fresh = [sampled(subject, rng) for _ in range(SAMPLES)]
        with suppress(_OffPath, np.linalg.LinAlgError):
            bends = sum(_stops(subject, solver, fresh))
            if bends >= SAMPLES / 2 and list(_stops(subject, solver, found.calls)):
                return solver.sentence
    return ""


def _stops(subject: Subject, solver: Solver, calls: list[Call]) -> Iterator[bool]:
    """For each result that is short of the right one, whether it has followed the path's bend."""
    for outcome in replay(subject, calls):
        result, right = outcome.value, subject.right(*afresh(outcome.call))
        if not (isinstance(result, np.ndarray) and result.shape == right.shape):
            raise _OffPath
        error = np.linalg.norm(result - right)
        if error <= CONVERGED * np.linalg.norm(right):
            continue
        path = solver.path(subject.right, *afresh(outcome.call))
        apart = _distance(result, path, 1)
        if not apart <= CLOSER * error:
            raise _OffPath
        yield bool(apart < CLOSER * _distance(result, path[:2], np.inf))


def _distance(point: NDArray[np.float64], path: NDArray[np.float64], reach: float) -> float:
    """From a point to the nearest step of any run, each drawn out to `reach` times its length."""
    steps, offsets = np.diff(path, axis=0), point - path[:-1]
    along = np.vecdot(offsets, steps) / np.maximum(np.vecdot(steps, steps), 1e-300)
    return float(np.linalg.norm(offsets - along.clip(0, reach)[..., None] * steps, axis=-1).min())
