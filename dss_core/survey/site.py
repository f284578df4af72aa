"""From a site's anomalies to its metrics, its channel ranges and its ranking."""

from dataclasses import dataclass, replace

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.emi.matching import Features, in_order, misfits
from dss_core.errors import InputError
from dss_core.survey.anomalies import Anomalies, best_reliability, least_jitter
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
_DECAY_CHANNEL = 0.7  # of the way through the gates


@dataclass(frozen=True)
class Ranking:
    """For each anomaly, its best match over objects and library items; infinite if unusable."""

    misfit: Floats
    item: Ints
    best_object: Ints


@dataclass(frozen=True)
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
    reliability: dict[
        str, Floats
    ]  # of L1, L2, L3 and each receiver component, for usable anomalies
    matched: Floats  # (anomaly, axis, channel): the best-matching object
    depth_m: Floats

    @property
    def usable(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.ranking.misfit))

    @property
    def dig_order(self) -> Ints:
        """The usable anomalies, best match first."""
        return self.usable[np.argsort(self.ranking.misfit[self.usable], kind="stable")]


def size_and_decay(curves: Floats) -> tuple[Floats, Floats]:
    """The first channel's total polarizability, and the share of it left at a late one."""
    total = np.abs(curves).sum(axis=-2)
    return total[..., 0], total[..., int(_DECAY_CHANNEL * total.shape[-1])] / np.maximum(
        total[..., 0], 1e-30
    )


def rank(polarizabilities: Floats, library: Floats, features: Features) -> Ranking:
    blocks = [
        misfits(polarizabilities[i : i + 2048], library, features)
        for i in range(0, len(polarizabilities), 2048)
    ]
    found = np.concatenate(blocks).reshape(len(polarizabilities), -1)
    best_object, item = np.divmod(found.argmin(axis=1), len(library))
    return Ranking(found.min(axis=1), item, best_object)


def analyse_site(
    name: str, ids: list[str], time_ms: Floats, anomalies: Anomalies, library: dict[str, Floats]
) -> SiteAnalysis:
    """`library` is in the units of the polarizabilities."""
    usable = np.flatnonzero([not problem for problem in anomalies.problems])
    if not len(usable):
        reason = f" For {ids[0]}, {anomalies.problems[0]}." if ids else ""
        raise InputError(f"No anomaly in {name} can be analysed.{reason}")
    curves, gates = anomalies.polarizabilities, len(time_ms)
    blocks = np.array_split(usable, len(usable) // 2048 + 1)
    by_axis = np.concatenate([best_reliability(curves[block]) for block in blocks])
    features = Features(1, tuple(round(mean) for mean in by_axis.mean(axis=0).tolist()))
    weights = np.sqrt(time_ms)
    reference = in_order(np.array([*library.values()]) * weights) / weights
    ranking = rank(curves, reference, features)
    if len(unmatched := usable[np.isinf(ranking.misfit[usable])]):  # a value is exactly zero
        problems = np.array(anomalies.problems, object)
        problems[unmatched] = "its polarizabilities cannot be matched to the library"
        curves = np.where(problems[:, None, None, None] == "", curves, np.nan)
        return analyse_site(
            name,
            ids,
            time_ms,
            replace(anomalies, problems=problems.tolist(), polarizabilities=curves),
            library,
        )

    unscaled = {key: float(values[usable].mean()) for key, values in anomalies.metrics.items()}
    unscaled["pol_reliability"] = float(by_axis[:, 0].mean())
    unscaled["pol_jitter"] = float(
        np.concatenate([least_jitter(curves[block]) for block in blocks]).mean()
    )
    unscaled["l123_misfit"] = float(np.sqrt(ranking.misfit[usable]).mean())
    values = {key: _published_scale(key, value, gates) for key, value in unscaled.items()}
    reliability = dict(zip(("L1", "L2", "L3"), by_axis.T, strict=True))
    reliability |= {
        f"{axis} data": channels[usable] for axis, channels in anomalies.data_reliability.items()
    }
    each = np.arange(len(ids))
    return SiteAnalysis(
        SiteMetrics(name, values, ERROR_FACTOR),
        unscaled,
        ids,
        anomalies.problems,
        time_ms,
        dict(zip(library, reference, strict=True)),
        features,
        ranking,
        rank(curves, reference, Features(1, (gates,) * 3)).misfit,
        reliability,
        curves[each, ranking.best_object],
        anomalies.depth_m[each, ranking.best_object],
    )


def _published_scale(name: str, value: float, gates: int) -> float:
    if name.endswith("reliability"):
        return value * (CHANNELS - 2) / (gates - 2)
    factor, power = SCALES.get(name, (1, 1))
    return float(np.clip(factor * max(value, 1e-9) ** power, 1e-9, 1e9))
