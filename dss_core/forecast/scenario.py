"""What a site manager describes. These records are also the tables of a scenario's TOML file."""

from typing import Literal

from dss_core.emi.library import FRAGMENTS, MeasuredItem, find_item
from dss_core.emi.noise import MeasuredNoise, noise_for
from dss_core.emi.sensors import Sensor, find_sensor
from dss_core.errors import InputError, check_range
from dss_core.records import Record
from dss_core.stopdig.settings import COST_PER_DIG

MAX_DEPTH_M = 2.5
Range = float | tuple[float, float]  # a pair is a uniform range

Method = Literal["joint", "linear", "r6"]


def ends(values: Range) -> tuple[float, float]:
    return values if isinstance(values, tuple) else (values, values)


def _check_ends(name: str, values: Range, low: float, high: float) -> None:
    first, last = ends(values)
    check_range(name, first, low, high)
    check_range(name, last, low, high)
    if first > last:
        raise InputError(
            f"{name} runs from {first:g} down to {last:g}; give the smaller first.", field=name
        )


class Target(Record, frozen=True):
    """A class of TOI or of clutter.

    Parameters
    ----------
    item : a built-in item such as "37mm", one in the scenario's library, or "fragments".
    count : how many of them the site holds.
    depth_m : of the object's centre, in metres: one depth, or the ends of a uniform range.
    scale : a factor on the item's polarizabilities.
    orientation : of its long axis.
    """

    item: str
    count: int
    depth_m: Range
    scale: float = 1
    orientation: Literal["random", "horizontal", "vertical"] = "random"

    def check(self) -> None:
        check_range("count", self.count, 1, 1_000_000)
        _check_ends("depth_m", self.depth_m, 0, MAX_DEPTH_M)
        check_range("scale", self.scale, 0.001, 1000)

    def __str__(self) -> str:
        return self.item if self.scale == 1 else f"{self.item} × {self.scale:g}"


class Normal(Record, frozen=True):
    """A normal spread of separations, in metres."""

    mean: float
    sd: float


class Neighbours(Record, frozen=True):
    """Clutter in view beside an anomaly's own object.

    Parameters
    ----------
    share : of the anomalies that have a neighbour, from 0 to 1.
    separation_m : in metres: one distance, the ends of a uniform range, or a `Normal`.
    per_hectare : a density of objects, which sets both of those and so excludes them.
    placement : at the clutter's own depth, at the object's depth, or straight above the object.
    count : 1 or 2 neighbours.
    """

    share: float | None = None
    separation_m: Range | Normal | None = None
    per_hectare: float | None = None
    placement: Literal["own depth", "same depth", "above"] = "own depth"
    count: int = 1

    def check(self) -> None:
        check_range("count", self.count, 1, 2)
        if self.per_hectare is not None:
            check_range("per_hectare", self.per_hectare, 1, 100_000)
            if self.share is not None or self.separation_m is not None:
                raise InputError(
                    "per_hectare sets share and separation_m, so leave those out.",
                    field="per_hectare",
                )
        elif self.share is None or self.separation_m is None:
            raise InputError("Give share and separation_m, or give per_hectare.")
        else:
            check_range("share", self.share, 0, 1)
            if isinstance(self.separation_m, Normal):
                check_range("separation_m", self.separation_m.mean, 0.02, 1)
                check_range("separation_m.sd", self.separation_m.sd, 0.001, 1)
            else:
                _check_ends("separation_m", self.separation_m, 0.02, 1)


class Costs(Record, frozen=True):
    """Of one dig and of one cued measurement, in any one currency. These are placeholders."""

    dig: float = COST_PER_DIG
    cued: float = 35
    clutter_growth: float = 1.4  # factor on the clutter count for each 10 cm of clearance depth

    def check(self) -> None:
        check_range("dig", self.dig, 0, 1e9)
        check_range("cued", self.cued, 0, 1e9)
        check_range("clutter_growth", self.clutter_growth, 1, 3)


class Imperfections(Record, frozen=True):
    """How a simulated survey departs from the ideal. The sizes are illustrative guesses.

    Parameters
    ----------
    item_variation : the spread of an item's size about its library entry's, as a share. Each axis
        varies by half as much, and the decay by less.
    elongation : a factor on a whole item's length, along which it is three dipoles.
    soil : the soil's response, as a multiple of the noise. It varies between flags.
    noise_variation : the spread of the noise between flags, as a share.
    gain_error : the spread of receivers' gains and transmitters' currents, as a share.
    tilt_deg : the spread of the sensor's tilt, in degrees.
    off_flag_m : the farthest that the sensor stands from the flag, in metres.
    fragments : the mean number of small fragments in view of each anomaly.
    large_pieces : the share of the clutter that is large pieces of the munitions.
    """

    item_variation: float = 0.12
    elongation: float = 1
    soil: float = 2
    noise_variation: float = 0.25
    gain_error: float = 0.01
    tilt_deg: float = 2
    off_flag_m: float = 0.2
    fragments: float = 0.5
    large_pieces: float = 0.03

    def check(self) -> None:
        limits = {"elongation": 3, "soil": 100, "gain_error": 0.2, "tilt_deg": 20, "fragments": 3}
        for name in self.__struct_fields__:
            check_range(name, getattr(self, name), 0, limits.get(name, 1))


