"""A whole survey made from a scenario, with its ground truth."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Bools, Floats
from dss_core.emi.forward import soundings
from dss_core.errors import check_range
from dss_core.forecast.performance import counts
from dss_core.forecast.scenario import Scenario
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
        rng, n = np.random.default_rng(seed), sum(counts(scenario))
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
        return (
            self._empty_ground(np.random.default_rng([self.seed, 0]), _BACKGROUNDS)
            * self.model.noise.std[:, None]
        )

    def batches(self) -> Iterator[Floats]:
        model, targets = self.model, (*self.scenario.toi, *self.scenario.clutter)
        for start in range(0, len(self.ids), _BATCH):
            rng, classes = (
                np.random.default_rng([self.seed, 1, start]),
                self.classes[start : start + _BATCH],
            )
            data = self._empty_ground(rng, len(classes))
            for kind in np.unique(classes):
                scenes = model.scenes(
                    [targets[kind]], rng.random((np.sum(classes == kind), DIMENSIONS))
                )
                data[classes == kind] += soundings(model.sensor, scenes)
            yield data * model.noise.std[:, None]

    def _empty_ground(self, rng: np.random.Generator, n: int) -> Floats:
        model = self.model
        ground = _GROUND_RESPONSE * np.outer(
            model.sensor.time_ms**-0.5, np.cos(np.arange(model.sensor.n_pairs))
        )
        return np.asarray(ground + model.noise.draw(rng, n, model.sensor.n_pairs))
