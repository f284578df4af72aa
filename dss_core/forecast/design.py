"""Searching sensors, heights and features for the cheapest design that reaches a depth."""

from dataclasses import dataclass

from msgspec.structs import replace

from dss_core.emi.sensors import Sensor, built_in_sensors, find_sensor
from dss_core.errors import InputError, check_range
from dss_core.forecast.detection_depth import detection_depth
from dss_core.forecast.performance import Digs, curve_of, digs_to_find, quantile
from dss_core.forecast.scenario import MAX_DEPTH_M, Scenario
from dss_core.forecast.site_model import site_model
from dss_core.forecast.statistic import Effort, sample_statistics
from dss_core.forecast.sweeps import RELIABLE_SHARE, at_depth, cleared_to, share_ahead


@dataclass(frozen=True)
class Design:
    scenario: Scenario
    area: float
    find_all: Digs
    worst_share: float  # over munitions at the goal depth: ranked ahead of half the clutter
    meets_goal: bool


def placements(scenario: Scenario, depth_goal_m: float) -> list[tuple[Scenario, float]]:
    """Each sensor at its usual height and 5 cm either way. Measured noise fits only one.

    The site is that which clearing to the goal would meet, so each design is priced at the goal.
    """
    check_range("The depth goal", depth_goal_m, 0.01, MAX_DEPTH_M)
    scenario = cleared_to(scenario, depth_goal_m)
    sensors: list[str | Sensor] = [scenario.sensor]
    if isinstance(scenario.noise, str):
        sensors += [
            name
            for name, sensor in built_in_sensors().items()
            if sensor != find_sensor(scenario.sensor)
        ]
    found = []
    for sensor in sensors:
        for step in (-0.05, 0, 0.05):
            height = round(find_sensor(sensor).height_m + step, 3)
            try:
                found.append(
                    (replace(scenario, sensor=sensor, height_m=height, channels=None), depth_goal_m)
                )
            except InputError:  # too low for the loops, or gates that a user's item does not cover
                continue
    return found


def designs_at(placement: tuple[Scenario, float]) -> list[Design]:
    """One set of estimates serves every choice of features."""
    scenario, goal = placement
    model = site_model(scenario)
    gates = len(model.noise.std)
    options = [
        replace(scenario, features=f, channels=(1, round(gates * part)))
        for f in ("L1", "L123")
        for part in (0.4, 0.7, 1)
    ]
    features = [site_model(option).features for option in options]
    sides = (scenario.toi, scenario.clutter)
    toi, clutter = sample_statistics(model, sides, Effort(scenes=2048, inversions=384), features)
    at_goal = [[at_depth(target, goal)] for target in scenario.toi]
    deep = sample_statistics(model, at_goal, Effort(scenes=512, inversions=192), features)
    detected = all(detection_depth(model, target) >= goal for target in scenario.toi)
    designs = []
    for i, option in enumerate(options):
        curve = curve_of(toi.values[:, i], toi.weights, clutter.values[:, i], clutter.weights)
        worst = min(share_ahead(sample, quantile(clutter, 0.5, i), i) for sample in deep)
        designs.append(
            Design(
                scenario=option,
                area=curve.area,
                find_all=digs_to_find(1, curve, option),
                worst_share=worst,
                meets_goal=detected and worst >= RELIABLE_SHARE,
            )
        )
    return designs


def ranked(designs: list[Design]) -> list[Design]:
    """Those that meet the goal, cheapest first; then the rest, nearest to it first."""
    return sorted(
        designs,
        key=lambda d: (not d.meets_goal, d.find_all.cost if d.meets_goal else -d.worst_share),
    )
