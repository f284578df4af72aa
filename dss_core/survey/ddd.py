"""The dataset degree of difficulty, and what the published sites say about a value of it."""

import csv
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from scipy.special import expit, logit, stdtrit

from dss_core.arrays import Floats
from dss_core.errors import check_range

# Table 1's metrics, each with its label and its power in the formula recovered from Table 2.
METRICS = {
    "zmos": ("ZMOS", 0.5),
    "msnr": ("MSNR", -0.5),
    "pol_uncertainty": ("Polarizability uncertainty", 0),
    "pol_reliability": ("Polarizability reliability", -0.5),
    "pol_jitter": ("Polarizability jitter", 0.5),
    "data_misfit": ("Data misfit", 0.5),
    "data_reliability": ("Data reliability", -0.5),
    "data_noise": ("Data noise", 0.5),
    "data_badness": ("Data badness", 0.5),
    "l123_misfit": ("L123 misfit", -2),
}
NEEDED = [name for name, (_, power) in METRICS.items() if power]
CHANNELS = 42  # reliability is counted out of this many
CATEGORIES = (
    "Easy",
    "Minimally challenging",
    "Somewhat tricky",
    "Difficult",
    "Very difficult",
    "Impossible",
)
_CATEGORY_EDGES = (1, 2, 5, 10, 20)  # Table 3


def category(ddd: float) -> str:
    return CATEGORIES[bisect_right(_CATEGORY_EDGES, ddd)]


@dataclass(frozen=True)
class SiteMetrics:
    """`error_factor` is above 1 where the metrics, and so the DDD, are estimates."""

    site: str
    values: dict[str, float]
    error_factor: float = 1

    def __post_init__(self) -> None:
        for name in NEEDED:
            if name in self.values:
                check_range(
                    name, self.values[name], 1e-9, CHANNELS if name.endswith("reliability") else 1e9
                )

    @property
    def ddd(self) -> float | None:
        """1000 times the product of each metric to its power in METRICS; None if one is missing."""
        if not self.values.keys() >= set(NEEDED):
            return None
        return float(1000 * np.prod([self.values[name] ** METRICS[name][1] for name in NEEDED]))


@dataclass(frozen=True)
class PublishedSite:
    metrics: SiteMetrics
    ddd: float
    smallest: str
    false_alarm_rate: float | None  # clutter dug before the last TOI, over all clutter, with L123


@cache
def published_sites() -> list[PublishedSite]:
    text = (files("dss_core.survey") / "data" / "published_sites.csv").read_text("utf-8")
    sites = []
    for row in csv.DictReader(text.splitlines()):
        rate = (
            int(row["l123_last_dig"]) / (int(row["targets"]) - int(row["toi"]))
            if row["toi"]
            else None
        )
        metrics = SiteMetrics(row["site"], {name: float(row[name]) for name in METRICS})
        sites.append(PublishedSite(metrics, float(row["ddd"]), row["smallest"], rate))
    return sites


def nearest_published(ddd: float, n: int = 3) -> list[PublishedSite]:
    return sorted(published_sites(), key=lambda site: abs(np.log(site.ddd / ddd)))[:n]


def published_median(name: str) -> float:
    return float(np.median([site.metrics.values[name] for site in published_sites()]))


def drivers(site: SiteMetrics) -> list[tuple[str, float]]:
    """The factor by which each metric moves the DDD from the published medians', largest first."""
    factors = [
        (name, (site.values[name] / published_median(name)) ** METRICS[name][1]) for name in NEEDED
    ]
    return sorted(factors, key=lambda pair: -pair[1])


@dataclass(frozen=True)
class FalseAlarmModel:
    """A straight line of the logit of the false alarm rate on log DDD."""

    log_ddd: Floats
    log_odds: Floats

    @classmethod
    def from_published(cls) -> "FalseAlarmModel":
        ddd, rate = np.array(
            [(s.ddd, s.false_alarm_rate) for s in published_sites() if s.false_alarm_rate]
        ).T
        return cls(np.log(ddd), logit(rate))

    def predict(self, ddd: Floats | float, error_factor: float = 1) -> Floats:
        """The rate, and the ends of its 90% prediction interval. At x = ln DDD,

            logit(rate) = a + b x
            margin^2 = t^2 s^2 (1 + 1/n + (x - mean x)^2 / (n var x)) + (b ln error_factor)^2

        with s^2 the scatter of the n published sites. The last term is the DDD's own error.
        """
        x, n, at = self.log_ddd, len(self.log_ddd), np.log(ddd)
        slope, intercept = np.polyfit(x, self.log_odds, 1)
        scatter = np.sum((self.log_odds - intercept - slope * x) ** 2) / (n - 2)
        variance = scatter * (1 + 1 / n + (at - x.mean()) ** 2 / (n * x.var()))
        margin = np.hypot(stdtrit(n - 2, 0.95) * np.sqrt(variance), slope * np.log(error_factor))
        return np.asarray(expit(intercept + slope * at + np.array([0 * margin, -margin, margin])))

    def leave_one_out_error(self) -> float:
        """The mean absolute error in the rate, predicting each site from the others."""
        errors = []
        for i, (at, actual) in enumerate(zip(self.log_ddd, self.log_odds, strict=True)):
            others = FalseAlarmModel(np.delete(self.log_ddd, i), np.delete(self.log_odds, i))
            errors.append(abs(others.predict(np.exp(at))[0] - expit(actual)))
        return float(np.mean(errors))
