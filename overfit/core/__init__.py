"""The basis, one least-squares factorisation, and the fitted model."""
