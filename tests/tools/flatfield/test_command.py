import json
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("imagecodecs")

import tifffile
from PIL import Image, ImageOps

import overfit
from overfit.cli import main

SHADING = np.linspace(0.7, 1.3, 48)


def shaded(level, dtype="uint8"):
    image = level * SHADING * np.random.default_rng(0).normal(1, 0.01, (40, 48))
    image[10:16, 10:16] *= 0.5
    return image.astype(dtype)


def expect_flat(image, level):
    np.testing.assert_allclose(image[20:].mean(axis=0), level, rtol=0.03)


@pytest.fixture(autouse=True)
def in_a_folder_with_an_image(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(shaded(150)).save("in.png")


@pytest.fixture
def run(capsys):
    def run(line):
        assert main(["flatten", *line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_it_writes_the_rounded_correction_the_maps_and_the_plot(run):
    report = run("in.png out.png --field field.tif --field-std std.tif --plot plot.svg")
    expected = overfit.flatten(shaded(150))
    np.testing.assert_array_equal(Image.open("out.png"), expected.corrected.round())
    np.testing.assert_allclose(tifffile.imread("field.tif"), expected.field)
    np.testing.assert_allclose(tifffile.imread("std.tif"), expected.field_std)
    assert report["degree"] == expected.degree
    assert "Uncertainty" in Path("plot.svg").read_text(encoding="utf-8")


def test_each_page_and_channel_keeps_its_level_and_a_blank_one_stays(run):
    levels = [[1000, 200, 0], [30000, 500, 4000]]
    stack = [np.dstack([shaded(level, "uint16") for level in page]) for page in levels]
    tifffile.imwrite("in.tif", np.array(stack))
    run("in.tif out.tif")
    out = tifffile.imread("out.tif")
    assert out.dtype == "uint16"
    for (page, channel), level in np.ndenumerate(levels):
        expect_flat(out[page, ..., channel], level)


def test_alpha_and_transparent_pixels_are_untouched_and_unfitted(run):
    pixels = np.dstack([shaded(150), np.tile(np.arange(100, 148, dtype="uint8"), (40, 1))])
    pixels[:26] = 77, 0
    Image.fromarray(pixels).save("in.png")
    run("in.png out.png")
    out = np.array(Image.open("out.png"))
    np.testing.assert_array_equal(out[..., 1], pixels[..., 1])
    np.testing.assert_array_equal(out[:26], pixels[:26])
    expect_flat(out[6:, :, 0], 150)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint32", "int64"])
def test_integers_clip_and_are_counted(dtype, run, capsys):
    top = np.iinfo(dtype).max
    image = shaded(top / 2, dtype)
    image[:3, :2] = int(0.9 * top)
    tifffile.imwrite("in.tif", image)
    assert run("in.tif out.tif")["clipped"] == 6
    np.testing.assert_allclose(tifffile.imread("out.tif")[:3, :2], top, rtol=1e-12)
    main(["flatten", "in.tif", "out.tif"])
    assert "6 values clipped" in capsys.readouterr().out


def test_a_nan_border_stays_nan(run):
    image = np.pad(shaded(1, "float32"), 5, constant_values=np.nan)
    tifffile.imwrite("in.tif", image)
    run("in.tif out.tif")
    out = tifffile.imread("out.tif")
    np.testing.assert_array_equal(np.isnan(out), np.isnan(image))
    expect_flat(out[5:-5, 5:-5], 1)


def test_the_options_reach_the_library(run):
    mask = np.ones((40, 48), bool)
    mask[5:20, 5:20] = False
    Image.fromarray(mask).save("mask.tif")
    Image.fromarray(np.full((40, 48), 20, "uint8")).save("dark.png")
    expected = overfit.flatten(shaded(150), mask, 4, dark=20, subtract=True).corrected.round()
    for dark in ("--dark dark.png", "--offset 20"):
        assert run(f"in.png out.png --mask mask.tif --degree 4 --subtract {dark}")["degree"] == 4
        np.testing.assert_array_equal(Image.open("out.png"), expected)


def test_a_mask_lines_up_with_the_image_as_displayed(run):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(shaded(150)).save("in.jpg", exif=exif, quality=95)
    mask = np.ones((40, 48), bool)
    mask[5:20, 5:20] = False
    Image.fromarray(np.rot90(mask, -1)).save("mask.jpg")
    report = run("in.jpg out.jpg --mask mask.jpg")
    assert report["files"][0]["background"] == pytest.approx(mask.mean(), abs=0.01)
    expect_flat(np.rot90(ImageOps.exif_transpose(Image.open("out.jpg"))), 150)


def test_an_image_without_a_background_draws_a_warning(capsys):
    patches = np.random.default_rng(0).integers(60, 250, (6, 6), dtype="uint8")
    Image.fromarray(patches.repeat(12, axis=0).repeat(12, axis=1)).save("in.png")
    assert main(["flatten", "in.png", "out.png"]) == 0
    assert "in.png: the field is uncertain" in capsys.readouterr().err


def test_a_folder_is_corrected_file_by_file_with_a_progress_bar(capsys):
    Path("in").mkdir()
    Image.fromarray(shaded(100)).save("in/a.PNG")
    tifffile.imwrite("in/b.tif", shaded(900, "uint16"))
    Path("in/notes.txt").touch()
    Path("in/._a.png").touch()
    assert main(["flatten", "in", "out", "--field", "fields"]) == 0
    assert "2/2" in capsys.readouterr().err
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.PNG", "b.tif"]
    assert sorted(path.name for path in Path("fields").iterdir()) == ["a.PNG.tif", "b.tif"]
    expect_flat(tifffile.imread("out/b.tif"), 900)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("missing.png out.png", "missing.png: No such file"),
        ("text.png out.png", "text.png is not a TIFF, PNG or JPEG"),
        ("mixed/cut.png out.png", "cut.png cannot be read: it is truncated"),
        ("zero.png old.png", "zero.png: the image is all zero"),
        ("in.png out.png --mask zero.png", "mask is empty"),
        ("in.png out.png --mask stack.tif", "the mask has 2"),
        ("stack.tif out.tif", "stack.tif, page 2: the field reaches zero"),
        ("in.png in.png", "also an input"),
        ("in.png .", "also an input"),
        ("in.png out.png --plot in.png", "also an input"),
        ("in.png old.png --mask old.png", "also an input"),
        ("in.png out.tif --field out.tif", "two results"),
        ("in.png out.png --field field.png", "cannot hold float32"),
        ("in.png out.png --plot plot.xyz", "xyz"),
        ("in.png nowhere/out.png", "does not exist"),
        ("in.png out.png --degree 99", "degree must be"),
        ("mixed mixed", "also an input"),
        ("mixed old.png", "name a folder"),
        ("mixed out --field fields", "cut.png cannot be read"),
        ("empty out", "holds no TIFF"),
    ],
)
def test_bad_input_exits_2_with_the_cause_and_writes_nothing(line, cause, capsys):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    whole = Path("in.png").read_bytes()
    Path("mixed").mkdir()
    Path("empty").mkdir()
    files = {"old.png": whole, "mixed/a.png": whole, "mixed/cut.png": whole[:-99], "text.png": b"a"}
    for name, content in files.items():
        Path(name).write_bytes(content)
    Image.fromarray(shaded(0)).save("zero.png")
    tifffile.imwrite("stack.tif", np.array([shaded(9, float), shaded(9, float) - 8]))
    before = contents()
    assert main(["flatten", *line.split()]) == 2
    assert cause in capsys.readouterr().err
    assert contents() == before
