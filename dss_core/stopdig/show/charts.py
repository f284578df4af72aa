"""A stop-dig assessment as charts."""

from dataclasses import replace

import numpy as np

from dss_core.display.blocks import (
    BLUE,
    CLUTTER_DUG,
    GREEN,
    GREY,
    MOST_POINTS,
    ORANGE,
    PURPLE,
    RED,
    TOI_FOUND,
    Axis,
    Chart,
    Series,
    thin,
)
from dss_core.display.phrases import percent
from dss_core.roc.detection import Gaussians
from dss_core.stopdig.assessment import Assessment, Verdict
from dss_core.stopdig.dig_list import DigList
from dss_core.stopdig.formats.dig_file import DigFile


def charts(file: DigFile, digs: DigList, result: Assessment) -> dict[str, Chart]:
    """Those that this list has, by name."""
    verdict = result.verdict if result.claim.n_dug < result.claim.n_anomalies else None
    found = {
        "confidence": _confidence(verdict, result) if verdict else None,
        "roc": _roc(result),
        "left": _left(verdict, _if_confirmed(result)) if verdict else None,
        "false alarms": _false_alarms(result),
        "site": _site(file, digs, result),
    }
    return {name: chart for name, chart in found.items() if chart}


def _confidence(verdict: Verdict, result: Assessment) -> Chart:
    digs, settings, needed = verdict.further_digs, result.settings, verdict.plan.additional_digs
    costs = [f"cost {n * settings.cost_per_dig:,.0f}" for n in digs]
    goal = f"{needed:,} digs, cost {result.cost(verdict.plan):,.0f}"
    return Chart(
        "Confidence against further digs",
        Axis("Further digs" if result.claim.synthetic else "Further digs that find no TOI"),
        Axis("Confidence", percent=True),
        [
            Series("line", "Confidence", digs, verdict.confidence_after, labels=costs),
            Series(
                "dashed",
                f"{percent(settings.confidence)} required",
                [0, digs[-1]],
                [settings.confidence] * 2,
                GREY,
            ),
            Series(
                "marker",
                goal,
                [needed],
                [np.interp(needed, digs, verdict.confidence_after)],
                GREEN,
                symbol="diamond",
            ),
        ],
        f"Confidence that {settings.goal}. Each dig costs {settings.cost_per_dig:,g}. "
        + (
            "A find that comes later than the seeds foresee"
            if result.claim.synthetic
            else "A new find"
        )
        + f" lowers the curve.{_if_confirmed(result)}",
    )


def _if_confirmed(result: Assessment) -> str:
    is_unconfirmed = "controls" in result.claim.unmet
    return " This holds only once real items have confirmed the synthetic seeds." * is_unconfirmed


def _roc(result: Assessment) -> Chart | None:
    roc, fit = result.roc, result.by_runs.tests.fit
    if not fit.n_toi or not fit.n_clutter:
        return None
    stop, series = result.clutter_dug, []
    if fit.exists:
        fpf = np.linspace(0, 1, 200) ** 3
        low, high = fit.band(fpf, result.settings.confidence)
        band = f"{percent(result.settings.confidence)} band"
        series += [
            Series("band", band, fpf, low, ORANGE, high),
            Series("line", "Binormal fit", fpf, fit.tpf(fpf), ORANGE),
        ]
    corners = thin(np.arange(len(roc.clutter)))
    reached = max(stop, roc.clutter[np.argmax(roc.toi == fit.n_toi)])
    series.append(
        Series(
            "line",
            "Dug",
            np.minimum(roc.clutter[corners], reached) / fit.n_clutter,
            roc.tpf[corners],
        )
    )
    n = fit.n_clutter
    series.append(
        Series("marker", "Stop point", [stop / n], [np.interp(stop, roc.clutter, roc.tpf)])
    )
    if result.clutter_at_goal is not None:
        series.append(
            Series("marker", "Verdict", [result.clutter_at_goal / n], [1], GREEN, symbol="diamond")
        )
    if tests := result.by_runs.clutter:
        series.append(Series("marker", "Test 1", [tests[0] / n], [1], PURPLE, symbol="square"))
        series.append(Series("marker", "Test 2", [tests[1] / n], [1], RED, symbol="triangle-up"))
    caption = "The ROC: how fast the ranking finds TOI, drawn as if all undug were clutter."
    if fit.exists and (hook := Gaussians.of(fit).hook) and 0.001 < hook < 0.999:
        caption += f" The fitted curve is not concave: it changes curvature at {hook:.1%}."
    return Chart(
        "TOI found against clutter dug",
        CLUTTER_DUG,
        TOI_FOUND,
        series,
        caption if fit.exists else f"{caption} The binormal fit does not exist, as {fit.reason}.",
    )


def _left(verdict: Verdict, proviso: str) -> Chart:
    shown = int(
        np.clip(np.searchsorted(np.cumsum(verdict.left), 0.995) + 1, 4, len(verdict.left) - 1)
    )
    chances = np.append(verdict.left[:shown], verdict.left[shown:].sum())
    return Chart(
        "How many TOI are left",
        Axis("TOI still in the ground"),
        Axis("Chance", percent=True),
        [Series("bars", "", [*map(str, range(shown)), f"{shown}+"], chances)],
        f"Among the anomalies not yet dug, if digging stopped now.{proviso}",
    )


def _false_alarms(result: Assessment) -> Chart | None:
    mass, critical = result.by_runs.tests.false_alarms, result.by_runs.clutter
    if mass is None or critical is None:
        return None
    n = len(mass) - 1
    last = max(int(np.searchsorted(np.cumsum(mass), 0.999)), result.clutter_dug, 5)
    shown = thin(np.arange(min(last, n) + 1), 400)
    return Chart(
        "False alarm rate (Test 1)",
        Axis("Clutter dug when the last TOI is found", percent=True),
        Axis("Probability density"),
        [
            Series("area", "Binormal model", shown / n, mass[shown] * n, ORANGE),
            Series("marker", "Stop point", [result.clutter_dug / n], [0], BLUE),
            Series("marker", "Test 1", [critical[0] / n], [0], PURPLE, symbol="square"),
        ],
        "Where the last TOI would fall if the binormal fit were exact.",
    )


def _site(file: DigFile, digs: DigList, result: Assessment) -> Chart | None:
    if file.easting is None or file.northing is None:
        return None
    is_next = np.isin(np.arange(len(digs)), result.next_digs)
    kinds = [
        (~digs.dug & ~is_next, Series("dots", "Not dug", [], [], GREY)),
        (digs.clean, Series("dots", "Clutter", [], [], BLUE, symbol="x")),
        (digs.empty, Series("points", "Empty hole", [], [], ORANGE)),
        (is_next, Series("points", "Next digs", [], [], GREEN, symbol="diamond")),
        (digs.toi & digs.seed, Series("points", "Seed", [], [], PURPLE, symbol="square")),
        (digs.toi & ~digs.seed, Series("points", "TOI", [], [], RED, symbol="triangle-up")),
    ]
    series = []
    for chosen, style in kinds:
        if len(at := thin(np.flatnonzero(chosen))):
            series.append(
                replace(
                    style, x=file.easting[at], y=file.northing[at], labels=[digs.ids[i] for i in at]
                )
            )
    thinned = any(chosen.sum() > MOST_POINTS for chosen, _ in kinds)
    caption = f"Each kind is thinned to {MOST_POINTS:,} points." if thinned else ""
    return Chart(
        "Site", Axis("Easting"), Axis("Northing"), series, caption, equal_scale=True, wide=True
    )
