"""What the laws stand on: problems, oracles, assertions."""
