"""A scenario made concrete: its sensor, noise and curves, and the scenes that it can produce."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from dss_core.arrays import Floats, Ints
from dss_core.emi.forward import Scenes, orientation
from dss_core.emi.library import find_item, fragments
from dss_core.emi.matching import in_order
from dss_core.emi.noise import Noise, noise_for
from dss_core.emi.sensors import Sensor
from dss_core.forecast.scenario import Neighbours, Normal, Scenario, Target, ends

VIEW_RADIUS_M = 0.6  # an object further than this from an anomaly is not its neighbour
_LEAST_SEPARATION_M = 0.02
_MOST_OBJECTS = 3
_FIXED_DIPS = {"horizontal": 0, "vertical": np.pi / 2}


class _Quantiles(NamedTuple):
    """The uniform numbers, from 0 to 1, that fix one object. Each is an array over scenes."""

    target: Floats  # which of the classes, in proportion to their counts
    depth: Floats
    distance: Floats  # from the sensor's centre; for a neighbour, from the anomaly's own object
    dip: Floats
    azimuth: Floats
    bearing: Floats  # the direction of that distance
    member: Floats  # which curve of a class that has many, as fragments do
    roll: Floats


class _Objects(NamedTuple):
    """One object in each scene."""

    curve: Ints  # its entry in `SiteModel.curves`
    depth_m: Floats
    axes: Floats


# One number says whether a scene has neighbours; the rest are the _Quantiles of each object.
DIMENSIONS = 1 + _MOST_OBJECTS * len(_Quantiles._fields)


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
    def munitions(self) -> dict[str, Floats]:
        """The (axis, gate) curves of the TOI by name, in the scenario's units."""
        first = {str(each): self.entries[each.item, each.scale][0] for each in self.scenario.toi}
        return {name: self.noise.std * self.curves[at] for name, at in first.items()}

    @property
    def max_objects(self) -> int:
        neighbours = self.scenario.neighbours
        return 1 + neighbours.count if neighbours and share_with_neighbours(neighbours) else 1

    def scenes(self, targets: Sequence[Target], u: Floats) -> Scenes:
        """One scene for each row of DIMENSIONS uniform numbers.

        Its own object is one of `targets`, and lies evenly within `offset_m` of the sensor's
        centre, at r = offset_m sqrt(u). Any neighbours are drawn from the clutter.
        """
        by_object = u[:, 1:].reshape(len(u), _MOST_OBJECTS, len(_Quantiles._fields))
        own, *others = (_Quantiles(*by_object[:, i].T) for i in range(self.max_objects))
        objects = [self._objects(targets, own)]
        offset_m = self.scenario.offset_m * np.sqrt(own.distance)
        centre_m = _across(offset_m, own.bearing)
        places = [np.column_stack([centre_m, -objects[0].depth_m])]
        counts = np.ones(len(u), np.int64)

        if neighbours := self.scenario.neighbours:
            counts[u[:, 0] < share_with_neighbours(neighbours)] = self.max_objects
            for index, quantiles in enumerate(others):
                objects.append(self._objects(self.scenario.clutter, quantiles))
                distance_m = separations(neighbours, quantiles.distance)
                depth_m = objects[-1 if neighbours.placement == "own depth" else 0].depth_m
                if neighbours.placement == "above" and index == 0:
                    has_room = distance_m <= depth_m  # or else it goes below
                    depth_m = np.where(has_room, depth_m - distance_m, depth_m + distance_m)
                    distance_m = np.zeros(len(u))
                beside_m = centre_m + _across(distance_m, quantiles.bearing)
                places.append(np.column_stack([beside_m, -depth_m]))

        return Scenes(
            counts=counts,
            locations_m=np.stack(places, axis=1),
            axes=np.stack([each.axes for each in objects], axis=1),
            which=np.stack([each.curve for each in objects], axis=1),
            curves=self.curves,
        )

    def typical_scene(self, toi: Target | None = None) -> Scenes:
        """A TOI, by default the first, centred at its middle depth, with median neighbours."""
        middling = {"target": 0, "depth": 0.5, "dip": 0, "azimuth": 0, "member": 0.5, "roll": 0}
        objects = [
            middling | {"distance": 0, "bearing": 0},
            middling | {"distance": 0.5, "bearing": 0},
            middling | {"distance": 0.5, "bearing": 0.25},  # a quarter turn from the other
        ]
        with_neighbours = 0
        u = [with_neighbours, *(each[name] for each in objects for name in _Quantiles._fields)]
        scene = self.scenes([toi or self.scenario.toi[0]], np.array([u]))

        clutter = self.scenario.clutter[0]
        first, size = self.entries[clutter.item, clutter.scale]
        strengths = self.curves[first : first + size].sum(axis=(1, 2))
        scene.which[0, 1:] = first + np.argsort(strengths)[size // 2]
        return scene

    def _objects(self, targets: Sequence[Target], u: _Quantiles) -> _Objects:
        """Depths are uniform. A dip of arcsin(u) spreads the long axis evenly over the sphere."""
        pick = class_of(targets, u.target)
        first, size = np.array([self.entries[t.item, t.scale] for t in targets])[pick].T
        top_m, bottom_m = np.array([ends(t.depth_m) for t in targets], float)[pick].T
        fixed_dip = np.array([_FIXED_DIPS.get(t.orientation, np.nan) for t in targets])[pick]
        dip = np.where(np.isnan(fixed_dip), np.arcsin(u.dip), fixed_dip)
        return _Objects(
            curve=first + (size * u.member).astype(np.int64),
            depth_m=top_m + (bottom_m - top_m) * u.depth,
            axes=orientation(dip, azimuth=2 * np.pi * u.azimuth, roll=np.pi * u.roll),
        )


def _across(distance_m: Floats, turns: Floats) -> Floats:
    """x and y, from a distance and a bearing in whole turns."""
    bearing = 2 * np.pi * turns
    return np.column_stack([distance_m * np.cos(bearing), distance_m * np.sin(bearing)])


def class_of(targets: Sequence[Target], u: Floats) -> Ints:
    """The class at each quantile u, where each has a share in proportion to its count."""
    counts = np.cumsum([target.count for target in targets])
    return np.searchsorted(counts, u * counts[-1], side="right")


@lru_cache(16)
def site_model(scenario: Scenario) -> SiteModel:
    """Each item's curves at the sensor's gates, over the noise. The TOI are the library."""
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
    return SiteModel(
        scenario=scenario,
        sensor=sensor,
        noise=noise,
        curves=curves,
        entries=entries,
        library=library,
    )


def share_with_neighbours(neighbours: Neighbours) -> float:
    """As given; or, for a density d per square metre and a view of radius R, 1 - exp(-d pi R^2)."""
    if neighbours.per_hectare is None:
        return neighbours.share or 0
    return float(-np.expm1(-neighbours.per_hectare / 1e4 * np.pi * VIEW_RADIUS_M**2))


def separations(neighbours: Neighbours, u: Floats) -> Floats:
    """The distance r, in metres, to a neighbour that is in view, at each quantile u.

    density d    the nearest point of a Poisson process: 1 - exp(-d pi r^2) = u share
    normal       cut off at 0.02 m and at 1 m
    range        uniform between its ends
    """
    spread = neighbours.separation_m
    if spread is None:
        density = (neighbours.per_hectare or 0) / 1e4
        found = np.sqrt(-np.log1p(-u * share_with_neighbours(neighbours)) / (np.pi * density))
    elif isinstance(spread, Normal):
        low, high = ndtr((np.array([_LEAST_SEPARATION_M, 1]) - spread.mean) / spread.sd)
        found = spread.mean + spread.sd * ndtri(low + (high - low) * u)
    else:
        low, high = ends(spread)
        found = low + (high - low) * u
    return np.asarray(np.maximum(found, _LEAST_SEPARATION_M))
