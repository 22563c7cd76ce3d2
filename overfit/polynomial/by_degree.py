"""The least-squares fits of many degrees, for the price of the highest."""

from collections.abc import Iterable, Iterator, Mapping

from numpy.typing import ArrayLike

from .design import Design
from .family import LeastSquares
from .inputs import Floats, each, prepare, whole_number
from .model import Model
from .search import Choice


class FitsByDegree(Mapping[int, Model]):
    """Each degree's `Model`, and two of their figures for all degrees at once."""

    def __init__(self, design: Design, degrees: list[int]) -> None:
        self._design, self._degrees, self._all = design, degrees, LeastSquares(design, degrees)

    def __getitem__(self, degree: int) -> Model:
        if degree not in self._degrees:
            raise KeyError(degree)
        return Model(self._design.leading(degree), Choice(degree, 0.0))

    def __iter__(self) -> Iterator[int]:
        return iter(self._degrees)

    def __len__(self) -> int:
        return len(self._degrees)

    @property
    def train_mse(self) -> Floats:
        """(degrees,)."""
        return self._design.data.mean_square(self._all.rss)

    def predict(self, x: ArrayLike) -> Floats:
        """(degrees, m)."""
        data = self._design.data
        return data.at(x, lambda points: self._all.predict(points) * data.unit + data.offset)


def fit_degrees(
    x: ArrayLike, y: ArrayLike, degrees: Iterable[int], *, weights: ArrayLike | None = None
) -> FitsByDegree:
    """The unpenalised fit of each degree, all from one factorisation."""
    data, listed = prepare(x, y, weights), each(degrees, "degree", whole_number)
    return FitsByDegree(Design(data, max(listed)), list(dict.fromkeys(listed)))
