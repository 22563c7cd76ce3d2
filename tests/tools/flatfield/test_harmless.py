"""What the defaults must not do to a measurement."""

import numpy as np
import pytest
from scipy import ndimage

import overfit

from ...properties.scenes import field_error, lattice, spread, texture

SHAPE = 144, 144
V, U = np.mgrid[-1:1:144j, -1:1:144j]
LIGHT = np.exp(-0.35 * ((U - 0.2) ** 2 + V**2))
LABELS = lattice(144, 18)
DISCS = LABELS > 0

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def unevenness(values):
    smooth = ndimage.uniform_filter(values, 9)
    return smooth.std() / smooth.mean()


@pytest.mark.parametrize(
    ("photons", "subtracted"),
    [
        (400 * LIGHT * (1 + 4 * DISCS), False),
        (400 * LIGHT * (1 - 0.6 * DISCS), False),
        (400 * LIGHT + 1500 * DISCS, True),
        (4000 * LIGHT + 250 * DISCS, True),
        (1.5 * LIGHT + 400 * DISCS, True),
        (400 * DISCS, True),
    ],
    ids=["gain", "dark objects", "haze", "faint on haze", "a count or two", "black"],
)
def test_equal_objects_come_out_equal(photons, subtracted, rng):
    result = overfit.flatten(rng.poisson(photons))
    assert result.subtracted == subtracted
    assert spread(result.corrected, LABELS) < 0.015


def test_an_empty_image_is_divided_despite_hot_pixels(rng):
    image = rng.poisson(900 * LIGHT)
    image[[20, 70, 110], [30, 100, 50]] = 5000
    result = overfit.flatten(image)
    assert not result.subtracted
    assert result.gain == pytest.approx(LIGHT.mean() / [LIGHT.max(), LIGHT.min()], rel=0.02)


def test_one_bright_object_leaves_the_question_open_and_keeps_its_contrast(rng):
    image = rng.poisson(900 * LIGHT + 3000 * (LABELS == 1))
    corrected = overfit.flatten(image).corrected
    assert corrected[LABELS == 1].mean() - np.median(corrected) == pytest.approx(3000, rel=0.02)


def test_a_background_that_has_been_zeroed_is_subtracted(rng):
    result = overfit.flatten(20 * U + 100 * DISCS + rng.normal(0, 2, SHAPE))
    assert spread(result.corrected, LABELS) < 0.01


@pytest.mark.parametrize("sign", [1, -1])
def test_noise_around_zero_is_left_as_it_is(sign, rng):
    image = sign * rng.normal(0, 1, SHAPE)
    np.testing.assert_allclose(overfit.flatten(image).corrected, image, atol=0.02)


def test_a_surface_does_not_dive_into_a_dark_corner(rng):
    outside = U + V - 1.5
    tissue = 5000 - 3000 * np.exp(np.minimum(outside, 0) / 0.35)
    image = rng.normal(ndimage.gaussian_filter(np.where(outside > 0, 600, tissue), 1), 80)
    corrected = overfit.flatten(image).corrected
    assert corrected[outside > 0.1].mean() < 0.4 * np.median(corrected)


def test_a_specimen_with_no_background_is_barely_changed(rng):
    low, high = overfit.flatten(np.exp(0.7 * texture(SHAPE, 8, rng)), subtract=False).gain
    assert 0.7 < low <= high < 1.3


def crowded(bare, rng):
    """How much of a textured specimen lies at each pixel, where this share of them have none."""
    blobs = texture(SHAPE, 5, rng)
    covered = ndimage.gaussian_filter(1.0 * (blobs > np.quantile(blobs, bare)), 0.7)
    return covered * np.exp(0.4 * texture(SHAPE, 2, rng))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "specimen", [lambda a: np.exp(-0.7 * a), lambda a: 1 + 3 * a], ids=["stain", "fluorescence"]
)
@pytest.mark.parametrize("light", [np.ones(SHAPE), LIGHT], ids=["even", "vignetted"])
def test_a_background_in_the_minority_is_still_found(light, specimen, seed):
    rng = np.random.default_rng(seed)
    image = rng.normal(1000 * light * specimen(crowded(0.3, rng)), 20)
    assert field_error(overfit.flatten(image).field, light) < 0.02


