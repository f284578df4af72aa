"""Noise from a user's soundings, which are (sounding, channel, pair)."""

from dataclasses import replace

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.emi.forward import Scenes, soundings
from dss_core.emi.inversion import invert_whitened
from dss_core.emi.kernels.locate import MODES
from dss_core.emi.matching import in_order
from dss_core.emi.noise import MeasuredNoise
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError

_MOST_CORRELATED_PAIRS = 128
_MOST_UNEXPLAINED = 0.25  # of the energy of soundings over a known item
_FEWEST, _MOST_STRAYS = 10, 0.1  # a number of such soundings, and a share of them
_CLEAR = 4  # times the energy of the noise


def without_outliers(backgrounds: Floats) -> Floats:
    """Drop a background that was taken over metal, or that holds a spike."""
    if len(backgrounds) < 3:
        return backgrounds
    scatter = np.mean((backgrounds - np.median(backgrounds, axis=0)) ** 2, axis=2)
    relative = np.mean(scatter / np.maximum(np.median(scatter, axis=0), 1e-300), axis=1)
    return np.asarray(backgrounds[relative < 4])


def background_std(backgrounds: Floats) -> Floats:
    """The scatter between soundings over empty ground, pooled over pairs."""
    if len(backgrounds) < 2:
        raise InputError(
            f"Noise needs at least 2 complete background soundings, not {len(backgrounds)}."
        )
    std = np.sqrt(backgrounds.var(axis=0, ddof=1, dtype=float).mean(axis=-1))
    if not np.all(std > 0):
        raise InputError(
            f"The backgrounds are identical at gate {np.argmin(std) + 1}, so they show no noise."
        )
    return np.asarray(std)


def noise_from_known_item(sensor: Sensor, data: Floats, curves: Floats, name: str) -> MeasuredNoise:
    """The effective noise: what is left once the item's known response is taken from each sounding.

    Place and orientation are fitted for each sounding, and one gain for all. The gain also puts
    the noise in the units of `curves`. Faint soundings, and a few strays, are left out.
    """
    if (n_given := len(data)) < _FEWEST:
        raise InputError(
            f"Correlated noise needs at least {_FEWEST} complete soundings, not {n_given}."
        )
    std = np.sqrt(np.mean(data**2, axis=(0, 2))) / 100  # a first weighting, refined below
    if not np.all(std > 0):
        raise InputError("The soundings are zero throughout at some gates.")
    unlike = f"The soundings do not look like one {name} under a {sensor.name}"
    data = data[_clear_soundings(sensor, data / std[:, None])]
    if len(data) < _FEWEST:
        raise InputError(f"{unlike}: {len(data)} show a clear object, and {_FEWEST} are needed.")
    for _ in range(2):
        gain, residual, is_stray = _less_the_item(sensor, data, curves, std)
        if not gain > 0 or is_stray.mean() > _MOST_STRAYS:
            raise InputError(
                f"{unlike}: {is_stray.sum():,} of {len(data):,} are of something else. For a "
                "whole survey, take the noise from its backgrounds."
            )
        residual = residual[~is_stray]
        std = np.sqrt(np.mean(residual**2, axis=(0, 2)))
    residual /= std[:, None]
    by_gate = _shrunk_covariance(residual.mT.reshape(-1, len(std)))
    by_pair = (
        _shrunk_covariance(residual.reshape(-1, sensor.n_pairs))
        if sensor.n_pairs <= _MOST_CORRELATED_PAIRS
        else None
    )
    basis = f"inferred from {len(residual)} of {n_given} soundings of a {name}"
    return MeasuredNoise(
        tuple(sensor.time_ms.tolist()), tuple((std / gain).tolist()), by_gate, by_pair, basis=basis
    )


def _less_the_item(
    sensor: Sensor, data: Floats, curves: Floats, std: Floats
) -> tuple[float, Floats, Bools]:
    """The gain, what the item leaves of each sounding, and which are of another object."""
    n, whitened = len(data), data / std[:, None]
    fits = invert_whitened(sensor, whitened, 1)
    scenes = Scenes(
        counts=np.ones(n, np.int64),
        locations_m=fits.locations[:, 0],
        axes=fits.axes[:, 0],
        which=np.zeros((n, 1), np.int64),
        curves=in_order(curves[None] / std) * std,
    )
    predicted = soundings(sensor, scenes) / std[:, None]
    gains = np.sum(predicted * whitened, axis=(1, 2)) / np.sum(predicted**2, axis=(1, 2))
    gain = float(np.median(gains))
    unexplained = whitened - gain * predicted
    residual = _after_refitting(sensor, scenes, unexplained, std) * std[:, None]
    return gain, residual, _is_another_object(whitened, unexplained, fits.chi_square[:, 0])


def _clear_soundings(sensor: Sensor, data: Floats) -> Ints:
    """A faint one is too ill-located for the item's response to be taken from it.

    The later gates may hold only noise in any sounding, so the first third decide.
    """
    early = data[:, : max(data.shape[1] // 3, MODES)]
    noise = invert_whitened(sensor, early, 1).chi_square[:, 0]
    return np.flatnonzero(np.sum(early**2, axis=(1, 2)) > _CLEAR * noise)


def _is_another_object(data: Floats, residual: Floats, noise: Floats) -> Bools:
    """Where the known item leaves a quarter of the signal, and twice the noise besides.

    `noise` is the energy that a free dipole leaves.
    """
    energy, left = (np.sum(each**2, axis=(1, 2)) for each in (data, residual))
    return np.asarray(left - 2 * noise > _MOST_UNEXPLAINED * (energy - noise))


def _after_refitting(sensor: Sensor, scenes: Scenes, residual: Floats, std: Floats) -> Floats:
    """Take out what a small shift or turn would explain: that is the fit's error, not noise."""
    here, slopes = soundings(sensor, scenes), []
    for nudge in 1e-5 * np.eye(3):
        shifted = replace(scenes, locations_m=scenes.locations_m + nudge)
        turned = replace(scenes, axes=scenes.axes + np.cross(nudge, scenes.axes))
        slopes += [
            ((soundings(sensor, each) - here) / std[:, None]).astype("f4")
            for each in (shifted, turned)
        ]
    jacobian, flat = (
        np.stack(slopes, -1).reshape(len(here), -1, 6),
        residual.reshape(len(here), -1, 1),
    )
    # A turn about a symmetric item's axis changes nothing, hence the cut-off.
    return np.asarray(
        (flat - jacobian @ (np.linalg.pinv(jacobian, 1e-4) @ flat)).reshape(residual.shape)
    )


def _shrunk_covariance(rows: Floats) -> tuple[tuple[float, ...], ...]:
    """Drawn slightly towards the identity, so that few samples still give a full-rank matrix."""
    n, size = rows.shape
    weight = max(size / (n + size), 0.01)
    covariance = (1 - weight) * rows.T @ rows / n + weight * np.eye(size)
    return tuple(map(tuple, covariance.round(4).tolist()))