IDEAL: Literal["ideal"] = "ideal"


class Scenario(Record, frozen=True):
    """A site, and how it will be surveyed and classified. The fields are the TOML file's keys.

    Parameters
    ----------
    toi, clutter : 1 to 12 `Target` classes each.
    sensor : a built-in sensor's name, or a `Sensor`.
    height_m : of the sensor's base above the ground, in metres; by default, its usual height.
    offset_m : the farthest that an anomaly's object lies from the sensor's centre, in metres.
    noise, noise_scale : "quiet", "typical", "noisy" or a `MeasuredNoise`; and a factor on it.
    features : the ranking: "classifier", or the report's "L123" or "L1" match to the library.
    channels : the first and the last for those matches, counted from 1; by default, automatic.
    method : how a match's errors are predicted. "linear" and "r6" are the report's, and rougher.
    neighbours : clutter in view beside each anomaly's own object; by default, none.
    costs : the prices that digs and measurements are reckoned at.
    library : your own items, which a `Target` can then name.
    imperfections : those of the survey, or "ideal" for none. The forecast of a match has none.

    Examples
    --------
    >>> site = Scenario([Target("37mm", 20, (0.05, 0.3))], [Target("fragments", 300, 0.1)])
    >>> site.clearance_depth_m
    0.3
    """

    toi: tuple[Target, ...]
    clutter: tuple[Target, ...]
    sensor: str | Sensor = "MetalMapper"
    height_m: float | None = None
    offset_m: float = 0.1
    noise: str | MeasuredNoise = "typical"
    noise_scale: float = 1
    features: Literal["classifier", "L123", "L1"] = "classifier"
    channels: tuple[int, int] | None = None
    method: Method = "joint"
    neighbours: Neighbours | None = None
    costs: Costs = Costs()
    library: tuple[MeasuredItem, ...] = ()
    imperfections: Imperfections | Literal["ideal"] = Imperfections()

    def check(self) -> None:
        check_range("offset_m", self.offset_m, 0, 0.5)
        check_range("noise_scale", self.noise_scale, 0.001, 1000)
        sensor = self.placed_sensor()
        noise_for(self.noise, sensor)
        if self.channels:
            _check_ends("channels", self.channels, 1, len(sensor.time_ms))
        if len({item.name for item in self.library}) < len(self.library):
            raise InputError("library has two items of the same name.", field="library")
        for side in ("toi", "clutter"):
            targets: tuple[Target, ...] = getattr(self, side)
            if not 1 <= len(targets) <= 12:
                raise InputError(f"{side} has {len(targets)} classes; give 1 to 12.", field=side)
            for index, target in enumerate(targets):
                try:
                    if item := find_item(target.item, self.library):
                        item.curves(sensor.time_ms)
                    elif side == "toi":
                        raise InputError(f"item is '{FRAGMENTS}', which can only be clutter.")
                except InputError as error:
                    raise InputError(str(error), field=f"{side}.{index}.item") from error
        self._check_units()

    def placed_sensor(self) -> Sensor:
        return find_sensor(self.sensor).at_height(self.height_m)

    @property
    def has_built_in_units(self) -> bool:
        return isinstance(self.noise, str) or self.noise.to_built_in is not None

    @property
    def clearance_depth_m(self) -> float:
        return max(ends(target.depth_m)[1] for target in self.toi)

    @property
    def n_anomalies(self) -> int:
        return sum(target.count for target in (*self.toi, *self.clutter))

    @property
    def cost_of_digging_all(self) -> float:
        return self.n_anomalies * self.costs.dig

    def _check_units(self) -> None:
        inputs = {"the noise": self.noise} | {
            f"'{t.item}'": find_item(t.item, self.library) for t in (*self.toi, *self.clutter)
        }
        own = [name for name, each in inputs.items() if getattr(each, "to_built_in", 1) is None]
        if own and len(own) < len(inputs):
            other = next(name for name in inputs if name not in own)
            raise InputError(
                f"Units would be mixed: {own[0]} is in your units, but {other} is in the built-in "
                f"ones. Give {own[0]} a factor to the built-in units (to_built_in), or supply "
                "both the noise and every item yourself."
            )
