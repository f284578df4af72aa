"""What a number of rehearsals show."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtri, stdtrit

from dss_core.arrays import Floats
from dss_core.forecast.forecasting import Forecast, forecast
from dss_core.forecast.performance import Digs
from dss_core.forecast.scenario import Scenario
from dss_core.rehearsal.digging import Dug
from dss_core.stopdig.calibration import share_interval

SHARE_OF_DIGS, SHARE_OF_LIST = 0.25, 0.03  # a forecast is to lie within either
_CHANCE = 0.01  # that sampling error alone passes a limit


def tolerance(digs: float, scenario: Scenario) -> float:
    return max(SHARE_OF_DIGS * digs, SHARE_OF_LIST * scenario.n_anomalies)


@dataclass(frozen=True)
class Outcome:
    scenario: Scenario
    projects: list[Dug]

    @cached_property
    def forecast(self) -> Forecast:
        """Of the classifier, which ranks every project."""
        return forecast(replace(self.scenario, features="classifier"))

    @property
    def agreement(self) -> Literal["agree", "unsure", "optimistic", "pessimistic"]:
        """The forecast is called wrong only if sampling error cannot bring it within tolerance.

        The limits of the mean are Student's. Projects that happen to be alike do not make them
        narrower than the forecast's own spread would.
        """
        digs, foreseen = self.digs("to_be_sure"), self.forecast.proof.digs
        if len(digs) < 2:
            return "unsure"
        spread = max(digs.std(ddof=1), (foreseen.high - foreseen.low) / (2 * ndtri(0.95)))
        error = stdtrit(len(digs) - 1, 1 - _CHANCE) * spread / np.sqrt(len(digs))
        gap, allowed = digs.mean() - foreseen.mean, tolerance(digs.mean(), self.scenario)
        if abs(gap) - error > allowed:
            return "optimistic" if gap > 0 else "pessimistic"
        return "agree" if abs(gap) <= allowed and error <= 2 * allowed else "unsure"

    def digs(self, aim: str) -> Floats:
        """For each project; `aim` is a field of `Dug`."""
        return np.array([getattr(each, aim) for each in self.projects], float)

    @property
    def to_be_sure(self) -> Digs:
        return Digs.over(self.digs("to_be_sure"), self.scenario)

    @property
    def n_missed(self) -> int:
        """The projects that stopped with a TOI in the ground."""
        return sum(each.n_toi_left > 0 for each in self.projects)

    @property
    def miss_interval(self) -> tuple[float, float]:
        low, high = share_interval(np.array(self.n_missed), len(self.projects))
        return float(low), float(high)
