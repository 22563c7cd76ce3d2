"""Running the laws under pytest, and explaining a failure."""
