import io
import struct
import zlib

import numpy as np
import pytest

pytest.importorskip("imagecodecs")

import imagecodecs
import tifffile
from PIL import Image, ImageOps

from overfit.tools.flatfield.formats.images import is_foreign, read_image, write_image


def noise(shape, dtype="uint8", top=256):
    return np.random.default_rng(0).integers(0, top, shape).astype(dtype)


def opened(path):
    """From memory: Pillow scrambles a turned TIFF that it can map from a file."""
    return Image.open(io.BytesIO(path.read_bytes()))


def copied(source, suffix=None):
    target = source.with_name("copy" + (suffix or source.suffix))
    write_image(target, read_image(source))
    return target


TIFFS = {
    "16-bit": (noise((9, 12), "uint16", 65536), {}),
    "signed, big-endian": (noise((9, 12), "int16") - 99, {"byteorder": ">"}),
    "float, tiled": (noise((40, 40), "float32"), {"tile": (16, 16), "compression": "zlib"}),
    "alpha": (noise((9, 12, 4)), {"extrasamples": ["assocalpha"], "compression": "lzw"}),
    "planar": (noise((3, 9, 12)), {"photometric": "rgb", "planarconfig": "separate"}),
    "five channels": (noise((9, 12, 5)), {"photometric": "minisblack", "planarconfig": "contig"}),
    "white is zero": (noise((9, 12)), {"photometric": "miniswhite"}),
    "CMYK": (noise((9, 12, 4)), {"photometric": "separated"}),
    "stack": (noise((2, 5, 9, 12)), {"resolution": (30, 40), "resolutionunit": "centimeter"}),
    "12-bit": (noise((9, 12), "uint16", 4096), {"bitspersample": 12}),
    "ImageJ": (
        noise((3, 2, 9, 12), "uint16"),
        {
            "imagej": True,
            "resolution": (1 / 0.65, 1 / 0.65),
            "metadata": {"axes": "ZCYX", "unit": "um", "spacing": 2.0, "Labels": list("abcdef")},
        },
    ),
    "OME": (
        noise((2, 5, 9, 12), "uint16"),
        {
            "ome": True,
            "metadata": {"axes": "TZYX", "PhysicalSizeX": 0.3, "PhysicalSizeXUnit": "µm"},
        },
    ),
}


def test_an_ome_file_keeps_its_description_under_an_ome_name(tmp_path):
    pixels, options = TIFFS["OME"]
    tifffile.imwrite(source := tmp_path / "a.ome.tif", pixels, **options)
    write_image(target := tmp_path / "b.ome.tif", read_image(source))
    assert tifffile.tiffcomment(target) == tifffile.tiffcomment(source)


@pytest.mark.parametrize("other", ["urn:uuid:1", "urn:uuid:2"])
def test_an_ome_file_stops_naming_its_source_unless_it_is_one_of_a_set(other, tmp_path):
    planes = "".join(
        f'<TiffData><UUID FileName="a.ome.tif">{uuid}</UUID></TiffData>'
        for uuid in ("urn:uuid:1", other)
    )
    xml = f'<?xml version="1.0"?><OME UUID="urn:uuid:1">{planes}</OME>'
    tifffile.imwrite(
        source := tmp_path / "a.tif", noise((2, 9, 12)), description=xml, metadata=None
    )
    alone = xml.replace('<UUID FileName="a.ome.tif">urn:uuid:1</UUID>', "")
    assert tifffile.tiffcomment(copied(source)) == (alone if other == "urn:uuid:1" else xml)


@pytest.mark.parametrize("kind", TIFFS)
def test_a_tiff_is_written_back_as_it_was(kind, tmp_path):
    pixels, options = TIFFS[kind]
    tifffile.imwrite(source := tmp_path / "a.tif", pixels, **options)
    with tifffile.TiffFile(source) as old, tifffile.TiffFile(copied(source)) as new:
        np.testing.assert_array_equal(new.asarray(), pixels, strict=True)
        assert new.series[0].axes == old.series[0].axes
        assert new.imagej_metadata == old.imagej_metadata
        for name in (
            "resolution",
            "resolutionunit",
            "photometric",
            "extrasamples",
            "description",
            "bitspersample",
        ):
            assert getattr(new.pages[0], name) == getattr(old.pages[0], name)


