"""`overfit fit`: a polynomial for a table."""
