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

from overfit.polynomial.factor import Factor
from overfit.polynomial.inputs import Indices

from .grid import Floats

DECAYS = np.geomspace(0.03, 0.8, 24)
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
        orders, degrees = np.linalg.norm(powers, NORM, axis=1), powers.sum(axis=1)
        terms = np.bincount(degrees)
        # Means over each degree's terms do not depend on their order, which a transpose reverses.
        energy, log_information, order = (
            np.bincount(degrees, each) / terms
            for each in (
                (gram[-1, :-1] @ directions) ** 2 + WEAKEST**2 * scale,
                -np.log(directions.diagonal() ** 2 * scale),
                orders,
            )
        )
        # The constant is never penalised, and terms that the background cannot see say nothing.
        seen = np.r_[1, 2 + np.flatnonzero(log_information[2:] > np.log(100 * WEAKEST))]
        shares = terms[seen] / terms[seen].sum()
        # The knee lies within the basis: what is finer than its last terms acts as noise.
        decays, knees = (
            grid.ravel() for grid in np.meshgrid(DECAYS, np.arange(-1, orders.max(), 0.25))
        )
        gain = np.exp(log_information[seen]) * decays[:, None] ** (order[seen] - knees[:, None])
        noise = energy[seen] / (1 + gain) @ shares
        best = np.argmin(np.log(noise) + np.log1p(gain) @ shares)
        penalty = scale * np.clip(decays[best] ** (knees[best] - orders), WEAKEST, STRONGEST)
        reach = degrees[penalty < VANISHING * scale].max(initial=0)
        return cls(np.diag(np.r_[0, penalty[1:], 0]), float(noise[best]), int(reach))


def least_penalty(gram: Floats) -> Floats:
    """Just enough to give a factor where the background leaves some terms undetermined."""
    return np.diag(np.r_[0, np.full(len(gram) - 2, WEAKEST * gram[0, 0]), 0])


def factor_of(gram: Floats) -> Factor:
    """The factor of a Gram matrix that carries a penalty, and so always has one."""
    factor = Factor.from_gram(gram, limit=np.inf)
    assert factor is not None
    return factor
