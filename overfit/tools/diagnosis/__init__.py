"""Whether a model underfits or overfits, found by trying its levers."""
