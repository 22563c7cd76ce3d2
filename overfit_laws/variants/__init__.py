"""The mistakes of the catalogue, a file for each group of functions."""
