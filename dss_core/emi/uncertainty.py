"""Uncertainty of principal polarizabilities, by three methods (MR-2226, section 2).

Curves and results are in units of each channel's noise.
"""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from dss_core.arrays import Floats, Ints
from dss_core.emi.forward import Scenes, coils_of
from dss_core.emi.kernels import linearised
from dss_core.emi.kernels.dipole import design_at
from dss_core.emi.noise import Noise
from dss_core.emi.sensors import Sensor

METHODS = {"joint": linearised.JOINT, "linear": linearised.LINEAR, "r6": linearised.INVERSE_SIXTH}


@lru_cache(4)
def _normals(channels: int, seed: int) -> Floats:
    return np.random.default_rng(seed).standard_normal((2048, 19, max(channels, 9)))


def noise_pool(sensor: Sensor, noise: Noise, seed: int = 0) -> Floats:
    """Noise for `draw_estimates`, drawn once and shared between scenes."""
    if noise.is_white:
        return _normals(len(noise.std), seed)
    return noise.draw(np.random.default_rng(seed), 512, sensor.n_pairs)


def draw_estimates(
    sensor: Sensor, scenes: Scenes, noise: Noise, method: str, pool: Floats, picks: Ints
) -> tuple[Floats, Floats]:
    """(scene, draw, object, axis, channel) estimates, and (scene, object, xyz) location spreads."""
    objects = scenes.which.shape[1]
    estimates = np.full((*picks.shape, objects, *scenes.curves.shape[1:]), np.nan)
    spread = np.zeros((len(scenes), objects, 3))
    linearised.draw_estimates(
        coils_of(sensor),
        scenes.counts,
        scenes.locations_m,
        scenes.axes,
        scenes.curves,
        scenes.which,
        METHODS[method],
        float(sensor.height_m),
        pool,
        noise.is_white,
        picks % len(pool),
        spread,
        estimates,
    )
    return estimates, spread


def polarizability_std(sensor: Sensor, scene: Scenes, noise: Noise, method: str) -> Floats:
    """(object, axis, channel) standard deviations for one scene.

    The joint method's Gaussian is sampled, so that the sorting of near-equal axes is included.
    """
    n, pool = scene.counts[0], noise_pool(sensor, noise)
    if method == "joint":
        estimates, _ = draw_estimates(
            sensor, scene, noise, method, pool, np.arange(len(pool))[None]
        )
        return np.asarray(estimates[0, :, :n].std(axis=0))
    places_m, axes = scene.locations_m[0, :n], scene.axes[0, :n]
    curves = scene.curves[scene.which[0, :n]]
    variance = linear_variance(sensor, places_m, axes, noise)[..., None]
    if method == "linear":
        return np.sqrt(variance * np.ones_like(curves))
    ray_m = places_m - [0, 0, sensor.height_m]
    distance_m = np.linalg.norm(ray_m, axis=1)
    along = (places_m, axes, curves, ray_m / distance_m[:, None])
    spread_m = linearised.spread_along(coils_of(sensor), *map(np.ascontiguousarray, along))  # eq. 9
    relative = spread_m / distance_m
    nodes, weights = np.polynomial.hermite_e.hermegauss(7)  # exact for the moments of eq. 13
    sixth = (1 + relative[:, None] * nodes) ** 6
    weights /= weights.sum()
    scaling = (sixth - (sixth @ weights)[:, None]) ** 2 @ weights
    return np.asarray(np.sqrt(variance + scaling[:, None, None] * curves**2))  # eq. 12


def linear_variance(sensor: Sensor, locations_m: Floats, axes: Floats, noise: Noise) -> Floats:
    """Eq. 2 to 4, turned to each object's axes: (object, axis), the same at every channel."""
    inverse = np.linalg.pinv(design_at(coils_of(sensor), np.ascontiguousarray(locations_m)).T)
    x, y, z = np.moveaxis(axes, -1, 0)
    along = np.stack([x * x, y * y, z * z, 2 * x * y, 2 * x * z, 2 * y * z], -1)
    rows = along @ inverse.reshape(len(axes), 6, -1)
    return np.asarray(
        np.sum((rows if noise.pair_factor is None else rows @ noise.pair_factor) ** 2, -1)
    )


def lognormal_interval(
    mean: Floats, std: Floats, confidence: float = 0.99
) -> tuple[Floats, Floats]:
    """Unlike a normal interval, it stays positive."""
    width = np.sqrt(np.log1p((std / mean) ** 2))
    median, factor = mean * np.exp(-(width**2) / 2), np.exp(ndtri((1 + confidence) / 2) * width)
    return median / factor, median * factor
