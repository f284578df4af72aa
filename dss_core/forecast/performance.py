"""From the statistic's distributions to the ROC, the digs and the cost."""

from dataclasses import dataclass
from math import ceil

import numpy as np

from dss_core.arrays import Floats
from dss_core.forecast.detection_depth import detection_depth
from dss_core.forecast.scenario import Scenario, Target, ends
from dss_core.forecast.site_model import site_model
from dss_core.forecast.statistic import Effort, Sample, sample_statistics

_TPF = np.unique(np.r_[np.linspace(0, 0.9, 181), 1 - np.geomspace(0.1, 1e-5, 120), 1])


@dataclass(frozen=True)
class Curve:
    """An ROC, as the false positive fraction at each true positive fraction."""

    fpf: Floats
    tpf: Floats
    area: float

    def false_alarm_rate(self, found: float) -> float:
        return float(np.interp(found, self.tpf, self.fpf))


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
class Forecast:
    scenario: Scenario
    seed: int
    curve: Curve
    find_most: Digs  # 99% of the TOI
    find_all: Digs
    too_deep: list[Target]  # TOI that may lie below their depth of detection
    inverted_share: float  # of the mix, for which real inversions replaced the linearisation
    clutter_median: float  # of the statistic
    log_statistic: Floats  # edges of a histogram of log10 statistic
    toi_density: Floats
    clutter_density: Floats

    @property
    def n_anomalies(self) -> int:
        return self.scenario.n_anomalies

    @property
    def cost_of_digging_all(self) -> float:
        return self.scenario.cost_of_digging_all


def counts(scenario: Scenario) -> tuple[int, int]:
    return sum(t.count for t in scenario.toi), sum(t.count for t in scenario.clutter)


def digs_to_find(share: float, curve: Curve, scenario: Scenario) -> Digs:
    """The digs to find a share of the n TOI, that is m = ceil(share n) of them.

        digs = m + Binomial(clutter, FPF(q)),    q ~ Beta(m, n + 1 - m)

    since the m-th of n TOI lies at that quantile q of the ROC.
    """
    rng, (n_toi, n_clutter) = np.random.default_rng(0), counts(scenario)
    wanted = ceil(share * n_toi - 1e-9)
    fpf = np.interp(rng.beta(wanted, n_toi + 1 - wanted, 4000), curve.tpf, curve.fpf)
    return Digs.over(wanted + rng.binomial(n_clutter, np.minimum(fpf, 1)).astype(float), scenario)


def quantile(sample: Sample, share: float, column: int = 0) -> float:
    return float(
        np.quantile(sample.values[:, column], share, weights=sample.weights, method="inverted_cdf")
    )


def forecast(scenario: Scenario, effort: Effort | None = None, seed: int = 0) -> Forecast:
    """Sample the statistic of the TOI and of the clutter, and from their ROC reckon the digs."""
    model = site_model(scenario)
    sides = (scenario.toi, scenario.clutter)
    toi, clutter = sample_statistics(model, sides, effort or Effort(), seed=seed)
    curve = curve_of(toi.values[:, 0], toi.weights, clutter.values[:, 0], clutter.weights)
    logs = [np.log10(np.clip(each.values[:, 0], 1e-12, 1e4)) for each in (toi, clutter)]
    edges = np.histogram_bin_edges(np.concatenate(logs), 60)
    toi_density, clutter_density = (
        np.histogram(values, edges, weights=each.weights, density=True)[0]
        for values, each in zip(logs, (toi, clutter), strict=True)
    )
    return Forecast(
        scenario=scenario,
        seed=seed,
        curve=curve,
        find_most=digs_to_find(0.99, curve, scenario),
        find_all=digs_to_find(1, curve, scenario),
        too_deep=[t for t in scenario.toi if ends(t.depth_m)[1] > detection_depth(model, t)],
        inverted_share=(toi.inverted_share + clutter.inverted_share) / 2,
        clutter_median=quantile(clutter, 0.5),
        log_statistic=edges,
        toi_density=toi_density,
        clutter_density=clutter_density,
    )
