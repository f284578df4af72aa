"""A whole survey made from a scenario, with its ground truth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from msgspec import structs

from dss_core.arrays import Bools, Floats
from dss_core.emi.forward import soundings
from dss_core.errors import check_range
from dss_core.forecast.faults import RAISED, RAISED_BY_M, Fault
from dss_core.forecast.field_survey import FieldSurvey
from dss_core.forecast.scenario import Imperfections, Scenario
from dss_core.forecast.site_model import DIMENSIONS, SiteModel, site_model

_BACKGROUNDS, _BATCH = 30, 256
_GROUND_RESPONSE = 20  # times the noise, which the backgrounds must take out


@dataclass(frozen=True)
class SimulatedSite:
    scenario: Scenario
    seed: int
    ids: list[str]
    classes: np.ndarray  # into the TOI, then the clutter
    easting: Floats
    northing: Floats
    fault: Fault | None = None

    @classmethod
    def of(cls, scenario: Scenario, seed: int = 0, fault: Fault | None = None) -> "SimulatedSite":
        check_range("seed", seed, 0, 2**32)
        rng, n = np.random.default_rng(seed), scenario.n_anomalies
        sizes = [target.count for target in (*scenario.toi, *scenario.clutter)]
        places = rng.uniform(0, np.sqrt(n * 20), (2, n)).round(2)
        return cls(
            scenario,
            seed,
            [f"S-{i + 1:05}" for i in range(n)],
            rng.permutation(np.repeat(np.arange(len(sizes)), sizes)),
            easting=places[0],
            northing=places[1],
            fault=fault,
        )

    @property
    def model(self) -> SiteModel:
        return site_model(self.scenario)

    @property
    def toi(self) -> Bools:
        return np.asarray(self.classes < len(self.scenario.toi))

    @property
    def is_spoilt(self) -> Bools:
        n = len(self.ids)
        return self.fault.spoils(n, self.seed) if self.fault else np.zeros(n, bool)

    def backgrounds(self) -> Floats:
        """(sounding, gate, pair), as are the batches."""
        rng = np.random.default_rng([self.seed, 0])
        field = self._field
        data = field.empty_ground(rng, _BACKGROUNDS) if field else self._noise(rng, _BACKGROUNDS)
        if self.fault and self.fault.share == 1:
            data = self._spoilt(self.fault, data, rng)
        return self._recorded(data)

    def batches(self) -> Iterator[Floats]:
        is_spoilt = self.is_spoilt
        for start in range(0, len(self.ids), _BATCH):
            data, spoilt = self._batch(start)[0], is_spoilt[start : start + _BATCH]
            if self.fault and spoilt.any():
                taken = self._raised._batch(start)[0] if self.fault.kind == RAISED else data
                rng = np.random.default_rng([self.seed, 7, start])
                data[spoilt] = self._spoilt(self.fault, taken[spoilt], rng)
            yield self._recorded(data)

    def own_objects_m(self) -> Floats:
        """(anomaly, xyz) of each flag's own object, from the ground under the sensor's centre."""
        return np.concatenate([self._batch(start)[1] for start in range(0, len(self.ids), _BATCH)])

    def _batch(self, start: int) -> tuple[Floats, Floats]:
        """Sound soundings in units of the noise, and the places of their own objects."""
        model, targets = self.model, (*self.scenario.toi, *self.scenario.clutter)
        rng = np.random.default_rng([self.seed, 1, start])
        classes = self.classes[start : start + _BATCH]
        data, places_m = self._noise(rng, len(classes)), np.empty((len(classes), 3))
        for kind in np.unique(classes):
            chosen, target = classes == kind, targets[kind]
            n = int(chosen.sum())
            if field := self._field:
                scenes = field.in_view(rng, target, n, is_toi=kind < len(self.scenario.toi))
                data[chosen], places_m[chosen] = field.over(rng, scenes), scenes.locations_m[:, 1]
            else:
                scenes = model.scenes([target], rng.random((n, DIMENSIONS)))
                data[chosen] += soundings(model.sensor, scenes)
                places_m[chosen] = scenes.locations_m[:, 0]
        return data, places_m

    def _spoilt(self, fault: Fault, data: Floats, rng: np.random.Generator) -> Floats:
        """The sensor's own response is not spoilt, as if each day's background were taken off."""
        return fault.applied_to(data, self._noise(rng, len(data)), self.model.sensor, self.seed)

    @cached_property
    def _raised(self) -> "SimulatedSite":
        height_m = self.model.sensor.height_m + RAISED_BY_M
        return replace(self, scenario=structs.replace(self.scenario, height_m=height_m))

    @cached_property
    def _field(self) -> FieldSurvey | None:
        flaws = self.scenario.imperfections
        return (
            FieldSurvey(self.model, flaws, self.seed) if isinstance(flaws, Imperfections) else None
        )

    def _noise(self, rng: np.random.Generator, n: int) -> Floats:
        return self.model.noise.draw(rng, n, self.model.sensor.n_pairs)

    def _recorded(self, data: Floats) -> Floats:
        """From units of the noise, with the sensor's own constant response added."""
        sensor = self.model.sensor
        constant = _GROUND_RESPONSE * np.outer(
            sensor.time_ms**-0.5, np.cos(np.arange(sensor.n_pairs))
        )
        return np.asarray((data + constant) * self.model.noise.std[:, None])
