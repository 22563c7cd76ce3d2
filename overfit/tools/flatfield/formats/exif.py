"""The EXIF block, where PNG and JPEG files keep their orientation."""

from PIL import ExifTags, Image

from .pages import Page


def orientation_of(image: Image.Image) -> int:
    return int(image.getexif().get(ExifTags.Base.Orientation, 1))


def exif_of(page: Page) -> bytes:
    """The page's own block if that has its orientation right, or else one that has."""
    exif = Image.Exif()
    exif.load(page.exif or b"")
    if exif.get(ExifTags.Base.Orientation, 1) == page.orientation:
        return page.exif or b""
    exif[ExifTags.Base.Orientation] = page.orientation
    return exif.tobytes()
