"""Epochs and steps as they are printed."""


def shown(epoch: float) -> str:
    """An epoch or step for reading: whole, or to a few decimals."""
    return f"{epoch:.3g}" if abs(epoch) < 1 else f"{round(epoch, 3):.15g}"
