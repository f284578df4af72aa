"""A Monte Carlo run beside its forecast."""

import numpy as np

from dss_core.display.blocks import (
    BLUE,
    CLUTTER_DUG,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PURPLE,
    TOI_FOUND,
    Answer,
    Axis,
    Chart,
    Figure,
    Listing,
    Series,
    Tone,
    joined,
)
from dss_core.emi.show import AXIS_NAMES, TIME, polarizability_axis
from dss_core.forecast.show.charts import ROC_TITLE, geometry
from dss_core.forecast.show.summary import METHOD_NAMES, RANKINGS, caveat
from dss_core.forecast.typical import Typical
from dss_core.forecast.validation import (
    AREA_TOLERANCE,
    FALSE_ALARM_TOLERANCE,
    FOUND,
    REPEATS,
    Validation,
)

_VERDICTS: dict[str, tuple[str, Tone, str]] = {
    "agree": ("The forecast for {} agrees with the inversions", "good", "within"),
    "unsure": (
        "Too few realisations to tell",
        "neutral",
        "and sampling error leaves open whether that is within",
    ),
    "optimistic": ("The forecast for {} is optimistic", "bad", "outside"),
    "pessimistic": ("The forecast for {} is pessimistic", "caution", "outside"),
}
_SMALL_SPREAD = 0.2


def answer(result: Validation) -> Answer:
    title, tone, relation = _VERDICTS[result.agreement]
    predicted, found = result.forecast.curve, result.curve
    return Answer(
        title.format(RANKINGS[result.forecast.scenario.features]),
        f"The two differ by {abs(result.area_gap):.3f} in ROC area and "
        f"{abs(result.false_alarm_gap):.3f} in false alarm rate, {relation} the tolerances of "
        f"{AREA_TOLERANCE} and {FALSE_ALARM_TOLERANCE}.",
        tone,
        [
            Figure(
                "Area, inverted",
                f"{found.area:.3f}",
                f"± {result.area_error:.3f}; forecast {predicted.area:.3f}",
            ),
            Figure(
                f"Clutter dug at {FOUND:.0%} of TOI",
                f"{found.false_alarm_rate(FOUND):.1%}",
                f"forecast {predicted.false_alarm_rate(FOUND):.1%}",
            ),
            Figure("Soundings inverted", f"{result.realisations:,}", "half TOI, half clutter"),
            Figure("Failed to fit", f"{result.failures:,}", "these stay in the ROC"),
        ],
        notes=[
            "This checks a match's approximations, not its inputs. A rehearsal checks the "
            "classifier's forecast. "
            f"{caveat(result.forecast.scenario)}"
        ],
    )


def spreads(result: Validation, scene: Typical) -> Listing:
    simulated = result.repeats.polarizabilities.std(axis=0, ddof=1)
    small = simulated < _SMALL_SPREAD * scene.curves

    def ratio(method: str, i: int, j: int) -> str:
        ratios = (scene.std[method][i, j] / simulated[i, j])[small[i, j]]
        return f"{np.median(ratios):.2f}" if len(ratios) else "lost in noise"

    rows = [
        [f"{name}, {axis}", *(ratio(m, i, j) for m in METHOD_NAMES)]
        for i, name in enumerate(scene.names)
        for j, axis in enumerate(AXIS_NAMES)
    ]
    return Listing(
        "Predicted over simulated spread",
        ["Polarizability", *METHOD_NAMES.values()],
        rows,
        "1 is exact, and less is optimistic. The median over channels whose spread is under "
        f"{_SMALL_SPREAD:.0%}, from {REPEATS} inversions of a {scene.names[0]} {geometry(scene)}.",
    )


def roc(result: Validation) -> Chart:
    found, predicted = result.curve, result.forecast.curve
    grid = np.linspace(0, 1, 200) ** 2
    high, low = (np.interp(grid, limit, found.tpf) for limit in result.fpf_band)
    series = [
        Series("band", "95% band", grid, low, BLUE, high),
        Series("line", "Monte Carlo", found.fpf, found.tpf),
        Series("dashed", "Forecast", predicted.fpf, predicted.tpf, ORANGE),
    ]
    return Chart(
        ROC_TITLE,
        CLUTTER_DUG,
        TOI_FOUND,
        series,
        "The ROC from real inversions, over the forecast.",
    )


def details(result: Validation, scene: Typical) -> list[Chart]:
    estimates, time_ms, charts = result.repeats.polarizabilities, scene.time_ms, []
    for i, name in enumerate(scene.names):
        shown = np.abs(estimates[:25, i])
        cloud = [
            Series("faint", "", joined([time_ms] * len(shown)), joined(shown[:, j]), PALETTE[j])
            for j in range(3)
        ]
        truth = [
            Series("line", AXIS_NAMES[j], time_ms, scene.curves[i, j], PALETTE[j]) for j in range(3)
        ]
        charts.append(
            Chart(
                f"Object {i + 1}, {name}: polarizabilities",
                TIME,
                polarizability_axis(scene.curves[i]),
                cloud + truth,
                f"{len(shown)} inversions, under the truth.",
            )
        )
        spread = [
            Series(
                "line",
                "Monte Carlo",
                joined([time_ms] * 3),
                joined(estimates[:, i].std(axis=0, ddof=1)),
            )
        ]
        for (method, title), color in zip(
            METHOD_NAMES.items(), (ORANGE, GREEN, PURPLE), strict=True
        ):
            spread.append(
                Series("dashed", title, joined([time_ms] * 3), joined(scene.std[method][i]), color)
            )
        charts.append(
            Chart(
                f"Object {i + 1}, {name}: standard deviations",
                TIME,
                Axis("Standard deviation", log=True),
                spread,
                "A line for each of L1, L2 and L3.",
            )
        )
    errors = 1000 * (result.repeats.locations_m - scene.locations_m)
    for axis, title in ((1, "y"), (2, "height")):
        points = [
            Series(
                "points",
                f"Object {i + 1}",
                errors[:, i, 0],
                errors[:, i, axis],
                PALETTE[i],
                symbol="x" if i else "circle",
            )
            for i in range(len(scene.names))
        ]
        points.append(Series("marker", "Truth", [0], [0], GREY, symbol="diamond"))
        charts.append(
            Chart(
                f"Location errors, from {'above' if axis == 1 else 'the side'}",
                Axis("Error in x (mm)"),
                Axis(f"Error in {title} (mm)"),
                points,
                equal_scale=True,
            )
        )
    return charts
