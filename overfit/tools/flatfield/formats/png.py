"""PNG files. Pillow reads the metadata; it would cut 16-bit colour to 8, so imagecodecs decodes."""

import logging
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import imagecodecs
import numpy as np
from PIL.PngImagePlugin import PngImageFile

from .exif import exif_of, orientation_of
from .pages import MARK, Page, check_size

SIGNATURES = (b"\x89PNG\r\n\x1a\n",)
_HEADER_BYTES = 33  # the signature and the IHDR chunk
_CARRIED = {b"pHYs", b"gAMA", b"cHRM", b"sRGB", b"cICP", b"tEXt", b"zTXt", b"iTXt"}
_MARK = b"Software\0" + MARK.encode()
_INCH = 0.0254

# libpng remarks on colour profiles, which are only passed on.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())


def read(path: Path) -> list[Page]:
    with PngImageFile(path) as image:  # Image.open would apply Pillow's own, lower, size limit
        columns, rows = image.size
        check_size(rows, columns, rows * columns * len(image.getbands()) * image.n_frames)
        native = {"chunks": list(_carried_chunks(path)), "delay": image.info.get("duration")}
        orientation = orientation_of(image)
        decode = imagecodecs.apng_decode if image.n_frames > 1 else imagecodecs.png_decode
        frames = decode(path.read_bytes()).reshape(image.n_frames, rows, columns, -1)
        channels = frames.shape[3]
        return [
            Page(
                frame,
                colours="RGB" if channels > 2 else "grey",
                alpha=channels - 1 if channels in (2, 4) else None,
                orientation=orientation,
                dpi=image.info.get("dpi"),
                icc_profile=image.info.get("icc_profile"),
                exif=image.info.get("exif"),
                native={"png": native},
            )
            for frame in frames
        ]


def losses(pages: list[Page]) -> dict[str, object]:
    page = pages[0]
    channels = len(page.light_channels)
    return {
        f"{len(pages)} pages": len(pages) > 1 and "png" not in page.native,
        f"{page.pixels.dtype} pixels": page.pixels.dtype not in (np.uint8, np.uint16),
        f"{page.bits}-bit pixels": page.bits,
        "CMYK colours": page.colours == "CMYK",
        f"{channels} separate channels": channels != (3 if page.colours == "RGB" else 1),
    }


def write(path: Path, pages: list[Page]) -> None:
    page = pages[0]
    if len(pages) > 1:
        frames = np.stack([each.pixels for each in pages])
        encoded = imagecodecs.apng_encode(frames, delay=round(page.native["png"]["delay"] or 0))
    else:
        encoded = imagecodecs.png_encode(page.pixels.copy())  # it insists on plain strides
    with path.open("wb") as file:
        file.write(encoded[:_HEADER_BYTES])
        for name, content in _metadata_chunks(page):
            file.write(len(content).to_bytes(4) + name + content + _checksum(name, content))
        file.write(encoded[_HEADER_BYTES:])


def _carried_chunks(path: Path) -> Iterator[tuple[bytes, bytes]]:
    """The chunks that still hold for new pixels. Reading to the last shows the file to be whole."""
    with path.open("rb") as file:
        file.seek(len(SIGNATURES[0]))
        name = b""
        while name != b"IEND":
            length, name = int.from_bytes(file.read(4)), file.read(4)
            content = file.read(length)
            if file.read(4) != _checksum(name, content):
                raise ValueError("it is truncated or damaged")
            if name in _CARRIED and content != _MARK:
                yield name, content


def _checksum(name: bytes, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(name)).to_bytes(4)


def _metadata_chunks(page: Page) -> Iterator[tuple[bytes, bytes]]:
    if "png" in page.native:
        yield from page.native["png"]["chunks"]
    elif page.dpi:
        yield b"pHYs", struct.pack(">IIB", *(round(dots / _INCH) for dots in page.dpi), 1)
    yield b"tEXt", _MARK
    if page.icc_profile:
        yield b"iCCP", b"ICC profile\0\0" + zlib.compress(page.icc_profile)
    if exif := exif_of(page):
        yield b"eXIf", exif.removeprefix(b"Exif\0\0")
