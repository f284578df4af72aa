"""Searching sensors, heights and features for the cheapest design that reaches a depth."""

from msgspec.structs import replace

from dss_core.emi.sensors import Sensor, built_in_sensors, find_sensor
from dss_core.errors import InputError, check_range
from dss_core.forecast.forecasting import Forecast, forecast, from_prospect
from dss_core.forecast.library_match import roc_of
from dss_core.forecast.performance import Prospect
from dss_core.forecast.scenario import MAX_DEPTH_M, Scenario, ends
from dss_core.forecast.site_model import site_model
from dss_core.forecast.statistic import Effort, features_of, sample_statistics
from dss_core.forecast.sweeps import cleared_to

_COARSE = Effort(scenes=2048, inversions=384)


def meets_goal(design: Forecast) -> bool:
    return design.proof.holds and not design.too_deep


def placements(scenario: Scenario, depth_goal_m: float) -> list[Scenario]:
    """Each sensor at its usual height and 5 cm either way. Measured noise fits only one.

    The site is that which clearing to the goal would meet, with every munition lying that deep.
    """
    check_range("The depth goal", depth_goal_m, 0.01, MAX_DEPTH_M)
    scenario = cleared_to(scenario, depth_goal_m)
    to_the_goal = [
        replace(t, depth_m=(min(ends(t.depth_m)[0], depth_goal_m), depth_goal_m))
        for t in scenario.toi
    ]
    scenario = replace(scenario, toi=tuple(to_the_goal), channels=None)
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
                found.append(replace(scenario, sensor=sensor, height_m=height))
            except InputError:  # too low for the loops, or gates that a user's item does not cover
                continue
    return found


def designs_at(scenario: Scenario) -> list[Forecast]:
    """The classifier has no choices. For a match, one set of estimates serves all of them."""
    if scenario.features == "classifier":
        return [forecast(scenario)]
    model = site_model(scenario)
    gates = len(model.noise.std)
    options = [
        replace(scenario, features=features, channels=(1, round(gates * part)))
        for features in ("L1", "L123")
        for part in (0.4, 0.7, 1)
    ]
    sides, features = (scenario.toi, scenario.clutter), [*map(features_of, options)]
    toi, clutter = sample_statistics(model, sides, _COARSE, features)
    return [
        from_prospect(option, Prospect(roc_of(toi, clutter, column)))
        for column, option in enumerate(options)
    ]


def ranked(designs: list[Forecast]) -> list[Forecast]:
    """Those that meet the goal, cheapest first; then the rest, nearest to it first."""

    def merit(design: Forecast) -> tuple[float, ...]:
        if meets_goal(design):
            return 0, design.proof.digs.cost
        return 1, len(design.too_deep), design.proof.missed_share, design.proof.digs.cost

    return sorted(designs, key=merit)
