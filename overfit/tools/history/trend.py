"""What one loss curve does, apart from its noise: how far it has risen, and whether it still falls.

A loss has no natural zero, since a constant can be added to it. So a height above the trough is
measured against a `scale`, how far the run fell, as log(1 + height / scale): 0.05 means about 5% of
that fall, and a loss that starts a thousand times higher does not drown what follows.
Medians do all the smoothing, because they ignore a spike and leave a monotone curve as it is.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from overfit.polynomial.inputs import Floats

MOST_POINTS = 400  # a longer curve is cut into this many blocks, each its median
START = 5  # a run's whole fall counts for at most so many times its later fall
CLEAR = 2.5  # standard errors
PLAIN = 0.1  # a change between two points that is believed with no measure of their noise


class Trend:
    """A curve's points and their running median on that scale, and the noise of one point.

    `level` is the same running median in the loss's own units.
    """

    def __init__(self, positions: Floats, losses: Floats, scale: float) -> None:
        self.positions, losses = _blocks(positions), _blocks(losses)
        self.width = _width(losses)
        self.level = _running_median(losses, self.width)
        heights = (losses - self.level.min()) / scale
        self.points = np.sign(heights) * np.log1p(np.abs(heights))
        self.smooth = _running_median(self.points, self.width)
        self.noise = _noise(self.points)
        self.trough = float(self.positions[self.smooth.argmin()])

    def margin(self, *widths: int) -> float:
        """How far apart noise can put the medians of so many points."""
        # A median of w points has variance (π/2) σ²/w.
        return CLEAR * self.noise * math.sqrt(math.pi / 2 * sum(1 / w for w in widths))

    def rise(self) -> float:
        """How far the curve ends above its trough, or zero if noise explains that."""
        width, level = self.width, self.smooth[-1]
        if width == 1 and len(self.points) > 2 and level <= np.sort(self.points)[1]:
            # One low point may be luck, unless the run starts there or turns after a steady fall.
            at, falls = self.points.argmin(), np.diff(self.points) < -PLAIN / 3
            believed = at == 0 or (falls[:at].all() and not falls[at:].any())
            return float(level - self.points[at]) if believed else 0.0
        starts = [(self.smooth[i], 2 * i + 1) for i in range(width // 2)]
        troughs = [*starts, (self.smooth[width // 2 :].min(), width)]
        rises = [(level - low, self.margin(width, points)) for low, points in troughs]
        if width > 1:
            # A run stopped soon after its trough has risen only in its last few points. Tukey's
            # end rule believes the last of them as far as those before it lead there.
            fine = _running_median(self.points, 3)[1:-1]
            end = np.median([fine[-1], self.points[-1], 3 * fine[-1] - 2 * fine[-2]])
            rises += [
                (end - troughs[-1][0], self.margin(1, width)),
                (end - fine[-width - 1 :].min(), self.margin(1, 3)),
                # An earlier narrow dip is the lowest of many, and has more to prove.
                (level - fine[:-width].min(), 2 * self.margin(width, 3)),
            ]
        # Few points overstate their noise, as each turn counts, so a plain rise has less to prove.
        plain = PLAIN if width <= 3 else math.inf
        clear = (rise for rise, margin in rises if rise > min(margin, max(plain, margin / 2)))
        return float(max(clear, default=0))

    def fall_rate(self, least: float) -> float:
        """The closing rate of fall, per length of the run, if clearly above `least`; else zero.

        The latest points say most about what comes next, so a longer stretch is consulted only
        while noise leaves the question open. A loss curve flattens, and a straight line through
        such a stretch would give the rate at its middle, so the line is drawn against 1 / time.
        """
        n = len(self.points)
        since_lowest = n - 1 - (n // 2 + int(self.points[n // 2 :].argmin()))
        second_half = self.smooth[(n - 1) // 2] - min(self.smooth[-1], self.points[-1])
        # A slide with no recent record, or that ends a level second half, is noise that wanders.
        stale = since_lowest > (1 + n / 10 if self.width > 1 else 0)
        if stale or second_half < least * (n // 2) / n:
            return 0.0
        time = (1 - n) / np.arange(1, n + 1)  # the last step is 1 / n
        for share in (0.2, 0.35, 0.5, 0.65):
            count = max(2 if n < 6 else 3, round(share * n))
            x, y, (i, j) = time[-count:], self.points[-count:], np.triu_indices(count, 1)
            rate = -float(np.median((y[j] - y[i]) / (x[j] - x[i])))  # Theil and Sen's slope
            error = self.noise / np.sqrt(count * x.var())
            if rate > max(least, CLEAR * error):
                return rate
            if rate + CLEAR * error < least:
                return 0.0
        # Too noisy to be sure, but a steep fall with a recent record is likelier than not.
        return rate if rate > max(4 * least, error) else 0.0


def run_scale(*curves: Floats) -> float:
    """How far the run fell. Its first twentieth can be anything, so the rest sets a limit.

    That limit comes from the later fall or from the gap between the curves, and takes four points.
    A curve counts only below the last one's highest, as training may be a sum beside a mean.
    """
    levels = [_running_median(c, _width(c)) for c in map(_blocks, curves) if len(c) > 1]
    levels = [np.minimum(level, levels[-1].max()) for level in levels]
    rest, limit = [level[1 + len(level) // 20 :] for level in levels], 0.0
    if sum(map(len, rest)) >= 4:
        limit = START * max(_fall(rest), np.ptp([level.min() for level in rest]))
    return min(_fall(levels), limit or math.inf) or 1.0


def noise_scale(losses: Floats) -> float:
    """The least scale on which a plain change stands clear of this curve's noise."""
    return _noise(_blocks(losses)) * CLEAR / PLAIN


def _blocks(values: Floats) -> Floats:
    if len(values) <= MOST_POINTS:
        return values
    return np.array([_middle(block) for block in np.array_split(values, MOST_POINTS)])


def _width(points: Floats) -> int:
    """In a very short curve every point is a large part of the run, and none is a spike."""
    return 1 if len(points) < 7 else max(3, len(points) // 6 | 1)


def _fall(curves: list[Floats]) -> float:
    """The deepest fall in any of these curves, or if they only rise, the highest rise."""
    falls = [(np.max(np.maximum.accumulate(c) - c), np.ptp(c)) for c in curves]
    fall, rise = max(falls, default=(0, 0))
    return float(fall or rise)


def _middle(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2])


def _running_median(points: Floats, width: int) -> Floats:
    """Windows shrink towards the start, where a curve is steep; the last full one ends it."""
    half = width // 2
    start = [_middle(points[: 2 * i + 1]) for i in range(half)]
    middle = np.sort(sliding_window_view(points, width))[:, half]
    return np.concatenate([start, middle, np.full(half, middle[-1])])


def _noise(points: Floats) -> float:
    """The standard deviation of one point, from how the later ones stray from their median."""
    if len(points) < 4:
        return 0.0
    width = max(_width(points), 3)
    strays = np.abs(points - _running_median(points, width))[len(points) // 4 : -(width // 2)]
    # The largest are spikes, or the turn at the trough, and count as the next largest.
    cap = np.sort(strays)[-2 - len(strays) // 10]
    # For normal noise that mean is about 0.5 σ at width 3, and tends to 0.75 σ.
    deviation = np.minimum(strays, cap).mean() / (0.75 - 0.7 / width)
    return float(deviation * (1 + 2 / len(strays)))  # widened, like Student's t, for few points
