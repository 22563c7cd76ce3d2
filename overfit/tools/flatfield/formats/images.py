"""Reading and writing TIFF, PNG and JPEG files as lists of pages."""

import mmap
from pathlib import Path

from . import jpeg, png, tiff
from .pages import MARK, Page

FORMATS = {".tif": tiff, ".tiff": tiff, ".png": png, ".jpg": jpeg, ".jpeg": jpeg}


def read_image(path: Path) -> list[Page]:
    """The pages of an image file, whose first bytes and not its name tell the format."""
    with path.open("rb") as file:
        start = file.read(8)
    for module in (tiff, png, jpeg):
        if start.startswith(module.SIGNATURES):
            try:
                pages: list[Page] = module.read(path)
            except Exception as error:  # on a damaged file, decoders raise errors of every type
                raise ValueError(f"{path} cannot be read: {error}") from error
            return pages
    raise ValueError(f"{path} is {'not a TIFF, PNG or JPEG image' if start else 'empty'}")


def check_format(path: Path, pages: list[Page]) -> None:
    """Refuse a name whose format would lose something that the pages have."""
    if path.suffix.lower() not in FORMATS:
        raise ValueError(f"{path}: an image's name must end in one of {', '.join(FORMATS)}")
    for loss, lost in FORMATS[path.suffix.lower()].losses(_as_held(path, pages)).items():
        if lost:
            raise ValueError(f"{path}: this format cannot hold {loss}; write a .tif file")


def write_image(path: Path, pages: list[Page]) -> None:
    """Write the pages in the format that the path's ending names."""
    check_format(path, pages)
    FORMATS[path.suffix.lower()].write(path, _as_held(path, pages))


def _as_held(path: Path, pages: list[Page]) -> list[Page]:
    """Only TIFF keeps a lookup table beside the levels."""
    return pages if FORMATS[path.suffix.lower()] is tiff else [page.coloured() for page in pages]


def is_foreign(path: Path) -> bool:
    """Whether a file is there that holds something, and lacks our mark."""
    if not path.exists() or not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(MARK.encode()) < 0


def images_in(folder: Path) -> list[Path]:
    """The image files directly in a folder, leaving out hidden ones."""
    found = sorted(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in FORMATS and path.is_file() and not path.name.startswith(".")
    )
    if not found:
        raise ValueError(f"{folder} holds no TIFF, PNG or JPEG file")
    return found