@pytest.mark.parametrize("name", ["camera", "immunohistochemistry", "shepp_logan_phantom"])
def test_an_evenly_lit_public_image_is_barely_changed(name):
    image = getattr(pytest.importorskip("skimage").data, name)()
    assert np.std(overfit.flatten(image).corrected - image) < 0.15 * image.std()


def test_colour_shading_goes_and_a_blown_highlight_stays_white(rng):
    image = rng.normal(190 * LIGHT[..., None] ** [0.5, 1, 1.5], 1).round().astype("uint8")
    blown = np.hypot(U + 0.6, V) < 0.15
    image[blown] = 255
    corrected = overfit.flatten(image).corrected
    assert np.std(np.log(corrected[~blown, 0] / corrected[~blown, 2])) < 0.02
    assert not np.ptp(corrected[blown], axis=1).any()


def test_hot_pixels_do_not_hide_the_ceiling(rng):
    image = rng.normal(5000 * LIGHT, 20).clip(0, 4095).astype("uint16")
    image[[3, 9, 140], [5, 100, 7]] = 4096, 60000, 60000
    np.testing.assert_allclose(overfit.flatten(image).field, 5000 * LIGHT, rtol=0.02)


def test_a_bead_out_of_focus_is_not_the_field_of_its_stack(rng):
    widths = 0.03 + 0.06 * np.abs(np.arange(-4, 5))[:, None, None]
    stack = rng.poisson(100 + 20 / widths**2 * np.exp(-(U**2 + V**2) / (2 * widths**2)))

    def signal(pages):
        return pages[:, 70:74, 70:74].mean((1, 2)) - pages[:, :12, :12].mean((1, 2))

    assert signal(overfit.flatten(stack).corrected) == pytest.approx(signal(stack), rel=0.1)


@pytest.mark.parametrize("light", [np.ones(SHAPE), LIGHT], ids=["even", "vignetted"])
def test_a_halo_that_fills_most_slices_is_not_the_field_of_its_stack(light, rng):
    widths = 0.04 + 0.25 * np.abs(np.arange(-3, 4))[:, None, None]
    halo = 150 / widths**2 * np.exp(-(U**2 + V**2) / (2 * widths**2))
    result = overfit.flatten(rng.poisson((400 + halo) * light), subtract=False)
    for page, specimen in zip(result.corrected, 400 + halo, strict=True):
        assert unevenness(page / specimen) < 0.02


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_slices_out_of_focus_are_not_the_bright_tiles_of_a_mosaic(seed):
    """Their background is brighter and of another shape, which a dark field would explain too."""
    rng = np.random.default_rng(seed)
    labels = lattice(256, 32)
    labels = ndimage.label(np.isin(labels, rng.choice(64, 22, replace=False) + 1))[0]
    blurred = [
        ndimage.gaussian_filter(2000.0 * (labels > 0), 1 + 2 * abs(z)) for z in range(-15, 16)
    ]
    stack = 100 + rng.poisson(50 + np.array(blurred))
    result = overfit.flatten(stack)
    np.testing.assert_allclose(result.corrected[15], stack[15], rtol=0.02)


def test_opaque_objects_do_not_lose_the_glare_that_they_hide(rng):
    image = rng.normal(np.where(DISCS, 200, 70 + 40 * U), 1)
    result = overfit.flatten(image)
    assert spread(result.corrected, LABELS) < 0.005
    assert result.corrected[~DISCS].std() < 1.2
    np.testing.assert_allclose(overfit.flatten(image, flat=result).corrected, result.corrected)
    np.testing.assert_allclose(result.plot().axes[0].images[0].get_array(), image)


def test_coins_stay_as_alike_as_they_were_on_an_even_table():
    skimage = pytest.importorskip("skimage")
    coins = skimage.data.coins()
    seeds = np.select([coins < 30, coins > 150], [1, 2])
    inside = skimage.segmentation.watershed(skimage.filters.sobel(coins), seeds) == 2
    labels, _ = ndimage.label(ndimage.binary_opening(ndimage.binary_fill_holes(inside), None, 3))
    result = overfit.flatten(coins)
    assert spread(result.corrected, labels) <= spread(coins, labels)
    assert result.corrected[result.background].std() < coins[result.background].std() / 3


