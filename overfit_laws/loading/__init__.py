"""From a learner's script or notebook to a module."""
