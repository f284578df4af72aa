"""How a forecast changes with depth, separation and clearance depth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from dss_core.arrays import Floats
from dss_core.forecast.detection_depth import detection_depth
from dss_core.forecast.performance import Forecast, forecast
from dss_core.forecast.scenario import MAX_DEPTH_M, Neighbours, Scenario, Target, ends
from dss_core.forecast.site_model import site_model
from dss_core.forecast.statistic import Effort, Sample, sample_statistics

RELIABLE_SHARE = 0.95  # of a munition at one depth, ranked ahead of half the site's clutter
_AT_ONE_DEPTH = Effort(scenes=256, inversions=96)
_AT_ONE_SEPARATION = Effort(scenes=512, inversions=128)
_COARSE = Effort(scenes=768, inversions=128)


@dataclass(frozen=True)
class Reach:
    """How deep one munition can be detected and classified."""

    target: Target
    detection_m: float
    classification_m: float | None  # None if it is not reliable even near the surface
    depths_m: Floats
    ahead_of_half: Floats  # at each depth, the share that ranks ahead of half the clutter


def at_depth(target: Target, depth_m: float) -> Target:
    return replace(target, depth_m=float(depth_m))


def share_ahead(sample: Sample, clutter_median: float, column: int = 0) -> float:
    return float(
        sample.weights @ (sample.values[:, column] < clutter_median) / sample.weights.sum()
    )


def reaches(whole: Forecast) -> list[Reach]:
    """For each munition, step down towards its depth of detection until well past reliable."""
    model, found = site_model(whole.scenario), []
    for target in whole.scenario.toi:
        detection = detection_depth(model, target)
        depths, shares = np.linspace(0.02, max(detection, 0.1), 11), []
        for depth in depths:
            (sample,) = sample_statistics(model, [[at_depth(target, depth)]], _AT_ONE_DEPTH)
            shares.append(share_ahead(sample, whole.clutter_median))
            if shares[-1] < 0.7:
                break
        found.append(
            Reach(
                target=target,
                detection_m=detection,
                classification_m=_crossing(depths, shares, detection),
                depths_m=depths[: len(shares)],
                ahead_of_half=np.array(shares),
            )
        )
    return found


def _crossing(depths: Floats, shares: Sequence[float], detection: float) -> float | None:
    short = next((i for i, share in enumerate(shares) if share < RELIABLE_SHARE), None)
    if short is None:
        return detection
    if short == 0:
        return None
    return min(
        detection,
        float(
            np.interp(
                RELIABLE_SHARE, [shares[short], shares[short - 1]], depths[[short, short - 1]]
            )
        ),
    )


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
    others = [forecast(cleared_to(whole.scenario, depth), _COARSE) for depth in depths]
    return sorted([whole, *others], key=lambda each: each.scenario.clearance_depth_m)


def by_separation(scenario: Scenario) -> list[tuple[float, float]]:
    """Separation and ROC area, with every anomaly given a neighbour at that distance."""
    like = scenario.neighbours or Neighbours(1, 0.1)
    sweep = [
        (gap, replace(like, share=1, separation_m=gap, per_hectare=None))
        for gap in (0.05, 0.1, 0.2, 0.3, 0.5)
    ]
    return [
        (gap, forecast(replace(scenario, neighbours=each), _AT_ONE_SEPARATION).curve.area)
        for gap, each in sweep
    ]