@pytest.mark.parametrize("imagej", [False, True])
def test_a_stack_with_one_directory_keeps_every_page(imagej, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", noise((2, 5, 9, 12)), truncate=True, imagej=imagej)
    assert len(read_image(tmp_path / "a.tif")) == 10
    np.testing.assert_array_equal(tifffile.imread(copied(tmp_path / "a.tif")), noise((2, 5, 9, 12)))


def test_pages_may_differ_in_size_and_type(tmp_path):
    pages = [noise((9, 12)), noise((20, 10, 3), "uint16")]
    for page in pages:
        tifffile.imwrite(tmp_path / "a.tif", page, append=True, metadata=None)
    with tifffile.TiffFile(copied(tmp_path / "a.tif")) as new:
        for page, expected in zip(new.pages, pages, strict=True):
            np.testing.assert_array_equal(page.asarray(), expected, strict=True)


def test_ink_is_read_as_light(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", noise((9, 12)), photometric="miniswhite")
    np.testing.assert_array_equal(Image.open(copied(tmp_path / "a.tif", ".png")), ~noise((9, 12)))


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_16_bit_png_keeps_its_depth_and_alpha(channels, suffix, tmp_path):
    pixels = noise((9, 12, channels), "uint16", 65536)
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels))
    target = copied(tmp_path / "a.png", suffix)
    np.testing.assert_array_equal(imagecodecs.imread(target), pixels.squeeze(), strict=True)
    assert read_image(target)[0].alpha == {2: 1, 4: 3}.get(channels)


def test_an_animated_png_keeps_its_frames(tmp_path):
    first, *rest = map(Image.fromarray, frames := noise((3, 9, 12, 3)))
    first.save(tmp_path / "a.png", save_all=True, append_images=rest, duration=250)
    with Image.open(copied(tmp_path / "a.png")) as new:
        new.seek(2)
        np.testing.assert_array_equal(new, frames[2])
        assert new.info["duration"] == 250


@pytest.mark.parametrize(
    ("name", "options", "mode"),
    [("a.png", {}, "RGB"), ("a.tif", {}, "RGB"), ("a.png", {"transparency": 3}, "RGBA")],
)
def test_a_palette_is_read_as_colours(name, options, mode, tmp_path):
    Image.fromarray(noise((9, 12, 3))).quantize(16).save(tmp_path / name, **options)
    with Image.open(tmp_path / name) as old, Image.open(copied(tmp_path / name)) as new:
        np.testing.assert_array_equal(new, old.convert(mode))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("source", [".png", ".jpg", ".tif"])
def test_orientation_pixel_size_and_profile_survive_every_format(source, orientation, tmp_path):
    exif = Image.Exif()
    exif[274] = orientation
    path = tmp_path / f"a{source}"
    pixels = np.add.outer(5 * np.arange(9), 12 * np.arange(12)).astype("uint8")
    Image.fromarray(pixels).save(path, exif=exif, dpi=(300, 150), icc_profile=b"profile")
    with opened(path) as old:
        shown = np.array(ImageOps.exif_transpose(old), int)
    np.testing.assert_array_equal(read_image(path)[0].displayed[..., 0], shown)
    for suffix in (".png", ".jpg", ".tif"):
        with opened(copied(path, suffix)) as new:
            assert tuple(map(float, new.info["dpi"])) == pytest.approx((300, 150), rel=1e-3)
            assert new.info["icc_profile"] == b"profile"
            np.testing.assert_allclose(ImageOps.exif_transpose(new), shown, atol=2)


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_a_jpeg_keeps_its_colours(mode, tmp_path):
    Image.new(mode, (16, 16), (10, 90, 200, 30)[: len(mode)]).save(tmp_path / "a.jpg")
    for suffix in (".jpg", ".tif"):
        with (
            Image.open(tmp_path / "a.jpg") as old,
            Image.open(copied(tmp_path / "a.jpg", suffix)) as new,
        ):
            np.testing.assert_allclose(np.array(new, int), old, atol=2)


