import tracemalloc

import numpy as np
import pytest
from scipy import ndimage

import overfit
from overfit.tools.flatfield.background import ROUNDS, find_background, window_sums

from ...properties.scenes import LEVEL, RECIPES, Recipe, field_error, illumination, objects, scene


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def ramp(low, high, rng, shape=(60, 80)):
    return np.linspace(low, high, shape[1]) + rng.standard_normal(shape)


@pytest.mark.parametrize("name", RECIPES)
def test_the_field_is_found_nearly_as_well_as_with_the_true_mask(name, rng):
    made = scene(name, rng, 192)
    found, told = overfit.flatten(made.image), overfit.flatten(made.image, ~made.objects)
    assert field_error(found.field, made.field) < 3 * field_error(told.field, made.field)
    assert found.field.mean() == pytest.approx(LEVEL, rel=0.01)


def test_the_result_is_as_defined_and_the_arguments_are_untouched(rng):
    made = scene("mixed", rng, 96)
    image, mask = made.image.copy(), ~made.objects
    result = overfit.flatten(image, mask)
    np.testing.assert_allclose(result.corrected, image / result.field * result.field.mean())
    np.testing.assert_array_equal(result.background, ~made.objects)
    np.testing.assert_array_equal(image, made.image)
    np.testing.assert_array_equal(mask, ~made.objects)
    assert result.field_std.shape == image.shape
    assert (result.field_std > 0).all()


@pytest.mark.parametrize("shape", [(40, 50), (700, 1100), (1, 300), (2000, 9)])
@pytest.mark.parametrize("degree", [3, "auto"])
def test_a_polynomial_field_is_recovered_exactly(shape, degree):
    v, u = np.ix_(*(np.linspace(-1, 1, n) for n in shape))
    field = 5 + u - v**2 + 0.5 * u**2 * v + 0.3 * u**3
    result = overfit.flatten(field, degree=degree)
    np.testing.assert_allclose(result.field, field, rtol=1e-6)
    assert result.degree == 3


def test_a_fixed_degree_is_the_least_squares_fit_of_the_core(rng):
    made = scene("dark", rng, 64)
    # Noise of one size everywhere, so that the pixels get very nearly the same weight.
    image = made.field + 20 * rng.choice([-1, 1], made.field.shape)
    points = np.argwhere(np.ones(image.shape))
    keep = ~made.objects.ravel()
    expected = overfit.fit(points[keep], image.ravel()[keep], 6).predict(points)
    result = overfit.flatten(image, ~made.objects, 6)
    np.testing.assert_allclose(result.field.ravel(), expected, rtol=1e-4)


def test_the_band_widens_for_a_stiff_surface_and_away_from_the_background(rng):
    made = scene("no objects", rng, 96)
    stiff = overfit.flatten(made.image, degree=1)
    assert np.mean(np.abs(stiff.field - made.field) <= 1.96 * stiff.field_std) > 0.9
    mask = np.ones(made.image.shape, bool)
    mask[:, 64:] = False
    std = overfit.flatten(made.image, mask).field_std
    assert std[:, -1].mean() > 10 * std[:, 30].mean()


def test_objects_finer_than_a_cell_do_not_shift_the_level(rng):
    field = illumination((1100, 1100), rng)
    specks = rng.random(field.shape) < 0.1
    result = overfit.flatten(field * (1 - 0.15 * specks) + 10 * rng.standard_normal(field.shape))
    assert np.abs(result.field / field - 1).mean() < 5e-4
    assert result.background[specks].mean() < 0.01


@pytest.mark.parametrize("radius", [0, 1, 2, 3, 7])
@pytest.mark.parametrize("shape", [(1, 4), (20, 31)])
def test_window_sums_are_a_convolution(radius, shape, rng):
    values = rng.integers(0, 20, shape) // 18
    expected = ndimage.convolve(values, np.ones((2 * radius + 1,) * 2), mode="constant")
    np.testing.assert_array_equal(window_sums(values, radius), expected)
    np.testing.assert_array_equal(window_sums(values > 0, radius), expected > 0)


def test_a_blurred_edge_is_not_taken_for_background(rng):
    field = illumination((256, 256), rng)
    contrast = ndimage.gaussian_filter(objects(Recipe(), field.shape, rng), 3)
    result = overfit.flatten(field * (1 + contrast) + 10 * rng.standard_normal(field.shape))
    assert np.abs(result.field / field - 1).mean() < 1e-3


