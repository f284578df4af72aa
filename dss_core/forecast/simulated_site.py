"""A whole survey made from a scenario, with its ground truth."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dss_core.arrays import Bools, Floats
from dss_core.emi.forward import soundings
from dss_core.errors import check_range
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

    @classmethod
    def of(cls, scenario: Scenario, seed: int = 0) -> "SimulatedSite":
        check_range("seed", seed, 0, 2**32)
        rng, n = np.random.default_rng(seed), scenario.n_anomalies
        sizes = [target.count for target in (*scenario.toi, *scenario.clutter)]
        places = rng.uniform(0, np.sqrt(n * 20), (2, n)).round(2)
        return cls(
            scenario,
            seed,
            [f"S-{i + 1:05}" for i in range(n)],
            rng.permutation(np.repeat(np.arange(len(sizes)), sizes)),
            *places,
        )

    @property
    def model(self) -> SiteModel:
        return site_model(self.scenario)

    @property
    def toi(self) -> Bools:
        return np.asarray(self.classes < len(self.scenario.toi))

    def backgrounds(self) -> Floats:
        """(sounding, gate, pair), as are the batches."""
        rng = np.random.default_rng([self.seed, 0])
        if field := self._field:
            return self._recorded(field.empty_ground(rng, _BACKGROUNDS))
        return self._recorded(self._noise(rng, _BACKGROUNDS))

    def batches(self) -> Iterator[Floats]:
        model, targets = self.model, (*self.scenario.toi, *self.scenario.clutter)
        for start in range(0, len(self.ids), _BATCH):
            rng = np.random.default_rng([self.seed, 1, start])
            classes = self.classes[start : start + _BATCH]
            data = self._noise(rng, len(classes))
            for kind in np.unique(classes):
                chosen, target = classes == kind, targets[kind]
                n = int(chosen.sum())
                if field := self._field:
                    data[chosen] = field.over(rng, target, n, is_toi=kind < len(self.scenario.toi))
                else:
                    scenes = model.scenes([target], rng.random((n, DIMENSIONS)))
                    data[chosen] += soundings(model.sensor, scenes)
            yield self._recorded(data)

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