def test_a_jpeg_compressed_tiff_is_read_as_rgb(tmp_path):
    pixels = np.full((32, 32, 3), (10, 90, 200), "uint8")
    tifffile.imwrite(tmp_path / "a.tif", pixels, compression="jpeg")
    np.testing.assert_allclose(tifffile.imread(copied(tmp_path / "a.tif")), pixels * 1.0, atol=2)


def test_the_format_is_told_by_content(tmp_path):
    Image.fromarray(noise((9, 12))).save(tmp_path / "a.jpg", "PNG")
    np.testing.assert_array_equal(read_image(tmp_path / "a.jpg")[0].pixels[..., 0], noise((9, 12)))


@pytest.mark.parametrize(
    ("pixels", "suffix", "loss"),
    [
        (noise((9, 12), "uint16"), ".jpg", "uint16"),
        (noise((9, 12), "float32"), ".png", "float32"),
        (noise((9, 12, 4)), ".jpg", "alpha"),
        (noise((2, 9, 12)), ".png", "2 pages"),
        (noise((9, 12)), ".bmp", "must end in"),
    ],
)
def test_a_format_that_would_lose_something_is_refused(pixels, suffix, loss, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", pixels)
    with pytest.raises(ValueError, match=loss):
        copied(tmp_path / "a.tif", suffix)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "lzw.tif", "stack.tif", "imagej.tif"])
def test_a_file_cut_short_anywhere_is_refused(name, tmp_path):
    path = tmp_path / name
    if name in ("stack.tif", "imagej.tif"):
        tifffile.imwrite(path, noise((5, 40, 40)), imagej=name == "imagej.tif")
    else:
        options = {"compression": "tiff_lzw"} if name == "lzw.tif" else {}
        Image.fromarray(noise((40, 40))).save(path, **options)
    whole = path.read_bytes()
    for length in range(0, len(whole) - 20, len(whole) // 60):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=name):
            read_image(path)


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    whole = imagecodecs.png_encode(noise((9, 12)))
    header = b"IHDR" + struct.pack(">II", 50000, 50000) + whole[24:29]
    checksum = struct.pack(">I", zlib.crc32(header))
    (tmp_path / "a.png").write_bytes(whole[:12] + header + checksum + whole[33:])
    tifffile.imwrite(tmp_path / "a.tif", noise((9, 12)), metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages[0].tags[tag].overwrite(50000)
    for name in ("a.png", "a.tif"):
        with pytest.raises(ValueError, match="50000 × 50000 pixels is too large"):
            read_image(tmp_path / name)


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
@pytest.mark.parametrize("block", [b"nonsense", b"II*\0", b"MM\0*\0\0\0\x08\0\x09"])
@pytest.mark.filterwarnings("ignore:.*EXIF data")
def test_a_malformed_exif_block_is_no_obstacle(block, suffix, tmp_path):
    Image.new("L", (16, 16), 90).save(path := tmp_path / f"a{suffix}", exif=b"Exif\0\0" + block)
    np.testing.assert_array_equal(Image.open(copied(path)), 90)


def test_a_16_bit_image_keeps_imagejs_lookup_table(tmp_path):
    table = noise((3, 256), "uint16", 65536)
    tifffile.imwrite(tmp_path / "a.tif", noise((9, 12), "uint16"), imagej=True, colormap=table)
    with tifffile.TiffFile(copied(tmp_path / "a.tif")) as new:
        np.testing.assert_array_equal(new.pages[0].colormap, table)


def test_a_stale_description_is_no_damage(tmp_path):
    description = '{"shape": [5, 7, 7]}'
    tifffile.imwrite(tmp_path / "a.tif", noise((2, 9, 12)), description=description, metadata=None)
    assert len(read_image(tmp_path / "a.tif")) == 2


@pytest.mark.parametrize("suffix", [".tif", ".png", ".jpg"])
def test_a_result_is_marked_once(suffix, tmp_path):
    Image.fromarray(noise((9, 12))).save(source := tmp_path / f"a{suffix}")
    assert is_foreign(source)
    twice = copied(copied(source).replace(source))
    assert not is_foreign(twice)
    assert twice.read_bytes().count(b"overfit flatten") == 1
