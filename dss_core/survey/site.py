"""From a site's anomalies to its metrics, its channel ranges and its ranking."""

from dataclasses import dataclass

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.classify.ranking import Ranking, rank
from dss_core.emi.matching import Features, in_order
from dss_core.errors import InputError
from dss_core.roc.empirical import EmpiricalRoc, empirical_roc
from dss_core.stopdig.dig_list import Outcome
from dss_core.survey.anomalies import Anomalies, automatic_channels, best_reliability, least_jitter
from dss_core.survey.ddd import CHANNELS, SiteMetrics

# published = factor * ours ** power, for the metrics that the report does not define.
# These and ERROR_FACTOR come from `benchmarks/scale_metrics.py`.
SCALES = {
    "zmos": (1.54, 0.345),
    "msnr": (67.1, 1.221),
    "pol_uncertainty": (1.15, 0.081),
    "data_noise": (13.5, 1.039),
    "data_badness": (1.85, 0.671),
    "l123_misfit": (1.06, 1.0),
}
ERROR_FACTOR = 4.0  # either way, at 9 sites in 10


@dataclass(frozen=True, kw_only=True)
class SiteAnalysis:
    """Arrays over anomalies are in the order of `ids`."""

    metrics: SiteMetrics
    unscaled: dict[str, float]
    ids: list[str]
    problems: list[str]
    time_ms: Floats
    library: dict[str, Floats]
    features: Features  # the automatic channel ranges
    ranking: Ranking
    misfit_on_all_channels: Floats
    reliability: dict[str, Floats]  # of usable anomalies: L1, L2, L3 and each receiver axis
    matched: Floats  # (anomaly, axis, channel): the best-matching object
    depth_m: Floats

    @property
    def usable(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.ranking.misfit))

    @property
    def dig_order(self) -> Ints:
        """The usable anomalies, best match first."""
        return self.usable[np.argsort(self.ranking.misfit[self.usable], kind="stable")]


def analyse_site(
    name: str, ids: list[str], time_ms: Floats, anomalies: Anomalies, library: dict[str, Floats]
) -> SiteAnalysis:
    """Choose the channel ranges, rank the anomalies on them, and average the metrics.

    Each axis is used from the first channel to the site's mean reliability for that axis.
    `library` holds each munition's (axis, channel) curves, in the units of the anomalies'.
    """
    usable = np.flatnonzero([not problem for problem in anomalies.problems])
    if not len(usable):
        reason = f" For {ids[0]}, {anomalies.problems[0]}." if ids else ""
        raise InputError(f"No anomaly in {name} can be analysed.{reason}")
    curves, gates = anomalies.polarizabilities, len(time_ms)
    blocks = np.array_split(usable, len(usable) // 2048 + 1)
    by_axis = np.concatenate([best_reliability(curves[block]) for block in blocks])
    features = automatic_channels(by_axis)
    weights = np.sqrt(time_ms)  # the inverse of the usual noise, as an inversion orders its axes
    reference = in_order(np.array([*library.values()]) * weights) / weights
    ranking = rank(curves, reference, features)
    if len(unmatched := usable[np.isinf(ranking.misfit[usable])]):  # a value is exactly zero
        problem = "its polarizabilities cannot be matched to the library"
        return analyse_site(name, ids, time_ms, anomalies.with_problem(problem, unmatched), library)

    unscaled = {key: float(values[usable].mean()) for key, values in anomalies.metrics.items()}
    unscaled["pol_reliability"] = float(by_axis[:, 0].mean())
    unscaled["pol_jitter"] = float(
        np.concatenate([least_jitter(curves[block]) for block in blocks]).mean()
    )
    unscaled["l123_misfit"] = float(np.sqrt(ranking.misfit[usable]).mean())
    values = {key: published_scale(key, value, gates) for key, value in unscaled.items()}
    reliability = dict(zip(("L1", "L2", "L3"), by_axis.T, strict=True))
    reliability |= {
        f"{axis} data": channels[usable] for axis, channels in anomalies.data_reliability.items()
    }
    each = np.arange(len(ids))
    all_channels = Features(first=1, last=(gates, gates, gates))
    return SiteAnalysis(
        metrics=SiteMetrics(name, values, error_factor=ERROR_FACTOR),
        unscaled=unscaled,
        ids=ids,
        problems=anomalies.problems,
        time_ms=time_ms,
        library=dict(zip(library, reference, strict=True)),
        features=features,
        ranking=ranking,
        misfit_on_all_channels=rank(curves, reference, all_channels).misfit,
        reliability=reliability,
        matched=curves[each, ranking.best_object],
        depth_m=anomalies.depth_m[each, ranking.best_object],
    )


@dataclass(frozen=True)
class ChannelCheck:
    """The ranked anomalies that have a dig result, ranked with and without the channel ranges."""

    n_ranked: int
    n_toi: int
    n_clutter: int
    all_channels: EmpiricalRoc
    automatic: EmpiricalRoc
    dig_list: EmpiricalRoc  # the same anomalies, in the order of the dig list

    @property
    def has_both_classes(self) -> bool:
        """Without both, the ROCs mean nothing."""
        return self.n_toi > 0 and self.n_clutter > 0


def check_channels(site: SiteAnalysis, outcomes: Ints, score: Floats) -> ChannelCheck:
    """Each anomaly's Outcome, and its score in the dig list, in the order of the site's IDs."""
    known = site.usable[outcomes[site.usable] != Outcome.UNKNOWN]
    toi = outcomes[known] == Outcome.TOI
    return ChannelCheck(
        n_ranked=len(site.usable),
        n_toi=int(toi.sum()),
        n_clutter=int((~toi).sum()),
        all_channels=empirical_roc(toi[np.argsort(site.misfit_on_all_channels[known])]),
        automatic=empirical_roc(toi[np.argsort(site.ranking.misfit[known])]),
        dig_list=empirical_roc(toi[np.argsort(-score[known])]),
    )


def published_scale(name: str, value: float, gates: int) -> float:
    if name.endswith("reliability"):
        return value * (CHANNELS - 2) / (gates - 2)
    factor, power = SCALES.get(name, (1, 1))
    return float(np.clip(factor * max(value, 1e-9) ** power, 1e-9, 1e9))
