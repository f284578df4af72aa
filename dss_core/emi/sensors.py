"""Sensors as arrangements of loops. The built-in ones are the files in data/sensors."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import msgspec
import numpy as np
from msgspec.structs import replace

from dss_core.arrays import Floats
from dss_core.errors import InputError, check_range, look_up
from dss_core.records import Record

Point = tuple[float, float, float]

_CIRCLE_CORNERS = 24
_MAX_PAIRS = 1000


class Loops(Record, frozen=True):
    """Squares or circles, one for each centre and axis; or one polygon, by its corners."""

    centres_m: tuple[Point, ...] = ()
    axes: str = "z"
    side_m: float | None = None
    diameter_m: float | None = None
    corners_m: tuple[Point, ...] = ()
    strength: float = 1  # current times turns, or a receiver's gain, relative to the MetalMapper

    def check(self) -> None:
        sizes = [size for size in (self.side_m, self.diameter_m) if size is not None]
        if len(sizes) + bool(self.corners_m) != 1 or bool(sizes) != bool(self.centres_m):
            raise InputError("Give centres_m with either side_m or diameter_m, or give corners_m.")
        if not self.axes or set(self.axes) - set("xyz"):
            raise InputError(f"axes is '{self.axes}'; use the letters x, y and z.", field="axes")
        check_range("strength", self.strength, 1e-6, 1e6)
        for size in sizes:
            check_range("side_m" if self.side_m is not None else "diameter_m", size, 0.005, 10)
        for value in np.ravel([*self.centres_m, *self.corners_m]):
            check_range("a coordinate", value, -10, 10)
        if self.corners_m and not (
            len(self.corners_m) <= 100 and area(np.array(self.corners_m)) > 1e-6
        ):
            raise InputError("corners_m must be 3 to 100 corners that enclose an area.")

    def polygons(self) -> Iterator[tuple[str, Floats]]:
        """Each loop's axis and corners, anticlockwise about that axis."""
        if self.corners_m:
            normal = np.cross(self.corners_m, np.roll(self.corners_m, -1, axis=0)).sum(axis=0)
            yield "xyz"[np.abs(normal).argmax()], np.array(self.corners_m, float)
            return
        n = 4 if self.side_m else _CIRCLE_CORNERS
        wanted = self.side_m**2 if self.side_m else np.pi * (self.diameter_m or 0) ** 2 / 4
        angles = 2 * np.pi * (np.arange(n) + 0.5) / n
        radius = np.sqrt(2 * wanted / (n * np.sin(2 * np.pi / n)))  # the polygon has the same area
        flat = radius * np.column_stack([np.zeros(n), np.cos(angles), np.sin(angles)])
        for centre in self.centres_m:
            for axis in self.axes:
                yield axis, np.roll(flat, "xyz".index(axis), axis=1) + centre


def area(corners: Floats) -> float:
    return float(np.linalg.norm(np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0)) / 2)


class LogGates(Record, frozen=True):
    first: float
    last: float
    count: int


class Sensor(Record, frozen=True):
    """Loop heights are measured up from `height_m`. Every receiver hears every transmitter."""

    name: str
    height_m: float
    gates_ms: LogGates | tuple[float, ...]
    transmitters: tuple[Loops, ...]
    receivers: tuple[Loops, ...]
    stations_m: tuple[tuple[float, float], ...] = ((0, 0),)  # where a moving head is put down
    basis: str = "Supplied by the user."

    def check(self) -> None:
        gates = self.gates_ms
        check_range(
            "the number of gates",
            gates.count if isinstance(gates, LogGates) else len(gates),
            6,
            200,
        )
        ends = (gates.first, gates.last) if isinstance(gates, LogGates) else gates
        if not (np.all(np.diff(ends, prepend=0) > 0) and ends[-1] <= 1000):
            raise InputError("gates_ms must be positive, rising, and at most 1,000.")
        check_range("the number of transmitter-receiver pairs", self.n_pairs, 24, _MAX_PAIRS)
        for value in np.ravel(self.stations_m):
            check_range("a station's coordinate", value, -10, 10)
        loops = (*self.transmitters, *self.receivers)
        lowest = min(corners[:, 2].min() for each in loops for _, corners in each.polygons())
        check_range("height_m", self.height_m, round(0.005 - lowest, 4), 2)

    @property
    def time_ms(self) -> Floats:
        gates = self.gates_ms
        if isinstance(gates, LogGates):
            return np.geomspace(gates.first, gates.last, gates.count)
        return np.array(gates, float)

    @property
    def receiver_axes(self) -> list[str]:
        return [axis for loops in self.receivers for axis, _ in loops.polygons()]

    @property
    def n_transmitters(self) -> int:
        """A transmitter counts once at each station."""
        return len(self.stations_m) * sum(
            1 for loops in self.transmitters for _ in loops.polygons()
        )

    @property
    def n_pairs(self) -> int:
        return self.n_transmitters * len(self.receiver_axes)

    def placed(self, kind: tuple[Loops, ...]) -> list[tuple[Floats, float]]:
        """Corners over the ground, and strength, of each loop at each station."""
        return [
            (corners + np.array([x, y, self.height_m]), loops.strength)
            for x, y in self.stations_m
            for loops in kind
            for _, corners in loops.polygons()
        ]

    def at_height(self, height_m: float | None) -> "Sensor":
        return self if height_m is None else replace(self, height_m=height_m)


@cache
def built_in_sensors() -> dict[str, Sensor]:
    folder = files("dss_core.emi") / "data" / "sensors"
    sensors = [msgspec.toml.decode(file.read_bytes(), type=Sensor) for file in folder.iterdir()]
    return {sensor.name: sensor for sensor in sorted(sensors, key=lambda sensor: sensor.name)}


def find_sensor(sensor: str | Sensor) -> Sensor:
    return sensor if isinstance(sensor, Sensor) else look_up("sensor", sensor, built_in_sensors())
