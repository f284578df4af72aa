"""A scenario that starts from what a survey measured."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from dss_core.arrays import Floats
from dss_core.classify.munitions import Munitions
from dss_core.emi.library import FRAGMENTS, MeasuredItem
from dss_core.emi.noise import MeasuredNoise
from dss_core.emi.sensors import Sensor
from dss_core.forecast.scenario import MAX_DEPTH_M, Scenario, Target
from dss_core.survey.site import SiteAnalysis

_MOST_TYPES = 12  # that a scenario can hold


def scenario_from_site(
    site: SiteAnalysis,
    munitions: Munitions,
    *,
    sensor: Sensor,
    std: Floats,
    to_built_in: float | None,
    own: Sequence[MeasuredItem],
) -> Scenario:
    """The plain matches stand in for the TOI, each munition down to its clearance depth.

    With no match at all, one of the smallest munition does.
    """
    depths_m = np.quantile(site.depth_m[site.usable], [0.05, 0.95]).clip(0, MAX_DEPTH_M).round(2)
    top_m, bottom_m = depths_m.tolist()
    by_matches = np.argsort(-munitions.n_matches, kind="stable")[:_MOST_TYPES]
    toi = []
    for item in [each for each in by_matches if munitions.n_matches[each]] or [munitions.smallest]:
        deepest_m = min(float(munitions.depth_m[item]), MAX_DEPTH_M)
        n = max(int(munitions.n_matches[item]), 1)
        toi.append(Target(munitions.names[item], n, (min(top_m, deepest_m), deepest_m)))
    n_clutter = max(len(site.ids) - sum(each.count for each in toi), 1)
    # The built-in fragments cannot be used where the site's units are unknown.
    item, scale = (FRAGMENTS, 1.0) if to_built_in else (toi[0].item, 0.5)
    noise = MeasuredNoise(
        tuple(site.time_ms.tolist()),
        tuple(std.tolist()),
        to_built_in=to_built_in,
        basis=f"from the backgrounds of {site.metrics.site}",
    )
    return Scenario(
        tuple(toi),
        (Target(item, n_clutter, (top_m, bottom_m), scale),),
        sensor,
        noise=noise,
        library=tuple(replace(each, to_built_in=each.to_built_in or to_built_in) for each in own),
    )
