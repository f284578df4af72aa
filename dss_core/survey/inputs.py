"""A survey as it has been read: soundings to invert, or polarizabilities found elsewhere."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import numpy as np

from dss_core.arrays import Bools, Floats, Ints
from dss_core.emi.sensors import Sensor
from dss_core.errors import InputError
from dss_core.survey.anomalies import Anomalies, Batch
from dss_core.survey.background import Background
from dss_core.survey.drift import Drift
from dss_core.survey.repairs import Repair, Wiring

_BATCH_VALUES = 170_000  # 64 MetalMapper soundings
_SATURATED_VALUES = 8


class FaultySurvey(InputError):
    """A fault of the whole recording, with the repair that would undo it if there is one."""

    def __init__(self, fault: str, repair: str | None) -> None:
        self.fault, self.repair = f"{fault} Nothing can be ranked as it is.", repair
        otherwise = f', or if the field log bears it out, give --repair "{repair}" REASON'
        super().__init__(f"{self.fault} Measure again{otherwise if repair else ''}.")


@dataclass(frozen=True, kw_only=True)
class Survey:
    """What `read_survey` returns: either `Soundings` or `Polarizabilities`."""

    name: str
    ids: list[str] = field(repr=False)
    time_ms: Floats = field(repr=False)
    to_built_in: float | None  # multiplies its values into the built-in units; None if unknown
    easting: Floats | None = field(default=None, repr=False)
    northing: Floats | None = field(default=None, repr=False)
    synthetic: bool = False
    warnings: tuple[str, ...] = ()  # about what could not be used


@dataclass(frozen=True, kw_only=True)
class Polarizabilities(Survey):
    anomalies: Anomalies = field(repr=False)


@dataclass(frozen=True)
class Setup:
    """How soundings were taken."""

    sensor: Sensor = field(repr=False)  # at its height, with the survey's gates
    height_from: str  # where that height came from, as a phrase
    background: Background = field(repr=False)
    drift: float | None = None  # of the background, over its noise; None if it cannot be told
    nearest_in: str | None = None  # "time" or "place", if the nearest backgrounds are used
    repairs: tuple[Repair, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Soundings(Survey):
    setup: Setup
    backgrounds: Floats = field(repr=False)  # the complete ones, as (sounding, gate, pair)
    read: Callable[[int, int], Floats] = field(repr=False)  # a slice, as (sounding, gate, pair)
    wiring: Wiring = field(repr=False)
    # These are over soundings.
    names: list[str] = field(repr=False)  # the ID of each
    flag: Ints = field(repr=False)  # into `ids`, or -1 over a known item; a flag may have several
    known_item: list[str] = field(repr=False)  # what lies under it, or empty for an anomaly
    number: Ints = field(repr=False)  # its place in the order of recording, from 1
    stood_m: Floats = field(repr=False)  # (sounding, easting and northing), or NaN
    heading_deg: Floats = field(repr=False)  # of the sensor's y axis, east of north, or NaN
    drift: Drift | None = field(default=None, repr=False)  # that is taken off

    @property
    def is_accepted(self) -> Bools:
        """The analyst vouches for these soundings, though they may differ from the rest."""
        accepted = [c.covers(self.number) for c in self.wiring.changes if c.action == "accept"]
        return np.any([np.zeros(len(self.number), bool), *accepted], axis=0)

    def batch(self, start: int, stop: int) -> Batch:
        """These soundings, ready to invert."""
        recorded, background = self.read(start, stop), self.setup.background
        never_changes = np.all(recorded == recorded[:, :1], axis=1)  # (sounding, pair)
        size = np.abs(recorded)
        n_largest = np.sum(size == size.max(axis=(1, 2), keepdims=True), axis=(1, 2))
        if self.drift:
            recorded = recorded - self.drift.at(start, stop)
        return Batch(
            sensor=self.setup.sensor,
            std=background.std,
            data=recorded - background.mean,
            windows=background.windows,
            dead=never_changes.any(axis=1),
            saturated=n_largest >= _SATURATED_VALUES,
            empty=background.could_give(recorded),
            log_noise=background.log_noise(recorded),
        )


class Batches(Sequence[Batch]):
    """All of a survey's soundings. A batch is read only when it is asked for."""

    def __init__(self, survey: Soundings) -> None:
        self._survey = survey
        self._size = max(1, _BATCH_VALUES // survey.setup.background.mean.size)

    def __len__(self) -> int:
        return ceil(len(self._survey.flag) / self._size)

    def __getitem__(self, index: Any) -> Any:
        if not 0 <= index < len(self):
            raise IndexError(index)
        return self._survey.batch(index * self._size, (index + 1) * self._size)
