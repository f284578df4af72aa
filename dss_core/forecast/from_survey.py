"""A scenario that starts from what a survey measured."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from dss_core.arrays import Floats
from dss_core.emi.library import FRAGMENTS, MeasuredItem
from dss_core.emi.noise import MeasuredNoise
from dss_core.emi.sensors import Sensor
from dss_core.forecast.scenario import MAX_DEPTH_M, Scenario, Target
from dss_core.survey.site import SiteAnalysis

_LIKELY_TOI = 0.07  # of the anomalies, as at the published sites
_MOST_TYPES = 4


def scenario_from_site(
    site: SiteAnalysis,
    sensor: Sensor,
    std: Floats,
    to_built_in: float | None,
    own: Sequence[MeasuredItem],
) -> Scenario:
    """The best matches stand in for the TOI, since there is no ground truth.

    Shallow objects match best, so the TOI are given at least the depths of the whole site.
    """
    order, names = site.dig_order, [*site.library]
    likely, rest = np.split(order, [max(1, round(_LIKELY_TOI * len(order)))])

    def depths(entries: np.ndarray) -> tuple[float, float]:
        own, whole = (np.quantile(site.depth_m[each], [0.05, 0.95]) for each in (entries, order))
        top, bottom = np.clip([own[0], max(own[1], whole[1])], 0, MAX_DEPTH_M).round(2).tolist()
        return top, bottom

    matches = np.bincount(site.ranking.item[likely])
    types = [item for item in np.argsort(-matches)[:_MOST_TYPES] if matches[item]]
    toi = tuple(
        Target(names[item], int(matches[item]), depths(likely[site.ranking.item[likely] == item]))
        for item in types
    )
    # The built-in fragments cannot be used where the site's units are unknown.
    item, scale = (FRAGMENTS, 1.0) if to_built_in else (toi[0].item, 0.5)
    noise = MeasuredNoise(
        tuple(site.time_ms.tolist()),
        tuple(std.tolist()),
        to_built_in=to_built_in,
        basis=f"from the backgrounds of {site.metrics.site}",
    )
    return Scenario(
        toi,
        (Target(item, max(len(rest), 1), depths(rest if len(rest) else order), scale),),
        sensor,
        noise=noise,
        channels=(1, min(site.features.last)),
        library=tuple(replace(each, to_built_in=each.to_built_in or to_built_in) for each in own),
    )
