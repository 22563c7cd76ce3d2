"""A ridge penalty that grows with degree, set from the image itself.

A smooth field's coefficients fall off geometrically with degree, and those of noise stay level.
Where the two meet, the knee, terms stop paying. Shrinking each term by its share of noise keeps
a high degree from swinging under objects and in corners.

The coefficients zⱼ along the factor's orthonormal directions are modelled as independent, with

    var zⱼ = noise · (1 + Rⱼⱼ² / penaltyⱼ),    penaltyⱼ = Gram₀₀ · decay^(knee − orderⱼ),

and the likeliest decay and knee are taken from a grid. `noise` is thus measured at the scale of the
polynomials, not of pixels, which makes it right for correlated noise too.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core.factor import Factor
from .grid import Floats, Indices

DECAYS = np.geomspace(0.03, 0.8, 14)
WEAKEST, STRONGEST = 1e-9, 1e3  # penalties, over Gram₀₀: between them every matrix has a factor
VANISHING = 100  # a penalty that leaves a hundredth of its term
NORM = 1.5  # a term's order: between its total degree (1) and its spatial frequency (2)


@dataclass(frozen=True)
class Shrinkage:
    penalty: Floats  # to add to the Gram matrix of [basis | values]
    noise: float
    reach: int  # the highest degree of which any term is not shrunk away

    @classmethod
    def of(cls, gram: Floats, powers: Indices) -> Self:
        scale = gram[0, 0]
        directions = factor_of(gram + least_penalty(gram)).directions
        information = np.diag(directions) ** -2.0 / scale
        # The constant is never penalised, and a term that the background cannot see says nothing.
        seen = 1 + np.flatnonzero(information[1:] > 100 * WEAKEST)
        energy = (gram[-1, :-1] @ directions[:, seen]) ** 2 + WEAKEST**2 * scale
        orders = np.linalg.norm(powers, NORM, axis=1)
        # The knee lies within the basis: what is finer than its last terms acts as noise.
        decays, knees = DECAYS[:, None, None], np.arange(-1, orders.max(), 0.5)[:, None]
        penalties = (decays**knees * decays**-orders).reshape(-1, len(orders))
        inflation = 1 + information[seen] / penalties[:, seen]
        noise = np.mean(energy / inflation, axis=1)
        likeliest = np.argmin(np.log(noise) + np.log(inflation).mean(axis=1))
        penalty = scale * np.clip(penalties[likeliest], WEAKEST, STRONGEST)
        reach = powers[penalty < VANISHING * scale].sum(axis=1).max(initial=0)
        return cls(np.diag(np.r_[0, penalty[1:], 0]), float(noise[likeliest]), int(reach))


def least_penalty(gram: Floats) -> Floats:
    """Just enough to give a factor where the background leaves some terms undetermined."""
    return np.diag(np.r_[0, np.full(len(gram) - 2, WEAKEST * gram[0, 0]), 0])


def factor_of(gram: Floats) -> Factor:
    """The factor of a Gram matrix that carries a penalty, and so always has one."""
    factor = Factor.from_gram(gram, limit=np.inf)
    assert factor is not None
    return factor
