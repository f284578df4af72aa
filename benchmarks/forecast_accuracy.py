"""The default forecast against real inversions. Takes about ten minutes."""

import numpy as np
from msgspec.structs import replace

from dss_core.emi.library import built_in_items
from dss_core.emi.noise import PRESETS
from dss_core.emi.sensors import built_in_sensors
from dss_core.forecast.forecasting import forecast
from dss_core.forecast.presets import look_alike, two_objects
from dss_core.forecast.scenario import Neighbours, Scenario, Target
from dss_core.forecast.site_model import site_model
from dss_core.forecast.typical import typical
from dss_core.forecast.validation import MonteCarlo, compare, repeat_typical_scene, run_chunk
from dss_core.runtime.executor import run_tasks


def spreads():
    print("| Geometry | Joint | Linear | 1/r⁶ |\n|---|---|---|---|")
    for depth, placement, gaps in (
        (0.25, "same depth", (0.3, 0.2, 0.1)),
        (0.3, "above", (0.2, 0.15, 0.1)),
    ):
        for gap in gaps:
            scenario = two_objects(depth, Neighbours(1, gap, placement=placement))
            scene = typical(scenario)
            simulated = repeat_typical_scene(
                site_model(scenario), 3000, np.random.default_rng(1)
            ).polarizabilities.std(axis=0)
            ratios = [
                (std / simulated)[simulated < 0.2 * scene.curves] for std in scene.std.values()
            ]
            axial = [np.median((std / simulated)[:, 0, :20]) for std in scene.std.values()]
            cells = [
                f"{middle:.2f} ({r.min():.2f} to {r.max():.2f})"
                for middle, r in zip(axial, ratios, strict=True)
            ]
            print(f"| {gap} m, {placement} |", " | ".join(cells), "|")


def random_scenarios(n):
    """Over all sensors and presets. One whose ROC is nearly perfect or useless is drawn again."""
    rng, found = np.random.default_rng(20), []
    while len(found) < n:
        item, deepest = str(rng.choice([*built_in_items()])), rng.uniform(0.15, 0.9)
        clutter = (
            Target(item, 500, (0.03, deepest), rng.uniform(0.6, 0.95)),
            Target("fragments", int(rng.integers(1, 1500)), (0.03, deepest)),
        )
        scenario = Scenario(
            (Target(item, 100, (0.03, deepest)),),
            clutter,
            [*built_in_sensors()][len(found) % 4],
            noise=[*PRESETS][len(found) % 3],
            features="L123",
            channels=(1, int(rng.integers(20, 43))),
            neighbours=Neighbours(rng.random(), (0.1, 0.4)),
        )
        if 0.65 < forecast(scenario).curve.area < 0.97:
            found.append(scenario)
    return found


def areas(name, scenarios, realisations):
    for features in ("L1", "L123"):
        each = [replace(scenario, features=features) for scenario in scenarios]
        results = [
            compare(forecast(s), run_tasks(run_chunk, MonteCarlo(s, realisations).chunks()))
            for s in each
        ]
        area, gap, rate_gap = np.array(
            [(r.curve.area, r.area_gap, r.false_alarm_gap) for r in results]
        ).T
        print(
            f"| {name}, {features} | {area.min():.2f} to {area.max():.2f} | {gap.min():+.3f} to "
            f"{gap.max():+.3f} "
            f"| {rate_gap.min():+.3f} to {rate_gap.max():+.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    spreads()
    print("\n| Scenarios | Area | Area gap | False alarm gap |\n|---|---|---|---|")
    figure_13 = [
        replace(look_alike(depth, gap), noise_scale=scale)
        for depth, scale in ((0.3, 0.7), (0.4, 0.3))
        for gap in (0.1, 0.2)
    ]
    areas("Figure 13", figure_13, 20_000)
    areas("20 random", random_scenarios(20), 16_000)
