"""A forecast as charts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dss_core.arrays import Floats
from dss_core.display.blocks import (
    BLUE,
    CLUTTER_DUG,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    RED,
    TOI_FOUND,
    Axis,
    Chart,
    Series,
    joined,
)
from dss_core.display.phrases import count, rate
from dss_core.emi.noise import PRESETS, noise_for
from dss_core.emi.show import AXIS_NAMES, TIME, polarizability_axis
from dss_core.emi.uncertainty import lognormal_interval
from dss_core.forecast.forecasting import Forecast
from dss_core.forecast.library_match import LibraryMatch
from dss_core.forecast.proof import USUAL
from dss_core.forecast.scenario import Scenario
from dss_core.forecast.site_model import DIMENSIONS, site_model
from dss_core.forecast.sweeps import Reach
from dss_core.forecast.two_objects import Pair
from dss_core.forecast.typical import Typical

ROC_TITLE = "TOI found against clutter dug"
ROC_CAPTION = "The ROC. The closer it hugs the top left corner, the less clutter is dug."


def roc(result: Forecast, pinned: Sequence[tuple[str, Forecast]] = ()) -> Chart:
    curve, at_99 = result.curve, result.curve.false_alarm_rate(0.99)
    others = [
        Series("dashed", name, f.curve.fpf, f.curve.tpf, PALETTE[1 + i % 6])
        for i, (name, f) in enumerate(pinned)
    ]
    return Chart(
        ROC_TITLE,
        CLUTTER_DUG,
        TOI_FOUND,
        [
            Series(
                "line", "Provisional" if result.is_provisional else "Forecast", curve.fpf, curve.tpf
            ),
            Series("marker", f"99% found at {rate(at_99)}", [at_99], [0.99], symbol="diamond"),
            *others,
        ],
        ROC_CAPTION,
    )


def statistic(result: LibraryMatch) -> Chart:
    middles = 10 ** ((result.log_statistic[1:] + result.log_statistic[:-1]) / 2)
    return Chart(
        "How well each class matches the library",
        Axis("Misfit to the library (lower is dug first)", log=True),
        Axis("Density"),
        [
            Series("area", "TOI", middles, result.toi_density, RED),
            Series("area", "Clutter", middles, result.clutter_density),
        ],
        "The decision statistic. Where the two overlap, clutter is dug.",
    )


def polarizabilities(scene: Typical, method: str) -> Chart:
    chart = _with_intervals(scene.time_ms, scene.curves[0], scene.std[method][0])
    title, caption = (
        f"Polarizabilities of a {scene.names[0]}",
        f"With 99% intervals, {geometry(scene)}.",
    )
    return replace(chart, title=title, caption=caption)


def two_objects(pairs: Sequence[Pair]) -> list[Chart]:
    """A row for each separation: the TOI, then its neighbour."""
    found = []
    for pair in pairs:
        across_m, up_m = np.hypot(*pair.apart_m[:2]), pair.apart_m[2]
        where = f"{across_m:.2f} m beside"
        if not across_m:
            where = f"{abs(up_m):.2f} m {'above' if up_m > 0 else 'below'}"
        titles = (
            f"{pair.names[0]}, with a neighbour {where}",
            f"That neighbour: {pair.names[1]}",
        )
        depths_m = (pair.depth_m, pair.depth_m - up_m)
        for title, depth_m, curves, std in zip(
            titles, depths_m, pair.curves, pair.std, strict=True
        ):
            chart = _with_intervals(pair.time_ms, curves, std)
            found.append(replace(chart, title=title, caption=f"At {depth_m:.2f} m deep."))
    return found


def _with_intervals(time_ms: Floats, curves: Floats, std: Floats) -> Chart:
    low, high = lognormal_interval(curves, std)
    series = [Series("band", "", time_ms, low[j], PALETTE[j], high[j]) for j in range(3)]
    series += [
        Series("dashed" if j == 2 else "line", AXIS_NAMES[j], time_ms, curves[j], PALETTE[j])
        for j in range(3)
    ]
    return Chart("", TIME, polarizability_axis(curves), series)


def noise(scenario: Scenario, pinned: Sequence[tuple[str, Scenario]] = ()) -> Chart:
    """As in the report's Figure 2. Noise in the user's units cannot be drawn with the built-in."""
    sensor, series = scenario.placed_sensor(), []
    if scenario.has_built_in_units:
        presets = [noise_for(name, sensor).std for name in PRESETS]
        times = joined([sensor.time_ms] * len(presets))
        series.append(Series("dashed", "Quiet, typical and noisy", times, joined(presets), GREY))
    named = [("This scenario", scenario), *pinned]
    alike = [pair for pair in named if pair[1].has_built_in_units == scenario.has_built_in_units]
    for index, (name, each) in enumerate(alike):
        model = site_model(each)
        series.append(Series("line", name, model.sensor.time_ms, model.noise.std, PALETTE[index]))
    caption = "Pin a scenario made from each site, to compare their noise."
    if scenario.has_built_in_units:
        caption += " The presets are illustrative."
    if n_left_out := len(named) - len(alike):
        caption += f" It leaves out {count(n_left_out, 'pin')} in other units."
    return Chart("Noise against time", TIME, Axis("Standard deviation", log=True), series, caption)


def geometry(scene: Typical) -> str:
    gaps = np.linalg.norm(scene.locations_m[1:] - scene.locations_m[0], axis=1)
    beside = f", {gaps[0]:.2f} m from a neighbour" if len(gaps) else ""
    return f"at {-scene.locations_m[0, 2]:.2f} m deep{beside}"


def cost_by_depth(forecasts: Sequence[Forecast]) -> Chart:
    depths = [each.scenario.clearance_depth_m for each in forecasts]
    labels = [f"{f.n_anomalies:,} anomalies, ROC area {f.curve.area:.3f}" for f in forecasts]
    to_be_sure = [f.proof.digs.cost if f.proof.holds else np.nan for f in forecasts]
    growth = forecasts[0].scenario.costs.clutter_growth - 1
    return Chart(
        "Cost against clearance depth",
        Axis("Clearance depth (m)"),
        Axis("Cost"),
        [
            Series("line", "Classify, and be sure", depths, to_be_sure, labels=labels),
            Series("line", "To the last TOI", depths, [f.find_all.cost for f in forecasts], GREEN),
            Series(
                "dashed", "Dig everything", depths, [f.cost_of_digging_all for f in forecasts], GREY
            ),
        ],
        f"Each further 10 cm is taken to flag {growth:.0%} more clutter, so cost can rise even "
        "where the ROC does not worsen.",
    )


def by_depth(reaches: Sequence[Reach]) -> Chart:
    series = [
        Series("line", str(r.target), r.depths_m, r.none_left, PALETTE[i % 6])
        for i, r in enumerate(reaches)
    ]
    deepest = max(reach.depths_m[-1] for reach in reaches)
    series.append(Series("dashed", "Required", [0, deepest], [USUAL.confidence] * 2, GREY))
    return Chart(
        "How deep the stop point holds",
        Axis("The munition lies down to (m)"),
        Axis("Chance that none is left", percent=True),
        series,
        "At this forecast's stop point, if every TOI were that munition.",
    )


def by_separation(areas: Sequence[tuple[float, float]]) -> Chart:
    gaps, values = np.array(areas).T
    caption = "If every anomaly had a neighbour at this distance."
    return Chart(
        "Performance against separation",
        Axis("Separation (m)"),
        Axis("ROC area"),
        [Series("line", "", gaps, values)],
        caption,
    )


def sketch(scenario: Scenario) -> Chart:
    model, rng = site_model(scenario), np.random.default_rng(0)
    series = [Series("band", "", [-1, 1], [0, 0], GREY, [-scenario.clearance_depth_m - 0.1] * 2)]
    for name, kind, color in (
        ("Transmitters", model.sensor.transmitters, ORANGE),
        ("Receivers", model.sensor.receivers, GREEN),
    ):
        loops = [np.vstack([corners, corners[:1]]) for corners, _ in model.sensor.placed(kind)]
        series.append(
            Series(
                "line",
                name,
                joined(each[:, 0] for each in loops),
                joined(each[:, 2] for each in loops),
                color,
            )
        )
    scenes = model.scenes(scenario.toi, rng.random((30, DIMENSIONS)))
    beside = scenes.locations_m[scenes.counts > 1, 1:].reshape(-1, 3)
    series.append(
        Series(
            "points",
            "TOI",
            scenes.locations_m[:, 0, 0],
            scenes.locations_m[:, 0, 2],
            RED,
            symbol="triangle-up",
        )
    )
    if len(beside):
        series.append(Series("points", "Neighbours", beside[:, 0], beside[:, 2], BLUE, symbol="x"))
    return Chart(
        "Sensor and targets",
        Axis("Across (m)"),
        Axis("Height above ground (m)"),
        series,
        "From the side, with 30 sample TOI.",
        equal_scale=True,
    )
