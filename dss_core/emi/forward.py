"""Objects under a sensor, and the soundings that they give."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.emi.kernels.dipole import Coils, add_soundings
from dss_core.emi.sensors import Sensor, area


@lru_cache(32)
def coils_of(sensor: Sensor) -> Coils:
    transmitters, receivers = sensor.placed(sensor.transmitters), sensor.placed(sensor.receivers)
    polygons = [corners for corners, _ in transmitters + receivers]
    gains = [strength for _, strength in transmitters] + [
        gain / area(corners) for corners, gain in receivers
    ]
    stations = len(sensor.stations_m)
    listening = len(receivers) // stations
    station = np.arange(len(transmitters)) // (len(transmitters) // stations)
    ends = np.cumsum([len(corners) for corners in polygons])
    return Coils(
        corners=np.concatenate(polygons),
        ends=ends,
        gains=np.array(gains, float),
        first_receiver=len(transmitters) + listening * station,
        receivers=listening,
        ignored=np.zeros((0, len(transmitters) * listening)),
    )


@dataclass(frozen=True)
class Scenes:
    """Groups of objects, one group for each sounding. Arrays run over (scene, object, ...)."""

    counts: Ints  # how many of a scene's objects are present
    locations_m: Floats
    axes: Floats  # rows are unit vectors along L1, L2 and L3
    which: Ints  # each object's entry in `curves`
    curves: Floats  # (entry, axis, channel)

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, at: slice | Ints) -> "Scenes":
        return Scenes(
            self.counts[at], self.locations_m[at], self.axes[at], self.which[at], self.curves
        )

    @classmethod
    def single(cls, locations_m: Floats, axes: Floats, curves: Floats) -> "Scenes":
        """One scene, from arrays over its objects."""
        n = len(locations_m)
        arrays = [np.array(each, float, order="C") for each in (locations_m, axes, curves)]
        return cls(np.array([n]), arrays[0][None], arrays[1][None], np.arange(n)[None], arrays[2])


def soundings(sensor: Sensor, scenes: Scenes, background: Floats | None = None) -> Floats:
    """(scene, channel, pair), in the units of the curves; added to `background` in place."""
    coils = coils_of(sensor)
    shape = (len(scenes), scenes.curves.shape[2], len(coils.first_receiver) * coils.receivers)
    out = np.zeros(shape) if background is None else background
    add_soundings(
        coils, scenes.counts, scenes.locations_m, scenes.axes, scenes.curves, scenes.which, out
    )
    return out


def orientation(dip: Floats, azimuth: Floats, roll: Floats) -> Floats:
    """(..., axis, xyz) for a long axis that dips below the horizontal; angles in radians."""
    along = np.stack(
        [np.cos(dip) * np.cos(azimuth), np.cos(dip) * np.sin(azimuth), -np.sin(dip)], -1
    )
    level = np.stack([-np.sin(azimuth), np.cos(azimuth), np.zeros_like(azimuth)], -1)
    second = np.cos(roll)[..., None] * level + np.sin(roll)[..., None] * np.cross(along, level)
    return np.stack([along, second, np.cross(along, second)], -2)
