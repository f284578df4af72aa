"""The public face of the forward model and the inversion: one sounding, checked once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dss_core.arrays import Floats
from dss_core.emi.forward import Scenes, orientation, soundings
from dss_core.emi.inversion import invert_whitened, poor_fits
from dss_core.emi.library import built_in_items
from dss_core.emi.noise import Noise, noise_for
from dss_core.emi.sensors import Sensor, find_sensor
from dss_core.emi.uncertainty import draw_estimates, noise_pool
from dss_core.errors import InputError, check_range, look_up


@dataclass(frozen=True)
class Buried:
    """A library item. Dip is below the horizontal; azimuth runs from x towards y."""

    item: str
    x_m: float
    y_m: float
    depth_m: float
    dip_deg: float = 0
    azimuth_deg: float = 0


@dataclass(frozen=True)
class Dipole:
    location_m: Floats  # x, y and z; z is up and zero at the ground
    location_std_m: Floats
    axes: Floats  # rows are unit vectors along L1, L2 and L3
    polarizabilities: Floats  # (axis, channel)
    polarizability_std: Floats

    @property
    def depth_m(self) -> float:
        return -float(self.location_m[2])


@dataclass(frozen=True)
class Inversion:
    sensor: Sensor
    objects: list[Dipole]
    predicted: Floats  # in the shape of the sounding
    reduced_chi_square: float
    fits_the_noise: bool


def _noise(noise: str | ArrayLike, sensor: Sensor) -> Noise:
    if isinstance(noise, str):
        return noise_for(noise, sensor)
    std = np.asarray(noise, float)
    if std.shape != sensor.time_ms.shape or not np.all((std > 0) & np.isfinite(std)):
        raise InputError(
            f"noise needs a standard deviation above zero for each of {len(sensor.time_ms)} gates."
        )
    return Noise(std)


def simulate_sounding(
    objects: Sequence[Buried],
    sensor: str | Sensor = "MetalMapper",
    *,
    noise: str | ArrayLike | None = None,
    seed: int = 0,
) -> Floats:
    """A (transmitter, receiver, gate) sounding in the built-in units, with noise if it is given."""
    sensor = find_sensor(sensor)
    check_range("the number of objects", len(objects), 1, 100)
    for each in objects:
        check_range("depth_m", each.depth_m, 0, 10)
    dip, azimuth = np.radians([(each.dip_deg, each.azimuth_deg) for each in objects]).T
    curves = np.array(
        [look_up("item", each.item, built_in_items()).curves(sensor.time_ms) for each in objects]
    )
    places = np.array([(each.x_m, each.y_m, -each.depth_m) for each in objects])
    data = soundings(sensor, Scenes.single(places, orientation(dip, azimuth, 0 * dip), curves))[0].T
    if noise is not None:
        data = data + _noise(noise, sensor).std * np.random.default_rng(seed).standard_normal(
            data.shape
        )
    return data.reshape(sensor.n_transmitters, -1, data.shape[1])


def invert(
    sounding: ArrayLike,
    sensor: str | Sensor = "MetalMapper",
    *,
    noise: str | ArrayLike,
    objects: int | None = None,
) -> Inversion:
    """Invert a (transmitter, receiver, gate) sounding whose background has been subtracted.

    `noise` is a preset's name, or a standard deviation for each gate in the sounding's units.
    `objects` fixes their number at 1, 2 or 3; by default the data choose it.
    """
    sensor, data = find_sensor(sensor), np.asarray(sounding, float)
    model = _noise(noise, sensor)
    shape = (sensor.n_transmitters, len(sensor.receiver_axes), len(model.std))
    if data.shape != shape:
        raise InputError(f"The sounding has shape {data.shape}; {sensor.name} gives {shape}.")
    if not (np.isfinite(data).all() and data.any()):
        raise InputError("The sounding must be finite numbers, not all zero.")
    if objects not in (None, 1, 2, 3):
        raise InputError(f"objects is {objects}; give 1, 2, 3 or None.")
    whitened = (data / model.std).reshape(-1, shape[2]).T
    fits = invert_whitened(sensor, whitened[None], objects or 3, every_model=bool(objects))
    n = objects or int(fits.chosen[0])
    if not n or np.isnan(fits.chi_square[0, n - 1]):
        raise InputError("The sounding cannot be inverted: its values overflow against this noise.")
    places, axes, curves = (
        part[0, n - 1, :n] for part in (fits.locations, fits.axes, fits.polarizabilities)
    )
    scene = Scenes.single(places, axes, curves)
    draws, spread = draw_estimates(
        sensor, scene, model, "joint", noise_pool(sensor, model), np.arange(400)[None]
    )
    std = draws[0].std(axis=0)
    dipoles = [
        Dipole(places[i], spread[0, i], axes[i], curves[i] * model.std, std[i] * model.std)
        for i in range(n)
    ]
    own = fits._replace(chi_square=fits.chi_square[:, n - 1 : n])
    return Inversion(
        sensor,
        sorted(dipoles, key=lambda dipole: -dipole.polarizabilities[0, 0]),
        soundings(sensor, scene)[0].T.reshape(shape) * model.std,
        float(own.chi_square[0, 0] / (shape[2] * (sensor.n_pairs - 6 * n) - 3 * n)),
        not poor_fits(own, model, sensor.n_pairs)[0],
    )
