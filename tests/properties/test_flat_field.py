"""The flat field.

Dividing out uneven illumination is a fit like any other: a surface, through the pixels of the
background. These laws are of `overfit.flatten` alone, and say what the answer may depend on,
and what it must leave as it was.
"""

import numpy as np

import overfit
from overfit_laws import expect

from .scenes import (
    LEVEL,
    RECIPES,
    illumination,
    lattice,
    objects,
    photograph,
    scene,
    spread,
    texture,
)

ORDER = 930
SIDE = 96
CLEAR = ("dark", "bright", "mixed", "text", "non-square")  # objects that stand well out of noise


def any_scene(rng):
    return scene(rng.choice(CLEAR), rng, SIDE)


def root_mean_square(values):
    return np.sqrt(np.mean(values**2))


def expect_same_field(observed, result, what):
    """Rounding can tip a pixel across a threshold: a change far inside the standard error."""
    difference = root_mean_square(observed - result.field)
    expect.at_most(
        difference, 0.25 * root_mean_square(result.field_std), f"the RMS change in {what}"
    )


def test_scaling_the_image_scales_the_field(rng):
    """A longer exposure multiplies the field by the same factor, and changes nothing else.

    Least squares is linear in the pixels, and every threshold is a multiple of the noise measured
    in the image itself. So no step has a unit of brightness of its own.
    """
    image = any_scene(rng).image
    result = overfit.flatten(image)
    for gain in 10 ** rng.uniform([-12, 1], [-1, 12]):
        scaled = overfit.flatten(gain * image).field / gain
        expect_same_field(scaled, result, f"the field under a gain of {gain:.3g}")


def test_flips_and_transposes_commute_with_flattening(rng):
    """The field of a mirrored or transposed image is the mirrored or transposed field.

    The polynomials of one total degree are the same set after either change. It remains for the
    blocks that are averaged or left out to be laid the same way from every side.
    """
    image = any_scene(rng).image[1:, : -rng.integers(1, 9)]
    result = overfit.flatten(image)
    for turn in (np.flipud, np.fliplr, np.transpose):
        turned_back = turn(overfit.flatten(turn(image)).field)
        expect_same_field(turned_back, result, f"the field under {turn.__name__}")


def test_an_evenly_lit_image_is_left_alone(rng):
    """With no shading to remove, the image changes by a small part of its noise.

    All that a surface could then follow is objects and noise, which is overfitting. The objects
    are not fitted, and held-out blocks show that following the noise predicts nothing.
    """
    recipe = RECIPES[rng.choice(CLEAR)]
    contrast = objects(recipe, (SIDE, SIDE), rng)
    image = photograph(recipe, LEVEL * (1 + contrast), rng)
    change = root_mean_square(overfit.flatten(image).corrected - image)
    expect.at_most(change, 0.25 * recipe.sigma * LEVEL, "the RMS change to an evenly lit image")


def test_a_specimen_is_not_taken_for_lighting(rng):
    """An evenly lit specimen that leaves no background changes by little of its own contrast.

    A surface can follow a coarse texture, and held-out blocks half agree, since each resembles its
    neighbours. But the band is then nearly as wide as the surface is uneven, so little is applied.
    """
    images = LEVEL * np.exp([0.6 * texture((SIDE, SIDE), 4.5, rng) for _ in range(7)])
    changes = [np.std(overfit.flatten(each).corrected - each) / each.std() for each in images]
    expect.at_most(np.median(changes), 0.1, "the median RMS change, over the specimen's contrast")


def test_a_second_pass_changes_almost_nothing(rng):
    """Flattening a flattened image changes it by under a twentieth of what the first pass did.

    The first pass leaves residuals that the same polynomials cannot explain. The second sees a
    slightly different background and noise, so it is a projection nearly, though not exactly.
    """
    image = any_scene(rng).image
    once = overfit.flatten(image).corrected
    twice = overfit.flatten(once).corrected
    first, second = root_mean_square(once - image), root_mean_square(twice - once)
    expect.at_most(second, first / 20, "the RMS change made by the second pass")


def test_flattening_never_widens_the_spread_of_equal_objects(rng):
    """Equal objects come out no less equal, whether the background is a gain or added light.

    Under a gain their contrast is proportional to the field, and over haze it is constant. Dividing
    by haze would make them as uneven as the haze is. The slope of log contrast against log field
    tells the two apart, and in between, the nearer of 1 and 0 leaves the smaller spread.
    """
    field, discs = illumination((SIDE, SIDE), rng), lattice(SIDE)
    for slope in (0, rng.random(), 1):
        contrast = 8 * LEVEL * (field / LEVEL) ** slope
        image = photograph(RECIPES["bright"], field + contrast * (discs > 0), rng)
        after = spread(overfit.flatten(image).corrected, discs)
        expect.at_most(
            after, spread(image, discs), f"the objects' spread at a slope of {slope:.2f}"
        )


def test_a_gradient_in_one_page_of_a_stack_survives(rng):
    """One instrument has one field, so what only one page shows is the specimen's, and stays.

    A field fitted to that page alone would take the gradient for lighting: it overfits, since it
    would not predict the other pages. Their median does, and each page keeps its own level.
    """
    field = illumination((SIDE, SIDE), rng)
    specimens = rng.uniform(1, 5, (5, 1, 1)) * np.ones(field.shape)
    specimens[rng.integers(5)] *= np.linspace(0.6, 1.4, SIDE)
    stack = photograph(RECIPES["quiet"], specimens * field, rng)
    error = root_mean_square(overfit.flatten(stack).corrected / (LEVEL * specimens) - 1)
    expect.at_most(error, 0.01, "the RMS error of the pages, as a share of their level")


def test_a_poorly_known_field_leaves_grey_grey(rng):
    """Where stained tissue hides the lighting, grey pixels stay grey.

    A field for each channel would follow the stain, differently in each, and the differences would
    be colours. So unless all three are well known, one correction serves them all.
    """
    stain = np.maximum(texture((SIDE, SIDE), 3, rng) + 0.5, 0)
    image = LEVEL * np.exp(-stain[..., None] * [0.3, 0.6, 1.0])
    image += 0.02 * LEVEL * rng.standard_normal((SIDE, SIDE, 1))
    glass = overfit.flatten(image).corrected[stain == 0]
    expect.at_most(np.ptp(glass, axis=1), 1e-9 * LEVEL, "the tint of the bare glass")
