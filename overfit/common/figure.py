"""What the plots have in common. None touches pyplot, so none needs a screen."""

import io
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from .output import replacing

TRAINING = "#0072B2"
VALIDATION = "#D55E00"
CHOSEN = "#009E73"
NEUTRAL = "#666666"


class Picture(Figure):
    """A figure that a notebook shows without pyplot having been imported."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def panels(rows: int, columns: int) -> tuple[Figure, list[Any]]:
    """A figure and its axes, row by row."""
    figure = Picture(figsize=(5.0 * columns, 3.9 * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def plain(text: object) -> str:
    """A user's text as a label: dollar signs would otherwise start mathematics."""
    return str(text).replace("$", r"\$")


def save(figure: Figure, path: Path) -> None:
    """Write the figure in the format that the path's ending names, or as PNG without one."""
    with replacing(path) as draft:
        figure.savefig(draft, dpi=130, format=path.suffix[1:].lower() or "png")
