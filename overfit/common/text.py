"""Bytes to text."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

# In order of trust: UTF-16 needs its byte-order mark, and Windows-1252 accepts nearly any bytes.
# With every code page as a candidate, a short file's one "é" is often taken for another letter.
ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with every line ending in "\\n"."""
    matches = from_bytes(
        Path(path).read_bytes(),
        cp_isolation=ENCODINGS,
        threshold=math.inf,  # a table of symbols and digits is not "messy" text
        preemptive_behaviour=False,
    )
    if not matches:
        raise ValueError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    text = str(min(matches, key=lambda match: ENCODINGS.index(match.encoding)))
    return text.replace("\r\n", "\n").replace("\r", "\n")