@pytest.mark.parametrize(
    "odd", [1 - 0.3 * U, 1 + 0.3 * V, 1 + 0 * U], ids=["facing", "beside", "even"]
)
def test_a_photograph_under_another_light_gets_its_own_field(odd, rng):
    lights = [1 + 0.3 * U] * 3 + [odd]
    result = overfit.flatten([rng.normal(150 * each * (1 - DISCS / 2), 1) for each in lights])
    assert result.shared
    for page in result.corrected:
        assert page[~DISCS].std() < 1.2


def test_a_tile_with_a_gradient_on_top_of_the_shading_keeps_it(rng):
    tiles = [np.full(SHAPE, 2000.0)] * 3 + [2000 * (1 + 0.4 * V)]
    result = overfit.flatten([rng.poisson(tile * LIGHT) for tile in tiles])
    assert unevenness(result.corrected[3] / tiles[3]) < 0.01


def test_a_stacks_result_repeats_its_correction_page_by_page(rng):
    stack = rng.poisson([0 * LIGHT, 400 * LIGHT + 3000 * DISCS, 900 * LIGHT * (1 - DISCS / 2)])
    result = overfit.flatten(stack, shared=False)
    np.testing.assert_allclose(overfit.flatten(stack, flat=result).corrected, result.corrected)
    np.testing.assert_allclose(overfit.flatten(stack[1], flat=result).field, result.field[1])


def test_a_field_of_zero_can_be_applied_again():
    result = overfit.flatten(400 * DISCS)
    np.testing.assert_array_equal(overfit.flatten(50 * DISCS, flat=result).corrected, 50 * DISCS)


def test_a_list_of_masked_images_keeps_its_masks(rng):
    images = [np.ma.masked_array(rng.poisson(900 * LIGHT), U > 0.8) for _ in range(2)]
    assert np.isnan(overfit.flatten(images).corrected[:, U > 0.8]).all()


@pytest.mark.slow
def test_confluent_cells_get_their_field_from_the_whole_plate(rng):
    cells = np.array([500 * np.exp(0.5 * texture(SHAPE, 2, rng)) for _ in range(20)])
    result = overfit.flatten(list(rng.poisson(cells * LIGHT)))
    assert (
        np.median([unevenness(each) for each in result.corrected / cells]) < unevenness(LIGHT) / 4
    )


def test_dim_and_bright_tiles_show_the_dark_field(rng):
    levels = np.array([100, 100, 100, 100, 3000, 4000, 5000])[:, None, None]
    result = overfit.flatten(rng.poisson(levels * LIGHT + 800 + 200 * V))
    assert max(map(unevenness, result.corrected)) < 0.01
    assert unevenness(result.field[0] / LIGHT) < 0.01
    assert overfit.flatten(rng.poisson(levels * LIGHT)).dark_field is None


def test_hazy_nuclei_do_not_take_the_gain_of_brightfield_images_beside_them(rng):
    nuclei = [rng.poisson(100 + 40 * U + 2000 * DISCS) for _ in range(3)]
    brightfield = [rng.poisson(9000 * LIGHT * (1 - DISCS / 2)) for _ in range(3)]
    for page in overfit.flatten(nuclei + brightfield).corrected:
        assert spread(page, LABELS) < 0.01


def test_a_black_page_has_no_background_taken_off(rng):
    hazy = [rng.poisson(400 * LIGHT + 1500 * DISCS) for _ in range(3)]
    result = overfit.flatten(np.array([*hazy, 1500 * DISCS]))
    np.testing.assert_allclose(result.corrected[3], 1500 * DISCS, atol=0.01)


def test_a_list_shares_as_a_folder_does_and_an_array_as_a_stack(rng):
    photographs = [rng.normal(100 + 30 * slope, 1) for slope in (U, V, -U)]
    assert not overfit.flatten(photographs).shared
    assert overfit.flatten(photographs, shared=True).shared
    assert overfit.flatten(np.array(photographs)).shared
    assert not overfit.flatten(np.array(photographs), shared=False).shared


def test_a_stacks_result_applies_to_a_later_image_and_blank_pages_stay(rng):
    colours = LIGHT[..., None] * [900, 500, 0]
    stack = np.array([rng.poisson(colours), 0 * colours, np.nan * colours, rng.poisson(colours)])
    result = overfit.flatten(stack)
    np.testing.assert_array_equal(result.corrected[1:3], stack[1:3])
    later = overfit.flatten(colours * (2 + U[..., None]), flat=result).corrected
    assert unevenness(later[..., 0] / (2 + U)) < 0.005
