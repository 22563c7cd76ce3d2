"""The only ways in which a law asserts, so that every failure reads alike.

`what` is a short noun phrase.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from overfit_laws.failure import Failure, LawFailed


def close(observed: ArrayLike, expected: ArrayLike, tolerance: ArrayLike, what: str) -> None:
    """Every entry is within the absolute `tolerance` of its expected value."""
    if np.ndim(expected) and np.shape(observed) != np.shape(expected):
        shapes = f"shape {np.shape(expected)}", f"shape {np.shape(observed)}"
        raise LawFailed(Failure(what, *shapes))
    with np.errstate(all="ignore"):
        excess = np.abs(np.subtract(observed, expected, dtype=float)) - tolerance
    _judge(excess, observed, expected, what, "{}", tolerance)


def at_most(observed: ArrayLike, bound: ArrayLike, what: str) -> None:
    """No entry is above its bound."""
    _judge(np.subtract(observed, bound, dtype=float), observed, bound, what, "at most {}")


def at_least(observed: ArrayLike, bound: ArrayLike, what: str) -> None:
    """No entry is below its bound."""
    _judge(np.subtract(bound, observed, dtype=float), observed, bound, what, "at least {}")


def that(
    condition: object, what: str, *, expected: object = "true", observed: object = "false"
) -> None:
    """The condition holds. `expected` and `observed` say in words what was compared."""
    if not condition:
        raise LawFailed(Failure(what, str(expected), str(observed)))


def _judge(
    excess: Any,
    observed: ArrayLike,
    expected: ArrayLike,
    what: str,
    wording: str,
    tolerance: ArrayLike | None = None,
) -> None:
    """Report the entry with the largest excess, if any is positive or NaN."""
    if np.all(excess <= 0):
        return
    worst = np.unravel_index(np.argmax(excess), excess.shape)
    got, wanted = (float(np.broadcast_to(v, excess.shape)[worst]) for v in (observed, expected))
    digits = next((d for d in range(6, 17) if f"{got:.{d - 1}g}" != f"{wanted:.{d - 1}g}"), 17)
    wanted_text, got_text = wording.format(f"{wanted:.{digits}g}"), f"{got:.{digits}g}"
    if tolerance is not None and np.any(tolerance):
        wanted_text += f" (within {np.broadcast_to(tolerance, excess.shape)[worst]:.2g})"
    if excess.size > 1:
        got_text += f" (at index {', '.join(map(str, worst))}, the worst of {excess.size})"
    raise LawFailed(Failure(what, wanted_text, got_text))
