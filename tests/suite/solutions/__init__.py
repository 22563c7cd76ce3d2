"""Solutions to the learner's contract, right and wrong, for judging the laws themselves."""
