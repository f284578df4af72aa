"""Fields against geoana, and the forecast's speed and convergence."""

import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from geoana.em.static import LineCurrentWholeSpace
from msgspec.structs import replace

from benchmarks.timing import command, report, seconds
from dss_core.emi.forward import coils_of
from dss_core.emi.kernels.dipole import fields_at
from dss_core.emi.sensors import find_sensor
from dss_core.forecast.forecasting import forecast
from dss_core.forecast.formats.scenarios import write_scenario
from dss_core.forecast.library_match import library_match
from dss_core.forecast.presets import EXAMPLE
from dss_core.forecast.scenario import Neighbours, Scenario, Target
from dss_core.forecast.site_model import site_model
from dss_core.forecast.statistic import Effort

CROWDED = Scenario(
    (Target("37mm", 100, (0.05, 0.3)),),
    (Target("37mm", 1400, (0.05, 0.3), 0.9),),
    neighbours=Neighbours(1, (0.1, 0.4)),
    features="L123",
)
THOROUGH = Effort(16384, 2, 4096)


HARDEST = Scenario(
    [Target(item, 20, (0.05, 0.4)) for item in ("37mm", "57mm", "60mm", "75mm", "81mm", "105mm")],
    [
        Target("fragments", 1400, (0.02, 0.25)),
        Target("20mm", 100, (0.02, 0.25)),
        Target("ISO Small", 100, (0.02, 0.25), 0.3),
    ],
    "TEMTADS 5x5",
    noise="noisy",
    neighbours=Neighbours(0.5, (0.1, 0.4), count=2),
)
TEN_TIMES = replace(
    EXAMPLE,
    toi=tuple(replace(each, count=10 * each.count) for each in EXAMPLE.toi),
    clutter=tuple(replace(each, count=10 * each.count) for each in EXAMPLE.clutter),
)
_EDITS = count(1)


def after_an_edit(scenario, at_once):
    """Other noise each time, so that no cache holds any part of the answer."""
    return forecast(replace(scenario, noise_scale=1 + next(_EDITS) / 1000), at_once=at_once)


def area(scenario, effort=None, seed=0):
    model = site_model(scenario)
    return library_match(model, effort or Effort.in_full(model), seed).curve.area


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
    for name, site in (
        ("the example", EXAMPLE),
        ("ten times it", TEN_TIMES),
        ("nine classes in noisy ground", HARDEST),
    ):
        for features in ("classifier", "L123"):
            scenario = replace(site, features=features)
            for stage, at_once, target in (("first", True, 0.3), ("whole", False, 10)):
                taken = seconds(partial(after_an_edit, scenario, at_once), 5)
                report(f"Forecast of {name}, {features}, {stage}", taken, target)
    for name, scenario in (
        ("L123", CROWDED),
        ("L1", replace(CROWDED, features="L1")),
        ("the example", replace(EXAMPLE, features="L123")),
    ):
        converged = np.mean([area(scenario, THOROUGH, seed) for seed in range(100, 110)])
        errors = [area(scenario, seed=seed) - converged for seed in range(12)]
        rms = np.sqrt(np.mean(np.square(errors)))
        report(f"Area's RMS error over seeds, {name}", rms, 0.002, unit="")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "example.toml")).write_text(write_scenario(EXAMPLE))
        taken, _ = command("forecast", path, "--report", path.with_suffix(".pdf"))
        report("`forecast --report`, the example", taken, 2)
