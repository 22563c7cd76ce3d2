"""TIFF files, through tifffile.

Pages are copied one by one with their descriptions, so that an ImageJ or OME stack keeps its axes
and its pixel size. A palette that is a smooth ramp, or is ImageJ's, only shows measured levels, and
stays beside them. Any other holds the image's own colours.
"""

import logging
import math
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

from .pages import MARK, Page, check_size

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_COLOURS = {
    PHOTOMETRIC.MINISBLACK: "grey",
    PHOTOMETRIC.MINISWHITE: "grey",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.PALETTE: "grey",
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
_PROCESSING_SOFTWARE, _DESCRIPTION, _ORIENTATION, _TABLE, _NO_DATA = 11, 270, 274, 320, 42113
# Beside all text: position, page number, lookup table, XMP, ImageJ's and GeoTIFF's tags.
# An unknown binary tag may point into the old file.
_CARRIED = {286, 287, 297, 320, 700, 50838, 50839, 33550, 33922, 34264, 34735, 34736}
_DEPTH = re.compile(rb'(?:(?<=SignificantBits=")|(?<="BitDepth":)|(?<="BitDepth": ))\d+')
_SMOOTH = 0.01  # of a table's range: how far its colours usually lie off their neighbours' line
_CLASSIC_BYTES = 2**31  # half of what 32-bit offsets reach, since LZW can make noise larger


def read(path: Path) -> list[Page]:
    with _logged() as errors, tifffile.TiffFile(path) as file:
        stored = [page.aspage() for page in file.pages]
        if not stored:
            raise ValueError("it is truncated before its first page")
        # tifffile logs a broken chain of pages or tags, and carries on. What it logs later concerns
        # the description, which may be stale in a sound file.
        damage = errors[:1]
        # Some writers describe only the first page of a stack, and put the others right after it.
        packed = len(stored) == 1 and not file.is_ome and file.series[0].is_truncated
        samples = file.series[0].size if packed else sum(page.size for page in stored)
        for page in stored:
            check_size(page.imagelength, page.imagewidth, samples)
            _check_page(page, file.filehandle.size)
        if damage:
            raise ValueError(f"it is truncated or damaged ({damage[0]})")
        if any(page.subifds for page in stored):
            warnings.warn(f"{path}: its reduced-resolution copies are left out", stacklevel=2)
        if packed:
            planes = file.series[0].asarray().reshape(-1, *stored[0].shape)
            pages = _unpacked([_page(stored[0], plane) for plane in planes])
        else:
            pages = [_page(page, page.asarray()) for page in stored]
        channels = dict(_channels(file)) if len(pages) > 1 else {}
    noted = (re.search(r"; channel (\d+)", page.note) for page in pages)  # as in a saved field
    channels |= {index: int(found[1]) for index, found in enumerate(noted) if found}
    return [replace(page, channel=channels.get(index, 0)) for index, page in enumerate(pages)]


def _channels(file: tifffile.TiffFile) -> Iterator[tuple[Any, int]]:
    """The index and the channel of each page of a series that has a page for each channel."""
    for series in file.series:
        if (axis := series.axes.find("C")) >= 0:
            run = math.prod(series.shape[axis + 1 :]) // series.keyframe.size
            for n in range(series.size // series.keyframe.size if run else 0):
                page = None if series.is_truncated else series[n]
                if series.is_truncated or (page is not None and page.parent is file):
                    yield n if page is None else page.index, n // run % series.shape[axis]


def losses(pages: list[Page]) -> dict[str, object]:
    return {}


def write(path: Path, pages: list[Page]) -> None:
    large = sum(page.pixels.nbytes for page in pages) > _CLASSIC_BYTES
    byteorder = pages[0].native.get("tiff", {}).get("byteorder")  # that of the carried tags
    whole = [page.pixels for page in pages if page.pixels.dtype.kind == "u"]
    depth = max((int(pixels.max()).bit_length() for pixels in whole), default=0)
    # Left to itself, tifffile puts a description of its own in a file named .ome.tif.
    with tifffile.TiffWriter(path, bigtiff=large, byteorder=byteorder, ome=False) as file:
        for page in pages:
            options = _options(page, depth)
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
def _logged() -> Iterator[list[str]]:
    """The errors that tifffile logs, with all of its remarks kept off the terminal."""
    errors: list[str] = []

    def withhold(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            errors.append(record.getMessage())
        return False

    tifffile.logger().addFilter(withhold)
    try:
        yield errors
    finally:
        tifffile.logger().removeFilter(withhold)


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
    table = _table(stored) if stored.photometric == PHOTOMETRIC.PALETTE else None
    coloured = table is not None and not stored.parent.is_imagej and not _is_ramp(table, pixels)
    no_data = stored.tags.valueof(_NO_DATA)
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
        table=table,
        no_data=float(no_data.replace(",", ".")) if no_data else None,
        note=str(stored.tags.valueof(_PROCESSING_SOFTWARE, "")).partition(MARK)[2],
        native={"tiff": _native(stored, None if coloured else bits, coloured)},
    )
    page = page.coloured() if coloured else page
    return replace(page, pixels=_inverted(page)) if stored.photometric in _INK else page


def _table(stored: tifffile.TiffPage) -> NDArray[Any]:
    """8-bit colours where the palette's 16 bits hold no more."""
    palette = np.asarray(stored.colormap).T
    high, low = np.divmod(palette, 256)
    if not high.any() or np.all((low == 0) | (low == high)):
        palette = (high if high.any() else low).astype(np.uint8)
    return palette


def _is_ramp(table: NDArray[Any], pixels: NDArray[Any]) -> bool:
    """Whether the colours run on smoothly, up to the last that is in use or is not black."""
    last = max(int(pixels[..., 0].max()), *np.flatnonzero(table.any(axis=1))[-1:], 2)
    bends = np.abs(np.diff(table[: last + 1] / np.iinfo(table.dtype).max, 2, axis=0))
    return len(bends) > 0 and bool(np.median(bends.max(axis=1)) < _SMOOTH)


def _inverted(page: Page) -> NDArray[Any]:
    """Ink as light, or light as ink."""
    if page.pixels.dtype == bool:
        return ~page.pixels
    if page.pixels.dtype.kind != "u":
        raise ValueError(f"its {page.pixels.dtype} values measure ink, and have no white level")
    pixels = page.pixels.copy()
    pixels[..., page.light_channels] = page.limits[1] - pixels[..., page.light_channels]
    return pixels


def _native(stored: tifffile.TiffPage, bits: int | None, coloured: bool) -> dict[str, Any]:
    """The arguments with which tifffile writes a page like this one."""
    kept = stored.compression in _KEPT_COMPRESSION
    compression = COMPRESSION.NONE if bits else stored.compression if kept else "zlib"
    imagej = stored.parent.is_imagej
    # A description counts the channels, of which a page that is coloured gains two.
    stale = {_PROCESSING_SOFTWARE, *([_DESCRIPTION, _TABLE] if coloured else [])}
    resolution = stored.tags.valueof("XResolution"), stored.tags.valueof("YResolution")
    known = all(ratio and ratio[1] for ratio in resolution)
    return {
        "byteorder": stored.parent.byteorder,
        "photometric": PHOTOMETRIC.RGB if coloured else _photometric(stored),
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


def _options(page: Page, depth: int) -> dict[str, Any]:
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
    tags: list[Any] = [(_PROCESSING_SOFTWARE, DATATYPE.ASCII, 0, MARK + page.note, False)]
    for code, kind, count, value, once in options["extratags"]:
        if kind == DATATYPE.ASCII:  # a gain can take values past the depth that the text declares
            value = _DEPTH.sub(lambda bits: b"%d" % max(int(bits[0]), depth), value)
        tags.append((code, kind, count, value, once))
    if page.orientation != 1:
        tags.append((_ORIENTATION, DATATYPE.SHORT, 1, page.orientation, False))
    return options | {"extratags": tags}
