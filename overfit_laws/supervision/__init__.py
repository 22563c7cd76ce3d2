"""A worker process for a learner's code, and the limits on it."""
