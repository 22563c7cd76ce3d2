"""The implementation that the laws specify: polynomial least squares, ridge, and their curves."""
