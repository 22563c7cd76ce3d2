"""The flat field's accuracy beside a tuned peer's, its band's coverage, and its memory.

Run `python -m tests.bench.flatten_accuracy`. The peer is pybaselines' `Baseline2D.arpls`, given
the polarity and the `lam` that come closest to each scene's true field.
"""

import argparse
import tracemalloc

import numpy as np
from pybaselines import Baseline2D
from scipy.stats import gmean

import overfit
from overfit.common.terminal import table

from ..properties.scenes import RECIPES, field_error, scene

HALF_DECADES = np.arange(-2, 17)


def tuned_peer_error(name, made):
    """The peer's least error: `lam` by decades from 0.1 to 1e8, then by halves beside the best."""

    def error(sign, half_decades):
        baseline, _ = Baseline2D().arpls(sign * made.image, lam=10 ** (half_decades / 2))
        return field_error(sign * baseline, made.field)

    signs = set(np.sign(RECIPES[name].contrasts)) if RECIPES[name].coverage else {-1, 1}
    least, sign, best = min((error(s, h), s, h) for s in signs for h in HALF_DECADES[::2])
    return min(least, error(sign, best - 1), error(sign, best + 1))


def measure(name, seed, side):
    """One scene's error, the peer's, the band's coverage, and its half-width over the error."""
    made = scene(name, np.random.default_rng([seed, list(RECIPES).index(name)]), side)
    result = overfit.flatten(made.image)
    error, half_width = field_error(result.field, made.field), 1.96 * result.field_std
    coverage = np.mean(np.abs(result.field - made.field) <= half_width)
    width = half_width.mean() / made.field.mean() / error
    return error, tuned_peer_error(name, made), coverage, width


def peak_copies(dtype):
    """Peak memory on ten times 2048² pixels, results included, in copies of the image."""
    small = scene("dark", np.random.default_rng(0), 1620).image.astype(dtype)
    image = small.repeat(4, axis=0).repeat(4, axis=1)
    tracemalloc.start()
    overfit.flatten(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / image.nbytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--side", type=int, default=256)
    args = parser.parse_args()
    runs = np.array([[measure(name, seed, args.side) for seed in args.seeds] for name in RECIPES])
    rows = [
        (
            name,
            100 * gmean(error, axis=None),
            100 * gmean(peer, axis=None),
            gmean(error / peer, axis=None),
            np.max(error / peer),
            100 * coverage.mean(),
            gmean(width, axis=None),
        )
        for name, (error, peer, coverage, width) in zip(
            [*RECIPES, "all"], [*runs.transpose(0, 2, 1), runs.T], strict=True
        )
    ]
    header = "scene", "error %", "peer %", "ratio", "worst ratio", "coverage %", "half-width/error"
    print(table(header, rows, digits=3))
    for dtype in ("float64", "float32", "uint16"):
        print(f"peak memory, {dtype}: {peak_copies(dtype):.1f} copies of the image")


if __name__ == "__main__":
    main()
