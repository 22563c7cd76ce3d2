"""Running the laws on a learner's file, and reporting what they found."""
