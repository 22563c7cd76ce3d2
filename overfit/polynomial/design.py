"""The rows of a fit, with their basis and factor."""

from functools import cached_property

import numpy as np

from .basis import Basis, blocks, size
from .factor import Factor
from .factorize import factorise
from .inputs import Data, Floats, Mask

MAX_COEFFICIENTS = 5000


class Design:
    """Rows and a degree. They are factored when first needed, which ridge may never do."""

    def __init__(self, data: Data, degree: int, higher: "Design | None" = None) -> None:
        self.data, self.degree, self._higher = data, degree, higher
        # Whether its fits are only evaluated at points that the factor does not leave open.
        self.closed: bool = higher is not None and higher.closed
        self.size = size(len(data.x), min(degree, MAX_COEFFICIENTS))
        if self.size > MAX_COEFFICIENTS:
            raise ValueError(
                f"degree {degree} in {len(data.x)} input(s) has too many coefficients: the limit "
                f"is {MAX_COEFFICIENTS}. Lower the degree, or use fewer inputs"
            )

    @cached_property
    def factored(self) -> tuple[Basis, Factor]:
        if self._higher is None:
            return factorise(self.data, self.degree)
        return self._higher.basis.leading(self.degree), self._higher.factor.leading(self.size)

    @property
    def basis(self) -> Basis:
        return self.factored[0]

    @property
    def factor(self) -> Factor:
        return self.factored[1]

    @property
    def redundant(self) -> Mask:
        """The terms whose columns vanish, as a dummy's square does. They are no part of the model.

        A slope still counts, and so do all terms if none of the top degree would be left.
        """
        vanishing, degrees = np.asarray(~self.factor.r.any(axis=0)), self.basis.powers.sum(axis=1)
        return np.asarray(vanishing & (degrees > 1) & ~vanishing[degrees == self.degree].all())

    def leading(self, degree: int) -> "Design":
        """The design of a lower degree, whose factor is part of this one's."""
        return self if degree == self.degree else Design(self.data, degree, self)

    def leaves_open(self, x: Floats) -> Mask:
        """Whether the least-squares fits, if there are many, disagree at each point."""
        flags, factor = np.zeros(x.shape[1], dtype=bool), self.factor
        for rows in [] if factor.determined else blocks(len(flags), self.size):
            columns = self.basis.columns(x[:, rows])
            sizes = np.abs(columns).max(axis=0)
            flags[rows] = np.abs(factor.null_space.T @ columns).max(axis=0) > 1e-6 * sizes
        return flags
