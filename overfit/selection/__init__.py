"""Choosing a degree or a penalty: curves, closed-form theory and `fit`."""
