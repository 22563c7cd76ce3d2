"""A file's bytes, and bytes as text."""

import codecs
import gzip
import io
import sys
import zlib
from pathlib import Path

MAX_UNPACKED = 2**31  # bytes


def read_bytes(path: Path) -> bytes:
    """The contents of a file, or of standard input for "-", unpacked if they are in gzip."""
    data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED + 1)
    except (EOFError, OSError, zlib.error) as error:
        raise ValueError(f"{path} is a damaged gzip file ({error})") from None
    if len(data) > MAX_UNPACKED:
        raise ValueError(f"{path} unpacks to more than {MAX_UNPACKED / 2**30:g} GiB")
    return data


def decode(data: bytes, source: Path) -> str:
    """Text in UTF-8, UTF-16 or Windows-1252, with every line ending in "\\n"."""
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ["utf-16"] if marked else ["utf-8-sig", "cp1252"]:
        try:
            return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise ValueError(f"{source} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")


def read_text(path: Path) -> str:
    """The text of a file."""
    return decode(path.read_bytes(), path)
