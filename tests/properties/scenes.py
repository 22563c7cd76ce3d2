"""Unevenly lit scenes whose illumination is known, and is not a polynomial."""

from dataclasses import dataclass

import numpy as np
import scipy

LEVEL = 1000.0


@dataclass(frozen=True)
class Recipe:
    """What a scene holds. Contrasts and Gaussian noise are shares of the background level."""

    contrasts: tuple = (-0.5,)
    coverage: float = 0.15
    layout: str = "discs"  # or "border", "text"
    radius: float = 0.035  # of a typical disc, as a share of the shorter side
    noise: str = "white"  # or "poisson", "correlated"
    sigma: float = 0.02
    aspect: float = 1.0


RECIPES = {
    "dark": Recipe(),
    "faint": Recipe(contrasts=(-0.04,)),
    "fainter than the noise": Recipe(contrasts=(0.015,)),
    "bright": Recipe(contrasts=(1.0,)),
    "mixed": Recipe(contrasts=(-0.5, 0.6), coverage=0.25),
    "40% dark": Recipe(coverage=0.4),
    "40% bright": Recipe(contrasts=(0.3,), coverage=0.4),
    "large": Recipe(contrasts=(-0.3,), coverage=0.25, radius=0.12),
    "text": Recipe(contrasts=(-0.75,), layout="text"),
    "border": Recipe(layout="border", radius=0.07),
    "poisson": Recipe(contrasts=(1.5,), noise="poisson", sigma=0.15),
    "correlated": Recipe(noise="correlated"),
    "quiet": Recipe(sigma=0.002),
    "no objects": Recipe(coverage=0.0),
    "non-square": Recipe(aspect=3.0),
}


@dataclass(frozen=True)
class Scene:
    image: np.ndarray
    field: np.ndarray
    objects: np.ndarray


def scene(name, rng, side=256):
    """The scene of that name in RECIPES, with about side × side pixels."""
    recipe = RECIPES[name]
    shape = round(side / recipe.aspect**0.5), round(side * recipe.aspect**0.5)
    field = illumination(shape, rng)
    contrast = objects(recipe, shape, rng)
    return Scene(photograph(recipe, field * (1 + contrast), rng), field, np.abs(contrast) > 0.005)


def illumination(shape, rng):
    """An off-centre Gaussian beam, a lens's cos⁴ fall-off, or a tilted lamp with a hot spot."""
    v, u = np.ix_(*(np.linspace(-1, 1, n) for n in shape))
    centre = rng.uniform(-0.35, 0.35, 2)
    r2 = (u - centre[0]) ** 2 + rng.uniform(0.7, 1.3) * (v - centre[1]) ** 2
    angle, phase = rng.uniform(0, 2 * np.pi, 2)
    along = np.cos(angle) * u + np.sin(angle) * v
    kind = rng.integers(3)
    if kind == 0:
        field = 0.25 + np.exp(-r2 / rng.uniform(0.9, 2.0))
    elif kind == 1:
        field = (1 + r2 / rng.uniform(2.5, 5.0)) ** -2
    else:
        field = 1 + 0.25 * np.tanh(1.5 * along) + 0.35 * np.exp(-r2 / rng.uniform(0.3, 0.6))
    field = field * (1 + 0.03 * np.sin(rng.uniform(2, 4) * along + phase))
    return LEVEL * field / field.mean()


def objects(recipe, shape, rng):
    """Each pixel's contrast with the background, blurred as by a lens."""
    drawn = _text(recipe, shape, rng) if recipe.layout == "text" else _discs(recipe, shape, rng)
    return scipy.ndimage.gaussian_filter(drawn, 0.7)


def lattice(side, step=12):
    """Equal discs in rows and columns: each pixel has its disc's number from 1, or 0."""
    rows, columns = np.indices((side, side))
    return scipy.ndimage.label(
        np.hypot(rows % step - step // 2, columns % step - step // 2) < step / 4
    )[0]


def spread(image, labels):
    """The standard deviation of the labelled objects' mean levels, over their mean."""
    levels = scipy.ndimage.mean(image, labels, range(1, labels.max() + 1))
    return levels.std() / levels.mean()


def texture(shape, width, rng):
    """A random surface with a variance of 1, smooth over about this width."""
    smooth = scipy.ndimage.gaussian_filter(rng.standard_normal(shape), width, mode="wrap")
    return smooth / smooth.std()


def photograph(recipe, light, rng):
    """The light as a noisy camera records it."""
    if recipe.noise == "poisson":
        per_photon = LEVEL * recipe.sigma**2
        return per_photon * rng.poisson(light / per_photon)
    noise = rng.standard_normal(light.shape)
    if recipe.noise == "correlated":
        noise = scipy.ndimage.gaussian_filter(noise, 2.0, mode="wrap")
        noise /= noise.std()
    return light + LEVEL * recipe.sigma * noise


def field_error(estimate, field):
    """The RMS error as a share of the field's mean, after the best global gain."""
    gain = np.vdot(estimate, field) / np.vdot(estimate, estimate)
    return float(np.sqrt(np.mean((gain * estimate - field) ** 2)) / field.mean())


def _discs(recipe, shape, rng):
    contrast = np.zeros(shape)
    covered = 0
    while covered < recipe.coverage * contrast.size:
        radius = max(1.5, recipe.radius * min(shape) * rng.uniform(0.5, 1.5))
        centre = rng.uniform(0, shape)
        if recipe.layout == "border":
            axis = rng.integers(2)
            centre[axis] = rng.integers(2) * shape[axis]
        box = tuple(
            slice(max(0, int(c - radius)), min(n, int(c + radius) + 1))
            for c, n in zip(centre, shape, strict=True)
        )
        rows, columns = np.ogrid[box]
        inside = np.hypot(rows - centre[0], columns - centre[1]) < radius
        covered += np.count_nonzero(contrast[box][inside] == 0)
        contrast[box][inside] = rng.choice(recipe.contrasts) * rng.uniform(0.8, 1.2)
    return contrast


def _text(recipe, shape, rng):
    """Lines of seven-segment letters, in strokes one pixel wide for each 256 of the height."""
    stroke = max(1, shape[0] // 256)
    ink = np.zeros([-(-n // stroke) for n in shape])
    bars = [np.s_[row, 0:5] for row in (0, 4, 8)]
    stems = [np.s_[row : row + 5, column] for row in (0, 4) for column in (0, 4)]
    for top in range(5, ink.shape[0] - 12, 15):
        for left in range(5, ink.shape[1] - 9, 7):
            if rng.random() < 0.85:
                for segment in bars + stems:
                    if rng.random() < 0.65:
                        ink[top:, left:][segment] = recipe.contrasts[0]
    return np.kron(ink, np.ones((stroke, stroke)))[: shape[0], : shape[1]]
