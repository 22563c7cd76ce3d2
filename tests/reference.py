"""Finding the reference tables, which are not part of the project."""

import os
from pathlib import Path

import pytest


def reference(name):
    """The path of a reference file. Skips the calling test when the folder is not named."""
    folder = os.environ.get("OVERFIT_REFERENCE_DATA")
    if not folder:
        pytest.skip("set OVERFIT_REFERENCE_DATA to the folder of reference data")
    return Path(folder) / name
