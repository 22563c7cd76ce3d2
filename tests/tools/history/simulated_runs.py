"""Training runs whose verdict is known by construction.

`python -m tests.tools.history.simulated_runs` prints how often each is judged rightly.
"""

import itertools
from collections import Counter

import numpy as np
from scipy.signal import lfilter

import overfit

VERDICTS = ["overfit", "improving", "plateau", "optimization_failure"]
LENGTHS = [3, 6, 12, 30, 100, 1000]
TWISTS = ["none", "spikes", "first outlier", "negative", "wandering", "schedule", "batches"]


def true_curves(verdict, n, rng, schedule):
    """Noiseless training and validation loss, with a floor near 1."""
    t = np.linspace(0, 1, n)
    height = rng.uniform(1, 4)
    decay = rng.uniform(0.5, 2) if verdict == "improving" else rng.uniform(12, 25)
    validation = 1 + height * np.exp(-decay * t)
    train = rng.uniform(0.2, 0.9) + height * np.exp(-min(decay, rng.uniform(4, 12)) * t)
    if schedule:  # the learning rate is cut, and both losses step down
        step = np.where(t < rng.uniform(0.2, 0.4), rng.uniform(1.1, 1.4), 1)
        train, validation = train * step, validation * step
    turn = rng.uniform(0.4, 0.6)
    late = np.clip((t - turn) / (1 - turn), 0, None)
    if verdict == "overfit":
        validation = validation * (1 + rng.uniform(0.2, 1) * late ** rng.uniform(0.7, 1.5))
    if verdict == "optimization_failure":
        growth = (rng.uniform(1, 10) * train[0] / train[-1]) ** late
        train, validation = train * growth, validation * growth
    return train, validation


def simulate(verdict, n, noise, twist, rng):
    """Training and validation loss, with `noise` as the relative deviation of the latter."""
    train, validation = true_curves(verdict, n, rng, twist == "schedule")
    errors = rng.standard_normal(n)
    if twist == "wandering":
        errors = lfilter([0.8], [1, -0.6], errors)
    validation = validation * np.exp(noise * errors)
    train = train * np.exp((0.2 if twist == "batches" else noise / 2) * rng.standard_normal(n))
    if twist == "spikes":
        at = rng.choice(n - 1, max(1, n // 20), replace=False)
        validation[at] *= rng.uniform(1.5, 5, len(at))
    if twist == "first outlier":
        train[0], validation[0] = 1e3 * train[0], 1e2 * validation[0]
    shift = -10 if twist == "negative" else 0
    scale = 10 ** rng.uniform(-4, 3)
    return scale * (train + shift), scale * (validation + shift)


def outcomes(verdict, n, noise, twist, draws, rng):
    """How often each verdict is given."""
    runs = (simulate(verdict, n, noise, twist, rng) for _ in range(draws))
    return Counter(str(overfit.history(*run).verdict) for run in runs)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("noise", "epochs", *VERDICTS)
    for noise, n in itertools.product([0.01, 0.03], LENGTHS):
        cells = []
        for verdict in VERDICTS:
            counts = sum((outcomes(verdict, n, noise, t, 30, rng) for t in TWISTS), Counter())
            cells.append(f"{counts[verdict] / counts.total():.0%}")
        print(noise, n, *cells)
