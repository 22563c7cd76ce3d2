import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("imagecodecs")

import tifffile
from PIL import Image, ImageOps

import overfit
from overfit.cli import main
from overfit.tools.flatfield.formats.images import read_image

SHADING = np.linspace(0.7, 1.3, 48)


def shaded(level, dtype="uint8"):
    image = level * SHADING * np.random.default_rng(0).normal(1, 0.01, (40, 48))
    image[10:16, 10:16] *= 0.5
    return image.astype(dtype)


def spotted():
    """Equal bright spots on added light."""
    spots = np.all(np.indices((40, 48)) % 12 < 4, axis=0)
    return (60 * SHADING + 150 * spots + np.random.default_rng(0).normal(0, 1, (40, 48))).astype(
        "u1"
    )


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
        ("zero.png old.png --overwrite", "zero.png: the image is all zero"),
        ("in.png out.png --mask zero.png", "mask is empty"),
        ("in.png out.png --mask stack.tif", "the mask has 2"),
        ("stack.tif out.tif --each", "stack.tif, page 2: the field reaches zero"),
        ("in.png old.png", "old.png exists, and flatten did not write it"),
        ("in.png out.png --plot old.png", "old.png exists"),
        ("in.png out.png --field stack.tif", "stack.tif exists"),
        ("in.png old.png --flat old.png --overwrite", "also an input"),
        ("in.png out.png --flat zero.png", "the flat is all zero"),
        ("in.png out.png --flat old.png --degree 3", "nothing to do"),
        ("bits.tif out.tif", "not bool"),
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
    Image.fromarray(shaded(150) > 150).save("bits.tif")
    before = contents()
    assert main(["flatten", *line.split()]) == 2
    assert cause in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        "out.tif --field field.tif --plot plot.png",
        "out.png --plot plot.pdf",
        "out.jpg --plot plot.jpg",
    ],
)
@pytest.mark.slow
def test_a_rerun_replaces_its_own_results(line, run):
    run(f"in.png {line}")
    Image.fromarray(shaded(75)).save("in.png")
    run(f"in.png {line}")
    expect_flat(np.array(Image.open(line.split()[0])), 74.5)


def test_a_file_from_elsewhere_is_replaced_on_request(run):
    Image.fromarray(shaded(75)).save("raw.png")
    run("in.png raw.png --overwrite")
    expect_flat(np.array(Image.open("raw.png")), 150)


def test_the_report_says_what_was_done(run, capsys):
    (report,) = run("in.png out.png")["files"]
    assert (report["method"], report["field"]) == ("divided", "own")
    assert report["gain"] == pytest.approx([1 / 1.3, 1 / 0.7], rel=0.01)
    main(["flatten", "in.png", "out.png"])
    assert "divided, gain 0.77 to 1.43" in capsys.readouterr().out
    Image.fromarray(spotted()).save("in.png")
    assert run("in.png out.png")["files"][0]["method"] == "subtracted"
    assert run("in.png out.png --divide")["files"][0]["method"] == "divided"


@pytest.mark.parametrize(
    ("flipped", "option", "field"),
    [(0, "", "shared"), (0, "--each", "own"), (2, "", "own"), (2, "--shared", "shared")],
)
def test_a_folder_shares_a_field_unless_its_lights_differ(flipped, option, field, run):
    Path("in").mkdir()
    for n in range(4):
        tifffile.imwrite(f"in/{n}.tif", shaded(120 + n)[:, :: -1 if n < flipped else 1])
    tifffile.imwrite("in/other size.tif", shaded(120)[:30])
    assert [each["field"] for each in run(f"in out {option}")["files"]] == [field] * 4 + ["own"]


@pytest.mark.parametrize(("pages", "field"), [(1, "own"), (2, "shared")])
def test_a_file_under_another_light_does_not_get_its_folders_field(pages, field, run):
    Path("in").mkdir()
    for n, step in enumerate([1, 1, 1, -1]):
        tifffile.imwrite(f"in/{n}.tif", np.array([shaded(120)[:, ::step]] * pages))
    assert [each["field"] for each in run("in out")["files"]] == ["shared"] * 3 + [field]
    expect_flat(tifffile.imread("out/3.tif", key=0), 120)


