"""Two experiments with a known truth."""
