"""What one loss curve does, apart from its noise: how far it has risen, and whether it still falls.

Changes are measured on a scale where 0.05 means about 5%: the logarithm of a positive loss. A loss
that goes negative has no natural zero, so there a change is a share of the curve's range.
Medians do all the smoothing, because they ignore a spike and leave a monotone curve as it is.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MOST_POINTS = 400  # a longer curve is cut into this many blocks, each its median
CLEAR = 2.5  # standard errors


@dataclass(frozen=True, eq=False)
class Trend:
    """A curve's points and their running median on that scale, and the noise of one point."""

    positions: Floats
    points: Floats
    smooth: Floats
    noise: float
    width: int

    @property
    def trough(self) -> float:
        """The position of the smoothed curve's lowest point."""
        return float(self.positions[self.smooth.argmin()])

    def margin(self, width: int) -> float:
        """How far noise can put a median of `width` points above the smoothed curve."""
        # A median of w points has variance (π/2) σ²/w.
        return float(CLEAR * self.noise * np.sqrt(np.pi / 2 * (1 / width + 1 / self.width)))

    def rise(self) -> float:
        """How far the curve ends above its trough, or zero if noise explains that."""
        ends = [(self.smooth[-1], self.margin(self.width))]
        if self.width > 1:
            # A run stopped soon after its trough has risen only in its last few points. Tukey's
            # end rule believes the last of them as far as those before it lead there.
            before, latest = np.median(self.points[-4:-1]), np.median(self.points[-3:])
            end = np.median([latest, self.points[-1], 3 * latest - 2 * before])
            ends.append((end, self.margin(1)))
        lowest = self.smooth.min()
        return float(
            max((end - lowest for end, margin in ends if end - lowest > margin), default=0)
        )

    def fall_rate(self, least: float) -> float:
        """The closing rate of fall, per length of the run, if clearly above `least`; else zero.

        The latest points say most about what comes next, so a longer stretch is consulted only
        while noise leaves the question open.
        """
        n = len(self.points)
        for share in (0.2, 0.35, 0.5):
            tail = self.points[-max(3, round(share * n)) :]
            i, j = np.triu_indices(len(tail), 1)
            rate = -n * float(np.median((tail[j] - tail[i]) / (j - i)))  # Theil and Sen's slope
            doubt = CLEAR * n * self.noise / np.sqrt(len(tail) * (len(tail) ** 2 - 1) / 12)
            if rate > max(least, doubt):
                return rate
            if rate + doubt < least:
                break
        return 0.0


def measure(positions: Floats, losses: Floats) -> Trend:
    """The trend of finite losses, of which there is at least one."""
    points = _relative(losses)
    if len(points) > MOST_POINTS:
        points = np.array([np.median(block) for block in np.array_split(points, MOST_POINTS)])
        positions = np.array([block[-1] for block in np.array_split(positions, MOST_POINTS)])
    n = len(points)
    # In a very short curve every point is a large part of the run, and none is a spike.
    width = 1 if n < 7 else max(3, n // 8 | 1)
    return Trend(positions, points, running_median(points, width), _noise(points, width), width)


def spread(losses: Floats) -> float:
    """The range of a curve, without the first point, which can be anything."""
    return float(np.ptp(losses[1:] if len(losses) > 2 else losses)) or 1.0


def _relative(losses: Floats) -> Floats:
    if losses.min() < 0 or losses.max() == 0:
        return losses / spread(losses)
    # A logged zero is a small loss rounded down.
    return np.log(np.maximum(losses, losses[losses > 0].min()))


def running_median(points: Floats, width: int) -> Floats:
    """Windows shrink towards the start, where a curve is steep; the last full one ends it."""
    half = width // 2
    start = [np.median(points[: 2 * i + 1]) for i in range(half)]
    middle = np.median(sliding_window_view(points, width), axis=1)
    return np.concatenate([start, middle, np.full(half, middle[-1])])


def _noise(points: Floats, width: int) -> float:
    """The standard deviation of one point, from how the later ones stray from their median."""
    if len(points) < 4:
        return 0.0
    width = max(width, 3)
    strays = np.abs(points - running_median(points, width))[len(points) // 4 : -(width // 2)]
    # The largest are spikes, or the turn at the trough, and count as the next largest.
    cap = np.sort(strays)[-2 - len(strays) // 10]
    # For normal noise the mean stray is 0.56 σ at width 3, and tends to 0.8 σ.
    return float(np.minimum(strays, cap).mean() / (0.75 - 0.7 / width))
