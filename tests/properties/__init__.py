"""Exact laws: they hold for every input."""
