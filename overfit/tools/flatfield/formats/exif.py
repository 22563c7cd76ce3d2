"""The EXIF block, where PNG and JPEG files keep their orientation."""

import struct

from PIL import ExifTags, Image

from .pages import Page

# What Pillow raises on a malformed block. Viewers ignore one, and show the image.
_MALFORMED = (SyntaxError, TypeError, ValueError, struct.error)


def orientation_of(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except _MALFORMED:
        return 1


def exif_of(page: Page) -> bytes:
    """The page's own block if that has its orientation right, or else one that has."""
    exif = Image.Exif()
    try:
        exif.load(page.exif or b"")
    except _MALFORMED:
        return b""
    if exif.get(ExifTags.Base.Orientation, 1) == page.orientation:
        return page.exif or b""
    exif[ExifTags.Base.Orientation] = page.orientation
    return exif.tobytes()