@pytest.mark.parametrize("share", [0.2, 0.6])
def test_saturated_pixels_are_not_fitted(share, rng):
    v, u = np.ix_(*[np.linspace(-1, 1, 128)] * 2)
    field = 3 - u**2 - v**2
    field *= 4095 / np.quantile(field, 1 - share)
    image = np.minimum(field + 10 * rng.standard_normal(field.shape), 4095).round().astype("uint16")
    result = overfit.flatten(image)
    assert not result.background[image == 4095].any()
    np.testing.assert_allclose(result.field, field, rtol=0.01)


def test_a_clean_scan_is_left_alone_with_a_warning(rng):
    image = np.where(scene("text", rng, 96).objects[::-1] & (rng.random((96, 96)) < 0.3), 20, 255)
    with pytest.warns(UserWarning, match="background is saturated"):
        result = overfit.flatten(image.astype("uint8"))
    np.testing.assert_allclose(result.corrected, image, rtol=1e-5)


@pytest.mark.parametrize("value", [7, 0.25, 1e-200, 1e200])
def test_a_constant_image_is_left_alone(value):
    result = overfit.flatten(np.full((20, 30), value))
    np.testing.assert_allclose(result.corrected, value)
    assert result.degree == 0


@pytest.mark.parametrize(("photons", "side"), [(2, 200), (0.6, 600), (0.3, 400), (0.1, 800)])
def test_few_photons_give_an_unbiased_field(photons, side, rng):
    field = photons * illumination((side, side), rng) / LEVEL
    found = overfit.flatten(rng.poisson(field)).field
    assert found.mean() == pytest.approx(photons, rel=0.02)
    assert field_error(found, field) < 0.03


def test_noise_alone_does_not_lower_the_degree(rng):
    v, u = np.ix_(*[np.linspace(-1, 1, 200)] * 2)
    field = np.exp(-0.8 * (u**2 + v**2))
    found = overfit.flatten(field + 0.8 * rng.standard_normal(field.shape)).field
    assert field_error(found, field) < 0.08


def test_a_field_that_fades_to_black_is_refused(rng):
    field = 1000 * np.cos(np.linspace(0, np.pi / 2, 200)) ** 2
    with pytest.raises(ValueError, match="reaches zero"):
        overfit.flatten(field + 2 * rng.standard_normal((200, 200)))


def test_non_finite_pixels_are_ignored_and_preserved(rng):
    made = scene("dark", rng, 128)
    image = np.pad(made.image, ((90, 5), (5, 40)), constant_values=np.nan)
    image[100, 20:22] = np.inf, -np.inf
    result = overfit.flatten(image)
    missing = ~np.isfinite(image)
    np.testing.assert_array_equal(result.corrected[missing], image[missing])
    assert np.isfinite(result.corrected[~missing]).all()
    assert not result.background[missing].any()
    assert field_error(result.field[90:-5, 5:-40], made.field) < 0.005


@pytest.mark.parametrize("wild", [1e30, np.finfo("float32").min])
@pytest.mark.parametrize("where", [np.s_[3, 3], np.s_[:20]])
@pytest.mark.filterwarnings("error")
def test_a_huge_value_that_marks_missing_data_is_not_fitted(wild, where, rng):
    made = scene("dark", rng, 128)
    image = made.image.copy()
    image[where] = wild
    result = overfit.flatten(image)
    assert not result.background[where].any()
    assert field_error(result.field[20:], made.field[20:]) < 0.005


@pytest.mark.parametrize("lines", [(128, 1), (1, 128)])
def test_the_band_allows_for_noise_that_a_row_or_a_column_shares(lines, rng):
    def coverage(made):
        result = overfit.flatten(made.image + 20 * rng.standard_normal(lines))
        return np.mean(np.abs(result.field - made.field) <= 1.96 * result.field_std)

    assert np.mean([coverage(scene("dark", rng, 128)) for _ in range(10)]) > 0.85


def test_a_photograph_with_no_background_gets_a_positive_field_and_a_wide_band():
    result = overfit.flatten(pytest.importorskip("skimage.data").coffee()[..., 1])
    assert result.field.min() > 0
    assert np.median(1.96 * result.field_std / result.field) > 0.1


def test_a_black_surround_is_not_the_background(rng):
    image = ramp(100, 140, rng, (100, 100))
    outside = np.hypot(*np.ogrid[-50:50, -50:50]) > 44
    image[outside] = 0
    corrected = overfit.flatten(image).corrected
    assert corrected[~outside].std() < 1.1
    assert not corrected[outside].any()


def test_a_dark_frame_or_offset_is_taken_off_first(rng):
    image = scene("bright", rng, 64).image
    expected = overfit.flatten(image).corrected
    for dark in (100, rng.uniform(0, 500, image.shape)):
        np.testing.assert_allclose(overfit.flatten(image + dark, dark=dark).corrected, expected)


