"""From how a ranking orders a site to the ROC, the digs and the cost."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import ndtr, ndtri

from dss_core.arrays import Floats
from dss_core.forecast.scenario import Scenario

_TPF = np.unique(np.r_[np.linspace(0, 0.9, 181), 1 - np.geomspace(0.1, 1e-5, 120), 1])


@dataclass(frozen=True)
class Curve:
    """An ROC, as the false positive fraction at each true positive fraction."""

    fpf: Floats
    tpf: Floats
    area: float

    def false_alarm_rate(self, found: float) -> float:
        return float(np.interp(found, self.tpf, self.fpf))

    def share_left(self, fpf: Floats) -> Floats:
        """The share of the TOI that rank after each share of the clutter."""
        return 1 - np.interp(fpf, self.fpf, self.tpf)

    @classmethod
    def through(cls, fpf: Floats, share_left: Floats) -> "Curve":
        """From the falling share of TOI that is left at each rising share of the clutter."""
        log_left = np.log(np.maximum(share_left, 1e-12))
        left = 1 - _TPF[:-1]
        by_tpf = np.interp(-np.log(left), np.r_[0, -log_left], np.r_[0, fpf])
        # Past the last share that is given, what is left lies anywhere.
        beyond = 1 - (1 - fpf[-1]) * left / np.exp(log_left[-1])
        by_tpf = np.append(np.maximum(by_tpf, np.where(left < share_left[-1], beyond, 0)), 1)
        return cls(by_tpf, _TPF, float(1 - np.trapezoid(by_tpf, _TPF)))


def curve_of(toi: Floats, toi_weights: Floats, clutter: Floats, clutter_weights: Floats) -> Curve:
    """The lowest statistic is dug first. A TOI rarer than the sample can show may rank anywhere."""
    by_toi, by_clutter = np.argsort(toi), np.argsort(clutter)
    dug = np.append(0, np.cumsum(clutter_weights[by_clutter])) / clutter_weights.sum()
    sides = [
        dug[np.searchsorted(clutter[by_clutter], toi[by_toi], side)] for side in ("left", "right")
    ]
    fpf, weights = (sides[0] + sides[1]) / 2, toi_weights[by_toi] / toi_weights.sum()
    resolution = max(toi_weights.sum(), 1 / np.sum(weights**2))  # draws, counted or effective
    found = np.cumsum(weights) / (1 + 1 / resolution)
    return Curve(
        np.interp(_TPF, np.r_[0, found, 1], np.r_[0, fpf, 1]), _TPF, float(1 - fpf @ weights)
    )


@dataclass(frozen=True)
class Digs:
    """Expected digs, the range that holds 9 sites in 10, and the expected total cost."""

    mean: float
    low: float
    high: float
    cost: float

    @classmethod
    def over(cls, digs: Floats, scenario: Scenario) -> "Digs":
        low, high = np.quantile(digs, [0.05, 0.95])
        cost = digs.mean() * scenario.costs.dig + scenario.n_anomalies * scenario.costs.cued
        return cls(float(digs.mean()), float(low), float(high), float(cost))


@dataclass(frozen=True)
class Prospect:
    """How a ranking would order a site."""

    curve: Curve  # of its munitions
    seeds: Curve | None = None  # of the synthetic seeds that would measure that, if it has any
    n_unranked: float = 0  # clutter that is dug whatever its rank, as if it cannot be analysed
    spread: float = 0  # between surveys of the site, in the probit of every FPF

    def shifted(self, fpf: Floats, luck: Floats | float) -> Floats:
        """Where things would lie in a survey that is this many deviations harder than usual."""
        return np.asarray(ndtr(ndtri(np.minimum(fpf, 1)) + self.spread * luck))


def counts(scenario: Scenario) -> tuple[int, int]:
    return sum(t.count for t in scenario.toi), sum(t.count for t in scenario.clutter)


def digs_to_find(share: float, prospect: Prospect, scenario: Scenario) -> Digs:
    """The digs to find a share of the n TOI, that is m = ceil(share n) of them.

        digs = unranked + m + Binomial(ranked clutter, FPF(q)),    q ~ Beta(m, n + 1 - m)

    since the m-th of n TOI lies at that quantile q of the ROC.
    """
    rng, (n_toi, n_clutter) = np.random.default_rng(0), counts(scenario)
    curve, n_unranked = prospect.curve, round(prospect.n_unranked)
    wanted = ceil(share * n_toi - 1e-9)
    fpf = np.interp(rng.beta(wanted, n_toi + 1 - wanted, 4000), curve.tpf, curve.fpf)
    clutter_dug = rng.binomial(n_clutter - n_unranked, np.minimum(fpf, 1)).astype(float)
    return Digs.over(n_unranked + wanted + clutter_dug, scenario)