@pytest.mark.parametrize(
    ("axes", "options"),
    [
        ("ZCYX", {"imagej": True}),
        ("ZCYX", {"imagej": True, "truncate": True}),
        ("CZYX", {"ome": True}),
        ("ZCYX", {}),
    ],
)
def test_each_channel_of_a_stack_has_a_field_of_its_own(axes, options, run):
    stack = np.array([[shaded(200 * z, "uint16"), shaded(900, "uint16")[:, ::-1]] for z in (1, 2)])
    order = ("ZC".index(axes[0]), "ZC".index(axes[1]), 2, 3)
    tifffile.imwrite("in.tif", stack.transpose(order), metadata={"axes": axes}, **options)
    assert run("in.tif out.tif")["files"][0]["field"] == "shared"
    out = tifffile.imread("out.tif").transpose(order)
    for index, level in np.ndenumerate([[200, 900], [400, 900]]):
        expect_flat(out[index], level)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_number_of_images(run, monkeypatch):
    monkeypatch.setattr("overfit.tools.flatfield.shared.PIXELS", 2**15)  # fewer than in two images
    image = shaded(150).repeat(6, axis=0).repeat(6, axis=1)

    def peak(count):
        Path(f"in{count}").mkdir()
        for n in range(count):
            tifffile.imwrite(f"in{count}/{n}.tif", image)
        tracemalloc.start()
        run(f"in{count} out{count}")
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(32) < peak(4) + 10 * image.nbytes


@pytest.mark.parametrize("option", ["", "--offset 10"])
@pytest.mark.parametrize(
    "image",
    [shaded(150), spotted(), spotted().clip(0, 180)],
    ids=["divided", "subtracted", "opaque"],
)
def test_a_saved_field_repeats_the_correction(image, option, run):
    Image.fromarray(image).save("in.png")
    run(f"in.png out.png --field field.tif {option}")
    assert run(f"in.png again.png --flat field.tif {option}")["files"][0]["field"] == "given"
    np.testing.assert_array_equal(Image.open("again.png"), Image.open("out.png"))


@pytest.mark.parametrize("axes", ["YXS", "CYX"])
def test_a_saved_field_keeps_each_channels_method(axes, run):
    channels = np.array([shaded(150), spotted()])
    if axes == "YXS":
        tifffile.imwrite("in.tif", np.dstack(channels), planarconfig="contig", extrasamples=[0])
        tifffile.imwrite("later.tif", np.dstack(channels), planarconfig="contig", extrasamples=[0])
    else:
        tifffile.imwrite("in.tif", channels, imagej=True)
        tifffile.imwrite("later.tif", np.array([channels] * 2), imagej=True)
    assert run("in.tif out.tif --field field.tif")["files"][0]["method"] == "divided and subtracted"
    run("later.tif again.tif --flat field.tif")
    assert (tifffile.imread("again.tif") == tifffile.imread("out.tif")).all()


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_a_saved_field_finds_its_channel_in_any_order_and_length_of_stack(frames, run):
    channels = np.array([shaded(150), shaded(90)[:, ::-1]])
    by_channel = np.stack([channels] * 3, axis=1)
    tifffile.imwrite("in.tif", by_channel, ome=True, photometric=1, metadata={"axes": "CZYX"})
    tifffile.imwrite("later.tif", np.array([channels] * frames), imagej=True)
    run("in.tif out.tif --field field.tif")
    run("later.tif again.tif --flat field.tif")
    again = tifffile.imread("again.tif").reshape(frames, *channels.shape)
    assert (again == tifffile.imread("out.tif")[:, 0]).all()


