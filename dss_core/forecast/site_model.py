"""A scenario made concrete: its sensor, noise and curves, and the scenes that it can produce."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from dss_core.arrays import Floats, Ints
from dss_core.emi.forward import Scenes, orientation
from dss_core.emi.library import find_item, fragments
from dss_core.emi.matching import Features, in_order
from dss_core.emi.noise import Noise, noise_for
from dss_core.emi.sensors import Sensor
from dss_core.forecast.scenario import Neighbours, Normal, Scenario, Target, ends

VIEW_RADIUS_M = 0.6  # an object further than this from an anomaly is not its neighbour
_LEAST_SEPARATION_M = 0.02
_PER_OBJECT = 8  # random numbers: class, depth, distance, dip, azimuth, bearing, member, roll
DIMENSIONS = 1 + 3 * _PER_OBJECT


@dataclass(frozen=True)
class SiteModel:
    """`curves` and `library` are in units of each channel's noise."""

    scenario: Scenario
    sensor: Sensor
    noise: Noise
    curves: Floats
    entries: dict[tuple[str, float], tuple[int, int]]  # item and scale: first curve, and how many
    library: Floats

    @property
    def features(self) -> Features:
        first, last = self.scenario.channels or (1, len(self.noise.std))
        return Features(first, (last,) * (1 if self.scenario.features == "L1" else 3))

    @property
    def max_objects(self) -> int:
        neighbours = self.scenario.neighbours
        return 1 + neighbours.count if neighbours and share_with_neighbours(neighbours) else 1

    def scenes(self, targets: Sequence[Target], u: Floats) -> Scenes:
        """One scene for each row of uniform numbers, with an object from `targets` at its heart."""
        neighbours, n = self.scenario.neighbours, self.max_objects
        own = u[:, 1 : 1 + n * _PER_OBJECT].reshape(len(u), n, _PER_OBJECT).transpose(1, 2, 0)
        objects = [self._objects(self.scenario.clutter if i else targets, own[i]) for i in range(n)]
        which, depth, axes = (np.stack(part, axis=1) for part in zip(*objects, strict=True))
        distance, bearing = own[:, 2].T.copy(), 2 * np.pi * own[:, 5].T
        distance[:, 0] = self.scenario.offset_m * np.sqrt(distance[:, 0])
        counts = np.ones(len(u), np.int64)
        if neighbours and n > 1:
            counts[u[:, 0] < share_with_neighbours(neighbours)] = n
            distance[:, 1:] = separations(neighbours, distance[:, 1:])
            if neighbours.placement != "own depth":
                depth[:, 1:] = depth[:, :1]
            if neighbours.placement == "above":  # or below, where there is no room above
                depth[:, 1] += np.where(distance[:, 1] <= depth[:, 0], -1, 1) * distance[:, 1]
                distance[:, 1] = 0
        places = np.stack([distance * np.cos(bearing), distance * np.sin(bearing), -depth], -1)
        places[:, 1:, :2] += places[:, :1, :2]
        return Scenes(counts, np.ascontiguousarray(places), axes, which, self.curves)

    def typical_scene(self, toi: Target | None = None) -> Scenes:
        """A TOI, by default the first, centred at its middle depth, with median neighbours."""
        u = np.full((1, DIMENSIONS), 0.5)
        own = u[0, 1:].reshape(3, _PER_OBJECT)
        u[0, 0] = own[0, 2] = own[:, 0] = own[:, 3] = own[:, 4] = own[:, 7] = 0
        own[:, 5] = [0, 0, 0.25]
        scene = self.scenes([toi or self.scenario.toi[0]], u)
        first, size = self.entries[self.scenario.clutter[0].item, self.scenario.clutter[0].scale]
        strengths = self.curves[first : first + size].sum(axis=(1, 2))
        scene.which[0, 1:] = first + np.argsort(strengths)[size // 2]
        return scene

    def _objects(self, targets: Sequence[Target], u: Floats) -> tuple[Ints, Floats, Floats]:
        pick = class_of(targets, u[0])
        first, size = np.array([self.entries[t.item, t.scale] for t in targets])[pick].T
        top, bottom = np.array([ends(t.depth_m) for t in targets], float)[pick].T
        fixed = np.array(
            [{"horizontal": 0, "vertical": np.pi / 2}.get(t.orientation, np.nan) for t in targets]
        )[pick]
        dip = np.where(np.isnan(fixed), np.arcsin(u[3]), fixed)
        axes = orientation(dip, 2 * np.pi * u[4], np.pi * u[7])
        return first + (size * u[6]).astype(np.int64), top + (bottom - top) * u[1], axes


def class_of(targets: Sequence[Target], u: Floats) -> Ints:
    counts = np.cumsum([target.count for target in targets])
    return np.searchsorted(counts, u * counts[-1], side="right")


@lru_cache(16)
def site_model(scenario: Scenario) -> SiteModel:
    sensor = scenario.placed_sensor()
    noise = noise_for(scenario.noise, sensor, scenario.noise_scale)
    tables: list[Floats] = []
    entries = {}
    for name, scale in dict.fromkeys((t.item, t.scale) for t in (*scenario.toi, *scenario.clutter)):
        item = find_item(name, scenario.library)
        curves = item.curves(sensor.time_ms)[None] if item else fragments(sensor.time_ms)
        entries[name, scale] = (sum(map(len, tables)), len(curves))
        tables.append(scale * curves / noise.std)
    curves = in_order(np.concatenate(tables))
    library = curves[sorted({entries[t.item, t.scale][0] for t in scenario.toi})]
    return SiteModel(scenario, sensor, noise, curves, entries, library)


def share_with_neighbours(neighbours: Neighbours) -> float:
    if neighbours.per_hectare is None:
        return neighbours.share or 0
    return float(-np.expm1(-neighbours.per_hectare / 1e4 * np.pi * VIEW_RADIUS_M**2))


def separations(neighbours: Neighbours, u: Floats) -> Floats:
    """Quantiles of the distance to a neighbour that is in view."""
    spread = neighbours.separation_m
    if spread is None:  # the nearest point of a Poisson process
        density = (neighbours.per_hectare or 0) / 1e4
        found = np.sqrt(-np.log1p(-u * share_with_neighbours(neighbours)) / (np.pi * density))
    elif isinstance(spread, Normal):
        low, high = ndtr((np.array([_LEAST_SEPARATION_M, 1]) - spread.mean) / spread.sd)
        found = spread.mean + spread.sd * ndtri(low + (high - low) * u)
    else:
        low, high = ends(spread)
        found = low + (high - low) * u
    return np.asarray(np.maximum(found, _LEAST_SEPARATION_M))
