"""TIFF files, through tifffile.

Pages are copied one by one with their descriptions, so that an ImageJ or OME stack keeps its axes
and its pixel size without either being parsed.
"""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import COMPRESSION, DATATYPE, EXTRASAMPLE, PHOTOMETRIC, RESUNIT

from .pages import Page, check_size

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_COLOURS = {
    PHOTOMETRIC.MINISBLACK: "grey",
    PHOTOMETRIC.MINISWHITE: "grey",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.PALETTE: "RGB",
    PHOTOMETRIC.SEPARATED: "CMYK",
}
_PHOTOMETRIC = {
    "grey": PHOTOMETRIC.MINISBLACK,
    "RGB": PHOTOMETRIC.RGB,
    "CMYK": PHOTOMETRIC.SEPARATED,
}
_INK = (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.SEPARATED)  # a higher value is less light
_ALPHA = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
_KEPT_COMPRESSION = (COMPRESSION.NONE, COMPRESSION.LZW, COMPRESSION.PACKBITS, COMPRESSION.ZSTD)
_UNITS_PER_INCH = {RESUNIT.INCH: 1.0, RESUNIT.CENTIMETER: 2.54}
_DESCRIPTION, _ORIENTATION = 270, 274
# Beside all text: position, page number, XMP, ImageJ's and GeoTIFF's tags. An unknown binary
# tag may point into the old file.
_CARRIED = {286, 287, 297, 700, 50838, 50839, 33550, 33922, 34264, 34735, 34736}
_CLASSIC_BYTES = 2**31  # half of what 32-bit offsets reach, since LZW can make noise larger


def read(path: Path) -> list[Page]:
    with _damage_raised(), tifffile.TiffFile(path) as file:
        stored = [page.aspage() for page in file.pages]
        if not stored:
            raise ValueError("it is truncated before its first page")
        # Some writers describe only the first page of a stack, and put the others right after it.
        packed = len(stored) == 1 and not file.is_ome and file.series[0].is_truncated
        samples = file.series[0].size if packed else sum(page.size for page in stored)
        for page in stored:
            check_size(page.imagelength, page.imagewidth, samples)
            _check_page(page, file.filehandle.size)
        if any(page.subifds for page in stored):
            warnings.warn(f"{path}: its reduced-resolution copies are left out", stacklevel=2)
        if not packed:
            return [_page(page, page.asarray()) for page in stored]
        planes = file.series[0].asarray().reshape(-1, *stored[0].shape)
        return _unpacked([_page(stored[0], plane) for plane in planes])


def cannot_hold(pages: list[Page]) -> None:
    """TIFF holds every page."""


def write(path: Path, pages: list[Page]) -> None:
    large = sum(page.pixels.nbytes for page in pages) > _CLASSIC_BYTES
    byteorder = pages[0].native.get("tiff", {}).get("byteorder")  # that of the carried tags
    # Left to itself, tifffile puts a description of its own in a file named .ome.tif.
    with tifffile.TiffWriter(path, bigtiff=large, byteorder=byteorder, ome=False) as file:
        for page in pages:
            options = _options(page)
            pixels = _inverted(page) if options["photometric"] in _INK else page.pixels
            if pixels.shape[2] == 1:
                pixels, options["planarconfig"] = pixels[..., 0], None
            elif options["planarconfig"] == tifffile.PLANARCONFIG.SEPARATE:
                pixels = np.moveaxis(pixels, 2, 0)
            file.write(pixels, metadata=None, software=False, **options)


def _unpacked(pages: list[Page]) -> list[Page]:
    """Pages that shared one description: the first keeps it, less its word that they do."""
    native = pages[0].native["tiff"]
    tags = [
        (code, kind, count, value.replace(b', "truncated": true', b""), once)
        for code, kind, count, value, once in native["extratags"]
    ]
    return [
        replace(page, native={"tiff": {**native, "extratags": [] if index else tags}})
        for index, page in enumerate(pages)
    ]


@contextmanager
def _damage_raised() -> Iterator[None]:
    """tifffile logs a broken chain of pages or tags, and carries on with what it has."""
    records: list[logging.LogRecord] = []

    def withhold(record: logging.LogRecord) -> bool:
        records.append(record)
        return False

    tifffile.logger().addFilter(withhold)
    try:
        yield
    finally:
        tifffile.logger().removeFilter(withhold)
    for record in records:
        # Complaints about a series concern the description, which may be stale in a sound file.
        if record.levelno >= logging.ERROR and " series " not in record.getMessage():
            raise ValueError(f"it is truncated or damaged ({record.getMessage()})")


def _check_page(page: tifffile.TiffPage, file_bytes: int) -> None:
    ends = map(sum, zip(page.dataoffsets, page.databytecounts, strict=False))
    if max(ends, default=0) > file_bytes:
        raise ValueError("it is truncated")
    if _photometric(page) not in _COLOURS:
        raise ValueError(f"its colours are {PHOTOMETRIC(page.photometric).name}; save it as RGB")
    if page.imagedepth > 1:
        raise ValueError("it holds a volume in one page; save it with a page for each slice")


def _photometric(page: tifffile.TiffPage) -> Any:
    """What the decoded samples are: the JPEG decoder turns YCbCr into RGB."""
    converted = page.photometric == PHOTOMETRIC.YCBCR and page.compression == COMPRESSION.JPEG
    return PHOTOMETRIC.RGB if converted else page.photometric