def test_a_saved_field_and_dark_field_repeat_a_sets_correction(run, capsys):
    Path("in").mkdir()
    for n in range(6):
        stray = (300 * SHADING[::-1] ** 2).astype("uint16")
        tifffile.imwrite(f"in/{n}.tif", shaded(100 + 2000 * (n % 2), "uint16") + stray)
    report = run("in out --field fields --dark-field darks")
    assert report["files"][0]["field"] == "shared, with a dark field"
    run("in again --flat fields/1.tif --dark darks/1.tif")
    main(["flatten", "in/0.tif", "without.tif", "--flat", "fields/1.tif"])
    assert "pass that as --dark" in capsys.readouterr().err
    for name in ("0.tif", "1.tif"):
        np.testing.assert_allclose(
            *(tifffile.imread(f"{at}/{name}") for at in ("again", "out")), atol=1
        )


@pytest.mark.parametrize("frames", [1, 5])
def test_a_measured_flat_loses_the_offset_and_takes_out_dust(frames, run):
    light = np.tile(SHADING, (40, 1))
    light[25:30, 5:9] /= 2
    tifffile.imwrite("flat.tif", np.array([100 + 9000 * light] * frames, "uint16"))
    tifffile.imwrite("in.tif", (100 + 500 * light).astype("float32"))
    run("in.tif out.tif --flat flat.tif --offset 100 --plot plot.png")
    np.testing.assert_allclose(tifffile.imread("out.tif"), 500 * light.mean(), rtol=1e-3)


def test_a_field_of_format_version_1_opens_whole_and_applies(run):
    """The file is `--field` of version 0.1.0, run with `--offset 10` on these two colour pages."""
    saved = Path(__file__).with_name("field_version_1.tif")
    light = np.linspace([0.7, 1.2, 0.9], [1.3, 0.8, 1.1], 16) * np.ones((12, 1, 1))
    fields = np.array([1000 * light, 3000 * light[:, ::-1]])
    np.testing.assert_allclose([page.pixels for page in read_image(saved)], fields, rtol=1e-5)
    tifffile.imwrite("in.tif", (fields + 10).astype("float32"), photometric="rgb")
    Path("field.tif").write_bytes(saved.read_bytes())
    run("in.tif out.tif --flat field.tif --offset 10")
    np.testing.assert_allclose(tifffile.imread("out.tif").T / [1000, 3000], 1, rtol=1e-5)


@pytest.mark.parametrize(("dtype", "missing"), [("float32", -9999), ("uint8", 255), ("int16", 150)])
def test_no_data_values_stay_and_none_is_made(dtype, missing, run):
    image = shaded(150, dtype)
    image[image == missing] += 1
    image[:8], image[9, :2] = missing, 250
    tifffile.imwrite("in.tif", image, extratags=[(42113, "s", 0, str(missing), True)])
    run("in.tif out.tif")
    out = tifffile.imread("out.tif")
    np.testing.assert_array_equal(out == missing, image == missing)
    expect_flat(out, 150)


def test_the_declared_depth_rises_to_hold_the_values(run):
    image = shaded(3000, "uint16")
    image[:3, :2] = 4000
    tifffile.imwrite("in.tif", image, ome=True, metadata={"SignificantBits": 12})
    assert run("in.tif out.tif --divide")["clipped"] == 0
    assert 4096 < tifffile.imread("out.tif").max() < 8192
    assert 'SignificantBits="13"' in tifffile.tiffcomment("out.tif")


@pytest.mark.parametrize("imagej", [False, True])
def test_a_lookup_table_stays_beside_the_corrected_levels(imagej, run):
    table = (257 * np.outer([1, 0.5, 0], np.arange(256)).round()).astype("uint16")
    tifffile.imwrite("in.tif", shaded(150), imagej=imagej, photometric="palette", colormap=table)
    run("in.tif out.tif")
    with tifffile.TiffFile("out.tif") as file:
        expect_flat(levels := file.asarray(), 150)
        np.testing.assert_array_equal(file.pages[0].colormap, table)
    run("in.tif out.png")
    np.testing.assert_array_equal(Image.open("out.png"), table.T[levels] // 257)
