"""The flat field's band.

An estimate of the illumination is of little use without a map of where it can be trusted.
This law is of `overfit.flatten` alone.
"""

import numpy as np

import overfit
from overfit_laws import evidence

from ..properties.scenes import scene

ORDER = 940
SIDE = 64
SCENES = ("correlated", "border", "poisson")


def test_the_band_covers_the_true_field(rng):
    """At a random pixel of a random scene, field ± 1.96 · field_std holds the truth 9 times in 10.

    The textbook band counts every pixel as independent and the polynomial as right. Correlated
    noise carries far less information than its pixels suggest, and no real field is a polynomial,
    so that band is much too narrow. This one measures the noise at the scale of the surface, and
    adds the bias of the terms that were shrunk or left out.
    """

    def covered():
        made = scene(rng.choice(SCENES), rng, SIDE)
        result = overfit.flatten(made.image)
        pixel = tuple(rng.integers(made.field.shape))
        return np.abs(result.field - made.field)[pixel] <= 1.96 * result.field_std[pixel]

    evidence.rate_at_least(covered, 0.9, 0.65, "the share of true values inside the 95% band")
