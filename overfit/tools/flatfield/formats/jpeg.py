"""JPEG files, through Pillow."""

from pathlib import Path

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from .exif import exif_of, orientation_of
from .pages import MARK, Page, check_size

SIGNATURES = (b"\xff\xd8\xff",)
_MODES = {"grey": "L", "RGB": "RGB", "CMYK": "CMYK"}
_MAX_SIDE, _MAX_DPI = 65500, 65535


def read(path: Path) -> list[Page]:
    with JpegImageFile(path) as image:  # Image.open would apply Pillow's own, lower, size limit
        check_size(image.height, image.width, image.height * image.width * len(image.mode))
        pixels = np.atleast_3d(np.array(image))
        page = Page(
            ~pixels if image.mode == "CMYK" else pixels,
            colours="grey" if image.mode == "L" else image.mode,
            orientation=orientation_of(image),
            dpi=image.info.get("dpi"),
            icc_profile=image.info.get("icc_profile"),
            exif=image.info.get("exif"),
            native={"jpeg": {key: image.info.get(key) for key in ("comment", "xmp")}},
        )
    return [page]


def losses(pages: list[Page]) -> dict[str, object]:
    page = pages[0]
    rows, columns, channels = page.pixels.shape
    return {
        f"{len(pages)} pages": len(pages) > 1,
        f"{page.pixels.dtype} pixels": page.pixels.dtype != np.uint8 or page.bits,
        "an alpha channel": page.alpha is not None,
        f"{channels} separate channels": channels != len(_MODES[page.colours]),
        f"a side of over {_MAX_SIDE} pixels": max(rows, columns) > _MAX_SIDE,
        "so small a pixel size": page.dpi and max(page.dpi) > _MAX_DPI,
    }


def write(path: Path, pages: list[Page]) -> None:
    (page,) = pages
    pixels = ~page.pixels if page.colours == "CMYK" else page.pixels
    native = page.native.get("jpeg", {})
    comment = (native.get("comment") or b"").removesuffix(MARK.encode()).rstrip()
    Image.frombytes(_MODES[page.colours], pixels.shape[1::-1], pixels.tobytes()).save(
        path,
        "JPEG",
        quality=95,
        subsampling="4:4:4",
        dpi=page.dpi or (0, 0),
        icc_profile=page.icc_profile,
        exif=exif_of(page),
        comment=(comment + b"\n" + MARK.encode()).lstrip(),
        xmp=native.get("xmp"),
    )
