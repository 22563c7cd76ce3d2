"""The rows of a fit, with their basis and factor."""

import numpy as np

from .basis import Basis, blocks
from .factor import Factor
from .factorize import factorise
from .inputs import Data, Floats, Mask


class Design:
    """Rows and a degree. They are factored when first needed, which ridge may never do.

    The fits of a `closed` design are only evaluated at points that its factor does not leave open.
    """

    def __init__(
        self,
        data: Data,
        degree: int,
        factored: tuple[Basis, Factor] | None = None,
        closed: bool = False,
    ) -> None:
        self.data, self.degree, self._factored, self.closed = data, degree, factored, closed
        self._higher: Design | None = None

    @property
    def basis(self) -> Basis:
        return self._factorise()[0]

    @property
    def factor(self) -> Factor:
        return self._factorise()[1]

    @property
    def redundant(self) -> Mask:
        """The terms whose columns vanish, as a dummy's square does. They are no part of the model.

        A slope still counts, and so do all terms if none of the top degree would be left.
        """
        vanishing, degrees = np.asarray(~self.factor.r.any(axis=0)), self.basis.powers.sum(axis=1)
        return np.asarray(vanishing & (degrees > 1) & ~vanishing[degrees == self.degree].all())

    def leading(self, degree: int) -> "Design":
        """The design of a lower degree, whose factor is part of this one's."""
        if degree == self.degree:
            return self
        lower = Design(self.data, degree, closed=self.closed)
        lower._higher = self
        return lower

    def leaves_open(self, x: Floats) -> Mask:
        """Whether the least-squares fits, if there are many, disagree at each point."""
        flags, factor = np.zeros(x.shape[1], dtype=bool), self.factor
        for rows in [] if factor.determined else blocks(len(flags), self.basis.size):
            columns = self.basis.columns(x[:, rows])
            sizes = np.abs(columns).max(axis=0)
            flags[rows] = np.abs(factor.null_space.T @ columns).max(axis=0) > 1e-6 * sizes
        return flags

    def _factorise(self) -> tuple[Basis, Factor]:
        if self._factored is None and self._higher is not None:
            basis = self._higher.basis.leading(self.degree)
            self._factored = basis, self._higher.factor.leading(basis.size)
        elif self._factored is None:
            self._factored = factorise(self.data, self.degree)
        return self._factored
