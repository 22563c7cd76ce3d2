"""Tools built on the library, one to a folder. None imports another."""
