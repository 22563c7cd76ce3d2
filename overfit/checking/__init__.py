"""Running the laws on a learner's file, and reporting them as a checklist."""