def test_an_unsigned_dark_frame_does_not_wrap(rng):
    image = ramp(100, 200, rng).astype("uint8")
    image[5, 5] = 3
    assert overfit.flatten(image, dark=np.full_like(image, 10)).corrected[5, 5] < 0


def test_an_additive_background_is_subtracted_even_through_zero(rng):
    spots = 50.0 * scene("dark", rng, 80).objects[:60]
    image = ramp(-40, 60, rng) + spots
    result = overfit.flatten(image, subtract=True)
    np.testing.assert_allclose(result.corrected, image - result.field + result.field.mean())
    assert np.std(result.corrected - spots) < 1.05


def test_each_channel_of_a_colour_image_is_corrected_by_itself(rng):
    red, green = ramp(100, 200, rng), ramp(60, 30, rng)
    result = overfit.flatten(np.dstack([red, green, 0 * red]))
    np.testing.assert_allclose(result.corrected[..., 0], overfit.flatten(red).corrected)
    np.testing.assert_allclose(result.field[..., 1], overfit.flatten(green).field)
    assert not result.corrected[..., 2].any()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda image: {"image": 0 * image}, "all zero"),
        (lambda image: {"image": np.nan * image}, "no finite pixel"),
        (lambda image: {"image": image - 150}, "reaches zero"),
        (lambda image: {"image": image - 100}, "reaches zero"),
        (lambda image: {"image": np.maximum(image - 120, 0), "subtract": False}, "reaches zero"),
        (lambda image: {"image": -image}, "reaches zero"),
        (lambda image: {"image": image[0]}, "rows, columns"),
        (lambda image: {"image": np.dstack([image] * 4)}, "leave out alpha"),
        (lambda image: {"image": [image, image[1:]]}, "must have one shape"),
        (lambda image: {"image": image > 150}, "not bool"),
        (lambda image: {"image": image[:2, :2]}, "too little background"),
        (lambda image: {"mask": image < 0}, "mask is empty"),
        (lambda image: {"mask": image.T > 0}, "mask's shape"),
        (lambda image: {"mask": image == image.min()}, "too little background"),
        (lambda image: {"mask": image < 105, "degree": 12}, "too one-sided"),
        (lambda image: {"dark": image[1:]}, "dark frame's shape"),
        (lambda image: {"dark": np.nan}, "too little background"),
        (lambda image: {"flat": image[1:]}, "flat's shape"),
        (lambda image: {"flat": np.nan * image}, "flat is all zero"),
        (lambda image: {"flat": image - 150}, "reaches zero"),
        (lambda image: {"degree": -1}, "degree must be"),
        (lambda image: {"degree": 2.5}, "degree must be"),
        (lambda image: {"degree": 99}, "degree must be"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_bad_input_is_refused_with_its_cause(change, cause, rng):
    image = ramp(100, 200, rng)
    with pytest.raises(ValueError, match=cause):
        overfit.flatten(**{"image": image, **change(image)})


def test_memory_stays_within_a_few_copies_of_the_image(rng):
    image = scene("dark", rng, 512).image.repeat(4, axis=0).repeat(4, axis=1)
    tracemalloc.start()
    overfit.flatten(image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * image.nbytes


def test_one_threshold_finds_the_text_of_a_photographed_page():
    skimage = pytest.importorskip("skimage")
    page = skimage.data.page()
    text = page < skimage.filters.threshold_sauvola(page, 25)

    def overlap(image):
        found = image < skimage.filters.threshold_otsu(image)
        return (found & text).sum() / (found | text).sum()

    assert overlap(page) < 0.5
    assert overlap(overfit.flatten(page).corrected) > 0.85


@pytest.mark.parametrize("subtract", [False, True])
def test_the_plot_shows_the_image_as_it_was(subtract, rng):
    image = scene("dark", rng, 64).image
    figure = overfit.flatten(image, subtract=subtract).plot()
    assert sum(bool(axes.get_title()) for axes in figure.axes) == 6
    np.testing.assert_allclose(figure.axes[0].images[0].get_array(), image)


def test_background_that_the_first_surface_missed_is_won_back():
    rng = np.random.default_rng([2830984160, 644566280])  # a scene whose start loses a quadrant
    rng.integers(5)
    made = scene("mixed", rng, 96)
    assert field_error(overfit.flatten(made.image).field, made.field) < 0.005


def test_a_surface_that_is_only_a_guess_admits_no_new_background():
    """Far from the background it crosses objects by chance, and they would then hold it there."""
    near = np.indices((40, 40))[1] < 20
    residuals = np.random.default_rng(0).normal(size=near.shape)
    variance = np.where(near, 0.01, 100)
    found = find_background(residuals, np.ones(near.shape), variance, near, 0.1, ROUNDS[0])
    assert found[near].mean() > 0.9
    assert not found[~near].any()
