"""The laws, shipped as `overfit_laws`, and the tests of everything around them."""
