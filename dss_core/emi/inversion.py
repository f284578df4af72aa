"""Inverting soundings for dipoles."""

from functools import lru_cache

import numpy as np

from dss_core.arrays import Bools, Floats
from dss_core.emi.forward import coils_of
from dss_core.emi.kernels.dipole import Coils, design_at
from dss_core.emi.kernels.invert import MAX_STARTS, Fits, invert_soundings
from dss_core.emi.noise import Noise
from dss_core.emi.sensors import Sensor


@lru_cache(8)
def _search_grid(sensor: Sensor, ignored: bytes) -> tuple[Coils, Floats, Floats]:
    """The coils, trial places for a first guess, and an orthonormal basis of a dipole at each."""
    patterns = np.frombuffer(ignored).reshape(-1, sensor.n_pairs).copy()
    coils = coils_of(sensor)._replace(ignored=patterns)
    across = np.linspace(-0.44, 0.44, 5)
    grid = np.array([(x, y, -depth) for depth in (0.05, 0.22, 0.5) for x in across for y in across])
    designs = design_at(coils, grid).reshape(len(grid), 6, -1)
    return coils, grid, np.ascontiguousarray(np.linalg.qr(designs.mT).Q.mT)


def invert_whitened(
    sensor: Sensor,
    data: Floats,
    max_objects: int,
    *,
    every_model: bool = False,
    ignored: Floats | None = None,
    near: Floats | None = None,
) -> Fits:
    """Invert (sounding, channel, pair) data that are in units of each channel's noise.

    Models of up to `max_objects` are tried until one fits, or all of them if `every_model`.
    `ignored` holds orthonormal patterns over the pairs, which have been taken out of the data.
    `near` holds locations that an earlier fit found, shaped like the result's, to spare the search.
    """
    n, channels, _ = data.shape
    by_object = (n, max_objects, max_objects)  # sounding, model, object
    fits = Fits(
        locations=np.full((*by_object, 3), np.nan) if near is None else near.copy(),
        axes=np.full((*by_object, 3, 3), np.nan),
        polarizabilities=np.full((*by_object, 3, channels), np.nan),
        linear_std=np.full((*by_object, 3), np.nan),
        chi_square=np.full((n, max_objects), np.nan),
        chosen=np.zeros(n, np.int64),
        starts=np.full((n, max_objects, MAX_STARTS, max_objects, 3), np.nan),
    )
    invert_soundings(
        *_search_grid(sensor, b"" if ignored is None else ignored.tobytes()),
        np.ascontiguousarray(data, float),
        every_model,
        fits,
    )
    return fits


def chosen_polarizabilities(fits: Fits) -> Floats:
    """(sounding, object, axis, channel) of each chosen model; all NaN where inversion failed."""
    return np.asarray(
        fits.polarizabilities[np.arange(len(fits.chosen)), np.maximum(fits.chosen - 1, 0)]
    )


def poor_fits(fits: Fits, noise: Noise, pairs: int) -> Bools:
    """Soundings that no model fitted to within the noise: five deviations above its chi-square."""
    channels = len(noise.std)
    variance = 2.0
    for factor, size in ((noise.gate_factor, channels), (noise.pair_factor, pairs)):
        variance *= size if factor is None else np.sum((factor @ factor.T) ** 2)
    best = np.fmin.reduce(fits.chi_square, axis=1)
    return ~(best < channels * pairs + 5 * np.sqrt(variance))
