"""Flat-field correction of unevenly lit images."""
