"""Digs to show that a forecast site is clear, since nobody knows when the last TOI is up."""

from dataclasses import dataclass

import numpy as np

from dss_core.forecast.performance import Digs, Forecast, counts
from dss_core.stopdig.calibration import Trial, replay_list
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.sites import Truth

CONFIDENCE = 0.95
_LISTS = 24
_MOST_ANOMALIES = 200_000  # a larger site is replayed at this size, and its digs scaled up


@dataclass(frozen=True)
class Proof:
    digs: Digs
    missed_share: float  # of the replays, which stopped with a TOI still in the ground

    @property
    def holds(self) -> bool:
        """Whether the misses are within sampling error of what the rule states."""
        return self.missed_share < 0.2


def digs_to_prove(forecast: Forecast) -> Proof:
    """Replay the stop-dig verdict on lists drawn from the forecast ROC."""
    rng, curve = np.random.default_rng(forecast.seed), forecast.curve
    shrink = max(1, forecast.n_anomalies / _MOST_ANOMALIES)
    n_toi, n_clutter = (max(1, round(n / shrink)) for n in counts(forecast.scenario))
    tallies = []
    for _ in range(_LISTS):
        places = np.append(
            np.interp(rng.random(n_toi), curve.tpf, curve.fpf), rng.random(n_clutter)
        )
        tallies.append(
            replay_list(
                Truth(DigList.of(np.argsort(places) < n_toi)), Trial((CONFIDENCE,), ("verdict",))
            )
        )
    digs, misses = np.array([(tally.digs.item(), tally.misses.item()) for tally in tallies]).T
    return Proof(Digs.over(shrink * digs, forecast.scenario), float(misses.mean()))
