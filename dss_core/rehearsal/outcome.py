"""What a number of rehearsals show."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Floats
from dss_core.forecast.performance import Digs
from dss_core.forecast.scenario import Scenario
from dss_core.rehearsal.digging import Dug
from dss_core.stopdig.calibration import share_interval


@dataclass(frozen=True)
class Outcome:
    scenario: Scenario
    projects: list[Dug]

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
