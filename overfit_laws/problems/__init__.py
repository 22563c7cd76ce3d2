"""What our laws are tried on, and the arithmetic that they measure with."""
