"""Noise from a user's soundings, which are (sounding, channel, pair)."""

from dataclasses import replace

import numpy as np

from dss_core.arrays import Floats
from dss_core.emi.forward import Scenes, soundings
from dss_core.emi.inversion import invert_whitened
from dss_core.emi.matching import in_order
from dss_core.emi.noise import MeasuredNoise
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError

_MOST_CORRELATED_PAIRS = 128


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
    the noise in the units of `curves`.
    """
    if len(data) < 10:
        raise InputError(f"Correlated noise needs at least 10 complete soundings, not {len(data)}.")
    std = np.sqrt(np.mean(data**2, axis=(0, 2))) / 100  # a first weighting, refined below
    if not np.all(std > 0):
        raise InputError("The soundings are zero throughout at some gates.")
    for _ in range(2):
        fits = invert_whitened(sensor, data / std[:, None], 1)
        n = len(data)
        known = in_order(curves[None] / std) * std
        scenes = Scenes(
            np.ones(n, np.int64),
            fits.locations[:, 0],
            fits.axes[:, 0],
            np.zeros((n, 1), np.int64),
            known,
        )
        predicted = soundings(sensor, scenes)
        weighted = predicted / std[:, None] ** 2
        gain = np.median(
            np.sum(weighted * data, axis=(1, 2)) / np.sum(weighted * predicted, axis=(1, 2))
        )
        residual = (
            _after_refitting(sensor, scenes, (data - gain * predicted) / std[:, None], std)
            * std[:, None]
        )
        std = np.sqrt(np.mean(residual**2, axis=(0, 2)))
    if not (gain > 0 and np.sum(residual**2) < 0.25 * np.sum(data**2)):
        raise InputError(f"The soundings do not look like one {name} under a {sensor.name}.")
    residual /= std[:, None]
    by_gate = _shrunk_covariance(residual.mT.reshape(-1, len(std)))
    by_pair = (
        _shrunk_covariance(residual.reshape(-1, sensor.n_pairs))
        if sensor.n_pairs <= _MOST_CORRELATED_PAIRS
        else None
    )
    basis = f"inferred from {len(data)} soundings of a {name}"
    return MeasuredNoise(
        tuple(sensor.time_ms.tolist()), tuple((std / gain).tolist()), by_gate, by_pair, basis=basis
    )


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
