"""What an analyst says was wrong with a recording, in a few set phrases, and how it is undone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from msgspec.structs import replace

from dss_core.arrays import Bools, Floats, Ints
from dss_core.emi.sensors import Loops, Sensor
from dss_core.errors import InputError, check_range, check_said

Action = Literal["multiply", "swap", "leave out", "accept", "ignore times"]
LoopKind = Literal["transmitter", "receiver"]

PHRASES = (
    "multiply all by -1",
    "multiply receiver 6 by 2",
    "swap transmitters 1 with 2",
    "leave out receiver 6",
    "accept",
    "ignore times",
)
_LOOPS = r"(?P<kind>transmitter|receiver)s? (?P<loops>\d+(?: \d+)*)"
_STRETCH = r"(?: in soundings (?P<first>\d+) to (?P<last>\d+))?"
_FORMS: dict[Action, str] = {
    "multiply": rf"multiply (?:all|{_LOOPS}) by (?P<factor>[-+]?\d*\.?\d+(?:e[-+]?\d+)?){_STRETCH}",
    "swap": rf"swap {_LOOPS} with (?P<partners>\d+(?: \d+)*){_STRETCH}",
    "leave out": rf"leave out {_LOOPS}",
    "accept": rf"accept{_STRETCH}",
    "ignore times": "ignore times",
}


@dataclass(frozen=True)
class Repair:
    """A correction of the soundings, on the analyst's word. The ranking's record keeps it.

    Parameters
    ----------
    what : such as "multiply all by -1 in soundings 161 to 320". A fault's message suggests one.
    reason : how the analyst knows, such as an entry in the field log.
    """

    what: str
    reason: str

    def __post_init__(self) -> None:
        Change.of(self.what)
        check_said("The reason for a repair", self.reason)


@dataclass(frozen=True)
class Change:
    """A repair as it is applied. Loops and soundings are counted from 1, as users count them."""

    action: Action
    kind: LoopKind | None = None  # None is every loop
    loops: tuple[int, ...] = ()
    partners: tuple[int, ...] = ()  # that those are swapped with
    factor: float = 1
    stretch: tuple[int, int] | None = None  # its first and last sounding; None is all of them

    @classmethod
    def of(cls, text: str) -> "Change":
        words = " ".join(text.casefold().replace("\N{MINUS SIGN}", "-").split())
        for action, form in _FORMS.items():
            if found := re.fullmatch(form, words):
                part = {name: value for name, value in found.groupdict().items() if value}
                return cls(
                    action=action,
                    kind=part.get("kind"),  # type: ignore[arg-type]
                    loops=tuple(map(int, part.get("loops", "").split())),
                    partners=tuple(map(int, part.get("partners", "").split())),
                    factor=float(part.get("factor", 1)),
                    stretch=(int(part["first"]), int(part["last"])) if "first" in part else None,
                )
        raise InputError(
            f"The repair '{text[:80]}' is not understood. Write it like one of these: "
            f"{'; '.join(PHRASES)}. To multiply, swap or accept only a stretch, add "
            "'in soundings 161 to 320'."
        )

    def __str__(self) -> str:
        loops, partners = (" ".join(map(str, each)) for each in (self.loops, self.partners))
        which = f"{self.kind}{'s' * (len(self.loops) > 1)} {loops}" if self.kind else "all"
        phrases = {
            "multiply": f"multiply {which} by {self.factor:.2g}",
            "swap": f"swap {which} with {partners}",
            "leave out": f"leave out {which}",
        }
        where = " in soundings {} to {}".format(*self.stretch) if self.stretch else ""
        return phrases.get(self.action, self.action) + where

    def check(self, sensor: Sensor, n_soundings: int) -> None:
        n_loops = sensor.n_transmitters if self.kind == "transmitter" else len(sensor.receiver_axes)
        named = [*self.loops, *self.partners]
        for loop in named:
            check_range(f"The {self.kind} to repair", loop, 1, n_loops)
        if len({*named}) < len(named) or len(self.partners) not in (0, len(self.loops)):
            raise InputError(f"In '{self}', name each loop once, and as many on either side.")
        check_range("The size of a repair's factor", abs(self.factor), 1e-12, 1e12)
        if self.stretch:
            check_range("The first sounding to repair", self.stretch[0], 1, n_soundings)
            check_range(
                "The last sounding to repair", self.stretch[1], self.stretch[0], n_soundings
            )

    def covers(self, numbers: Ints) -> Bools:
        """Which of the soundings with these numbers. A background has the number 0."""
        first, last = self.stretch or (0, np.inf)
        return np.asarray((numbers >= first) & (numbers <= last))

    def applied_to(self, values: Floats, sensor: Sensor) -> Floats:
        """For (..., pair) values."""
        by_loop = values.reshape(
            *values.shape[:-1], sensor.n_transmitters, len(sensor.receiver_axes)
        )
        axis = -2 if self.kind == "transmitter" else -1
        loops, partners = (np.array(each, int) - 1 for each in (self.loops, self.partners))
        order, gains = np.arange(by_loop.shape[axis]), np.ones(by_loop.shape[axis])
        gains[loops if self.kind else ...] = self.factor
        if self.action == "swap":
            order[loops], order[partners] = partners, loops
        changed = np.moveaxis(by_loop, axis, -1)[..., order] * gains
        return np.moveaxis(changed, -1, axis).reshape(values.shape)


@dataclass(frozen=True)
class Wiring:
    """From the loops of the sensor that recorded a file to those that are used."""

    recorded_by: Sensor
    changes: tuple[Change, ...] = ()
    # For a change whose fault spared the sensor's own response: that, as (gate, pair).
    spared: Mapping[Change, Floats] = field(default_factory=dict)

    def in_use(self, kind: LoopKind) -> Ints:
        """The numbers of the loops that are not left out."""
        n = self._shape[kind == "receiver"]
        left_out = [c.loops for c in self.changes if (c.action, c.kind) == ("leave out", kind)]
        return np.setdiff1d(1 + np.arange(n), [loop for loops in left_out for loop in loops])

    @property
    def pairs(self) -> Ints:
        """Those in use, as places among the recorded pairs."""
        transmitters, receivers = self.in_use("transmitter") - 1, self.in_use("receiver") - 1
        return np.ravel(transmitters[:, None] * self._shape[1] + receivers)

    @property
    def sensor(self) -> Sensor:
        """Without the loops that are left out. A head that is moved loses whole stations."""
        sensor, kept = self.recorded_by, self.in_use("transmitter") - 1
        if len(self.pairs) == sensor.n_pairs:
            return sensor
        stations, loops = np.divmod(kept, sensor.n_transmitters // len(sensor.stations_m))
        if len({*stations}) * len({*loops}) != len(kept):
            raise InputError("Leave a transmitter out at every station, or a station out whole.")
        return replace(
            sensor,
            stations_m=[sensor.stations_m[each] for each in np.unique(stations)],
            transmitters=_only(sensor.transmitters, np.unique(loops)),
            receivers=_only(sensor.receivers, self.in_use("receiver") - 1),
        )

    def repaired(self, values: Floats, numbers: Ints) -> Floats:
        """(sounding, gate, pair) values of the pairs in use, from those that were recorded."""
        if not self.changes:
            return values
        values = values.copy()
        for change in self.changes:
            covered, spared = change.covers(numbers), self.spared.get(change, 0)
            values[covered] = change.applied_to(values[covered] - spared, self.recorded_by) + spared
        return np.ascontiguousarray(values[..., self.pairs])

    def as_recorded(self, values: Floats) -> Floats:
        """(..., pair) values in the recorded layout, with NaN for the pairs that are left out."""
        whole = np.full((*values.shape[:-1], self.recorded_by.n_pairs), np.nan)
        whole[..., self.pairs] = values
        return whole

    @property
    def _shape(self) -> tuple[int, int]:
        return self.recorded_by.n_transmitters, len(self.recorded_by.receiver_axes)


def _only(tables: Sequence[Loops], kept: Ints) -> list[Loops]:
    """These loops, counted from 0, each as a table of its own."""
    single = [
        Loops(corners_m=tuple(map(tuple, corners.tolist())), strength=table.strength)
        for table in tables
        for _, corners in table.polygons()
    ]
    return [single[each] for each in kept]
