"""The forecast of SERDP MR-2226: how the L1 or L123 match to the library would rank a site."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from dss_core.arrays import Floats
from dss_core.emi.matching import Features
from dss_core.forecast.performance import Curve, curve_of
from dss_core.forecast.scenario import Scenario, Target
from dss_core.forecast.site_model import SiteModel
from dss_core.forecast.statistic import Effort, Sample, features_of, sample_statistics

_MOST_AT_ONE_DEPTH = 512  # scenes


@dataclass(frozen=True)
class LibraryMatch:
    curve: Curve
    features: Features  # the channels of each axis, as given or automatic
    clutter: Floats  # log10 of its statistic, at evenly spaced quantiles
    inverted_share: float  # of the mix, for which real inversions replaced the linearisation
    log_statistic: Floats  # edges of a histogram of log10 statistic
    toi_density: Floats
    clutter_density: Floats


def by_a_match(scenario: Scenario) -> Scenario:
    """As it is, or with L123 in place of the classifier."""
    return replace(scenario, features="L123") if scenario.features == "classifier" else scenario


def library_match(model: SiteModel, effort: Effort, seed: int = 0) -> LibraryMatch:
    """Sample the statistic of the TOI and of the clutter."""
    sides = (model.scenario.toi, model.scenario.clutter)
    toi, clutter = sample_statistics(model, sides, effort, seed=seed)
    logs = [np.log10(np.clip(each.values[:, 0], 1e-12, 1e4)) for each in (toi, clutter)]
    edges = np.histogram_bin_edges(np.concatenate(logs), 60)
    toi_density, clutter_density = (
        np.histogram(values, edges, weights=each.weights, density=True)[0]
        for values, each in zip(logs, (toi, clutter), strict=True)
    )
    shares = np.linspace(0, 1, 201)
    return LibraryMatch(
        curve=roc_of(toi, clutter),
        features=features_of(model.scenario),
        clutter=np.quantile(logs[1], shares, weights=clutter.weights, method="inverted_cdf"),
        inverted_share=(toi.inverted_share + clutter.inverted_share) / 2,
        log_statistic=edges,
        toi_density=toi_density,
        clutter_density=clutter_density,
    )


def roc_of(toi: Sample, clutter: Sample, column: int = 0) -> Curve:
    return curve_of(toi.values[:, column], toi.weights, clutter.values[:, column], clutter.weights)


def shares_late(
    model: SiteModel, match: LibraryMatch, target: Target, edges_m: Floats, fpf: float
) -> Iterator[float]:
    """Between each two depths in turn, the share of a munition that ranks after this FPF."""
    threshold = 10 ** np.interp(fpf, np.linspace(0, 1, len(match.clutter)), match.clutter)
    effort = Effort.at_once(model, most_scenes=_MOST_AT_ONE_DEPTH)
    for top_m, bottom_m in zip(edges_m[:-1].tolist(), edges_m[1:].tolist(), strict=True):
        (sample,) = sample_statistics(model, [[replace(target, depth_m=(top_m, bottom_m))]], effort)
        yield float(np.average(sample.values[:, 0] > threshold, weights=sample.weights)) * (fpf < 1)
