"""How a forecast changes with depth, separation and clearance depth."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from dss_core.arrays import Floats
from dss_core.forecast import emulation, library_match
from dss_core.forecast.detection_depth import detection_depth
from dss_core.forecast.forecasting import Forecast, forecast
from dss_core.forecast.performance import counts
from dss_core.forecast.proof import USUAL
from dss_core.forecast.scenario import MAX_DEPTH_M, Neighbours, Scenario, Target, ends
from dss_core.forecast.site_model import site_model
from dss_core.forecast.statistic import Effort

_LAYERS = 12  # between the surface and the depth of detection
_HOPELESS = 0.5  # a chance of none left, below which no deeper layer is tried


@dataclass(frozen=True)
class Reach:
    """How deep one munition can be detected and classified."""

    target: Target
    detection_m: float
    classification_m: float | None  # None if the stop point fails even near the surface
    depths_m: Floats
    none_left: Floats  # the chance at the stop point, if every TOI were this, down to each depth


def reaches(whole: Forecast) -> list[Reach]:
    """How deep each munition may lie for the forecast's stop point to hold.

    If a share u of a munition that lies evenly down to some depth ranks after the stop point,

        P(none left) = (1 - u)^n

    for the site's n TOI. So the confidence holds with every munition at its own depth at once.
    """
    return [_reach(whole, target) for target in whole.scenario.toi]


def _reach(whole: Forecast, target: Target) -> Reach:
    model, n_toi, fpf = site_model(whole.scenario), counts(whole.scenario)[0], whole.proof.stop_fpf
    detection_m = detection_depth(model, target)
    edges_m = np.linspace(0, max(detection_m, 0.1), _LAYERS + 1)
    if whole.match:
        by_layer = library_match.shares_late(model, whole.match, target, edges_m, fpf)
    else:
        by_layer = emulation.shares_late(whole.scenario, target, edges_m, fpf)
    late, none_left = [], []
    for share in by_layer:
        late.append(share)
        none_left.append((1 - np.mean(late)) ** n_toi)
        if none_left[-1] < _HOPELESS:
            break
    depths_m = edges_m[1 : len(late) + 1]
    crossing_m = _crossing(depths_m, np.array(none_left))
    return Reach(
        target=target,
        detection_m=detection_m,
        classification_m=crossing_m and min(crossing_m, detection_m),
        depths_m=depths_m,
        none_left=np.array(none_left),
    )


def _crossing(depths_m: Floats, none_left: Floats) -> float | None:
    """The depth at which the chance first falls to the confidence."""
    is_short = none_left < USUAL.confidence
    if not is_short.any():
        return float(depths_m[-1])
    if is_short[0]:
        return None
    either_side = is_short.argmax() - np.arange(2)
    return float(np.interp(USUAL.confidence, none_left[either_side], depths_m[either_side]))


def cleared_to(scenario: Scenario, depth_m: float) -> Scenario:
    """The same TOI, lying down to another depth. Looking deeper flags more clutter, deeper too."""
    stretch = depth_m / max(scenario.clearance_depth_m, 0.01)
    growth = scenario.costs.clutter_growth ** ((depth_m - scenario.clearance_depth_m) / 0.1)

    def moved(target: Target, factor: float) -> Target:
        top, bottom = (min(end * stretch, MAX_DEPTH_M) for end in ends(target.depth_m))
        return replace(
            target,
            depth_m=(top, bottom),
            count=int(np.clip(round(target.count * factor), 1, 10**6)),
        )

    return replace(
        scenario,
        toi=tuple(moved(t, 1) for t in scenario.toi),
        clutter=tuple(moved(t, growth) for t in scenario.clutter),
    )


def by_clearance_depth(whole: Forecast) -> list[Forecast]:
    own = whole.scenario.clearance_depth_m
    depths = [
        own + step
        for step in (-0.2, -0.1, 0.1, 0.2)
        if own > 0.01 and 0.049 < own + step <= MAX_DEPTH_M
    ]
    others = [forecast(cleared_to(whole.scenario, depth), at_once=True) for depth in depths]
    return sorted([whole, *others], key=lambda each: each.scenario.clearance_depth_m)


def by_separation(scenario: Scenario) -> list[tuple[float, float]]:
    """Separation and a match's ROC area, with every anomaly given a neighbour at that distance."""
    like, areas = scenario.neighbours or Neighbours(1, 0.1), []
    for gap_m in (0.05, 0.1, 0.2, 0.3, 0.5):
        beside = replace(like, share=1, separation_m=gap_m, per_hectare=None)
        model = site_model(replace(scenario, neighbours=beside))
        areas.append((gap_m, library_match.library_match(model, Effort.at_once(model)).curve.area))
    return areas
