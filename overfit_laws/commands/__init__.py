"""`overfit check`, `overfit starter` and `overfit.check`, and the marks that they write."""