def _page(stored: tifffile.TiffPage, samples: NDArray[Any]) -> Page:
    pixels = np.moveaxis(samples, 0, 2) if stored.axes == "SYX" else np.atleast_3d(samples)
    narrow = pixels.dtype.kind == "u" and stored.bitspersample in range(8 * pixels.itemsize)
    bits = stored.bitspersample if narrow else None
    if stored.photometric == PHOTOMETRIC.PALETTE:
        pixels, bits = _palette_colours(stored, pixels), None
    extras = enumerate(stored.extrasamples, start=pixels.shape[2] - len(stored.extrasamples))
    per_inch = _UNITS_PER_INCH.get(RESUNIT(stored.resolutionunit))
    across, down = stored.resolution
    page = Page(
        pixels,
        colours=_COLOURS[_photometric(stored)],
        alpha=next((channel for channel, kind in extras if kind in _ALPHA), None),
        bits=bits,
        orientation=int(stored.tags.valueof(_ORIENTATION, 1)),
        dpi=(across * per_inch, down * per_inch) if per_inch and 282 in stored.tags else None,
        icc_profile=stored.iccprofile,
        native={"tiff": _native(stored, bits)},
    )
    return replace(page, pixels=_inverted(page)) if stored.photometric in _INK else page


def _palette_colours(stored: tifffile.TiffPage, pixels: NDArray[Any]) -> NDArray[Any]:
    """8-bit colours where the palette's 16 bits hold no more, followed by any further samples."""
    palette = np.asarray(stored.colormap).T
    high, low = np.divmod(palette, 256)
    if not high.any() or np.all((low == 0) | (low == high)):
        palette = (high if high.any() else low).astype(np.uint8)
    colours = palette[pixels[..., 0].astype(np.uint16)]
    stretch = np.iinfo(palette.dtype).max // (2**stored.bitspersample - 1)
    return np.dstack([colours, pixels[..., 1:].astype(palette.dtype) * stretch])


def _inverted(page: Page) -> NDArray[Any]:
    """Ink as light, or light as ink."""
    if page.pixels.dtype == bool:
        return ~page.pixels
    if page.pixels.dtype.kind != "u":
        raise ValueError(f"its {page.pixels.dtype} values measure ink, and have no white level")
    pixels = page.pixels.copy()
    pixels[..., page.light_channels] = page.limits[1] - pixels[..., page.light_channels]
    return pixels


def _native(stored: tifffile.TiffPage, bits: int | None) -> dict[str, Any]:
    """The arguments with which tifffile writes a page like this one."""
    palette = stored.photometric == PHOTOMETRIC.PALETTE
    kept = stored.compression in _KEPT_COMPRESSION
    compression = COMPRESSION.NONE if bits else stored.compression if kept else "zlib"
    imagej = stored.parent.is_imagej
    # Other descriptions than ImageJ's count the channels, of which a palette's page gains two.
    stale = {_DESCRIPTION} if palette and not imagej else set()
    resolution = stored.tags.valueof("XResolution"), stored.tags.valueof("YResolution")
    known = all(ratio and ratio[1] for ratio in resolution)
    return {
        "byteorder": stored.parent.byteorder,
        "photometric": PHOTOMETRIC.RGB if palette else _photometric(stored),
        "planarconfig": stored.planarconfig,
        "extrasamples": stored.extrasamples or None,
        "compression": compression,
        "resolution": resolution if known else None,
        "resolutionunit": stored.resolutionunit if known else None,
        "subfiletype": stored.subfiletype,
        # ImageJ reads an uncompressed stack as one run of pixels.
        "contiguous": imagej and compression == COMPRESSION.NONE and not bits,
        "extratags": [
            _self_contained(tag) if tag.code == _DESCRIPTION and stored.is_ome else tag.astuple()
            for tag in stored.tags
            if (tag.dtype == DATATYPE.ASCII or tag.code in _CARRIED)
            and tag.code not in stale
            and tag is stored.tags.get(tag.code)
        ],
    }


def _self_contained(description: tifffile.TiffTag) -> tuple[Any, ...]:
    """OME-XML without the name of its own file, where a reader would find the old pixels.

    The files of a set name one another, and stay a set when a folder is corrected.
    """
    code, kind, _, xml, once = description.astuple()
    links = re.compile(rb"<(?:\w+:)?UUID\b[^>]*>([^<]*)</(?:\w+:)?UUID>")
    if len(set(links.findall(xml))) == 1:
        xml = links.sub(b"", xml)
    return code, kind, len(xml), xml, once


def _options(page: Page) -> dict[str, Any]:
    options = {
        "photometric": _PHOTOMETRIC[page.colours],
        "planarconfig": tifffile.PLANARCONFIG.CONTIG,
        "extrasamples": None if page.alpha is None else [EXTRASAMPLE.UNASSALPHA],
        "bitspersample": page.bits,
        "resolution": page.dpi,
        "iccprofile": page.icc_profile,
        "extratags": [],
        **page.native.get("tiff", {}),
    }
    options.pop("byteorder", None)
    if page.orientation != 1:
        turn = _ORIENTATION, DATATYPE.SHORT, 1, page.orientation, False
        options["extratags"] = [*options["extratags"], turn]
    return options
