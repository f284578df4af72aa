"""Fields against geoana, and the forecast's speed and convergence."""

import numpy as np
from geoana.em.static import LineCurrentWholeSpace
from msgspec.structs import replace

from benchmarks.timing import report, seconds
from dss_core.emi.forward import coils_of
from dss_core.emi.kernels.dipole import fields_at
from dss_core.emi.sensors import find_sensor
from dss_core.forecast.performance import forecast
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.scenario import Neighbours, Scenario, Target
from dss_core.forecast.site_model import site_model
from dss_core.forecast.statistic import Effort

CROWDED = Scenario(
    (Target("37mm", 100, (0.05, 0.3)),),
    (Target("37mm", 1400, (0.05, 0.3), 0.9),),
    neighbours=Neighbours(1, (0.1, 0.4)),
)


def uncached(scenario):
    site_model.cache_clear()
    return forecast(scenario)


def run():
    coils = coils_of(find_sensor("MetalMapper"))
    points = np.random.default_rng(0).uniform([-1, -1, -1], [1, 1, 0], (10_000, 3))
    loops = [
        LineCurrentWholeSpace(np.vstack([c, c[:1]]))
        for c in np.split(coils.corners, coils.ends[:-1])
    ]
    peer = seconds(lambda: [loop.magnetic_field(points) for loop in loops], 3)
    report(
        "MetalMapper fields at 10,000 points",
        seconds(lambda: fields_at(coils, points)),
        peer,
        "geoana",
    )
    for name, scenario in (
        ("a neighbour at every anomaly", CROWDED),
        ("the example", EXAMPLE),
        ("the example in noisy ground", replace(EXAMPLE, noise="noisy")),
        ("the example with TEMTADS 5x5", replace(EXAMPLE, sensor="TEMTADS 5x5")),
    ):
        report(f"Forecast, {name}", seconds(lambda scenario=scenario: uncached(scenario), 5), 0.15)
    for name, scenario in (
        ("L123", CROWDED),
        ("L1", replace(CROWDED, features="L1")),
        ("the example", EXAMPLE),
    ):
        converged = np.mean(
            [
                forecast(scenario, Effort(16384, 2, 4096), seed).curve.area
                for seed in range(100, 110)
            ]
        )
        errors = [forecast(scenario, seed=seed).curve.area - converged for seed in range(12)]
        report(
            f"Area's RMS error over seeds, {name}",
            np.sqrt(np.mean(np.square(errors))),
            0.002,
            unit="",
        )
