"""Detection theory in sentences and charts."""

from collections.abc import Sequence

import numpy as np

from dss_core.arrays import Floats
from dss_core.display.blocks import (
    BLUE,
    CLUTTER_DUG,
    GREEN,
    GREY,
    ORANGE,
    RED,
    TOI_FOUND,
    Answer,
    Axis,
    Chart,
    Figure,
    Series,
    thin,
)
from dss_core.display.phrases import rate, rounded
from dss_core.roc.comparison import Comparison
from dss_core.roc.detection import Detectability, Gaussians, bits, concave_hull, possible_region

_CHANCE = Series("dashed", "Chance", [0, 1], [0, 1], GREY)


def at_threshold(
    model: Gaussians, threshold: float, toi_share: float, *, best: float, cost: float
) -> Answer:
    """`best` and `cost` are the model's cheapest threshold, and its cost for each anomaly."""
    (false_alarm, best_false_alarm), (hit, best_hit) = model.rates([threshold, best])
    ratio = model.likelihood_ratio(threshold)
    odds = ratio * toi_share / (1 - toi_share)
    cheapest = (
        f"a threshold of {best:.2f}, which finds {rate(best_hit)} of the TOI and digs "
        f"{rate(best_false_alarm)} of the clutter"
    )
    if np.isinf(best):
        cheapest = "to dig everything" if best < 0 else "to dig nothing"
    return Answer(
        f"This threshold finds {rate(hit)} of the TOI and digs {rate(false_alarm)} of the clutter",
        f"Given one TOI and one clutter item, the ranking puts the TOI first {rate(model.area)} of "
        "the time. That is the ROC's area.",
        figures=[
            Figure(
                "d′",
                f"{model.d_prime:.2f}",
                "separation, in "
                + ("spreads" if model.spread == 1 else "the mean of unequal spreads"),
            ),
            Figure("Information", f"{bits(model.d_prime):.2f} bits", "the equivalent of this d′"),
            Figure("Likelihood ratio", _ratio(ratio), "the ROC's slope at the threshold"),
            Figure(
                "Odds of a TOI",
                f"{_ratio(odds)} to 1" if odds >= 1 else f"1 to {_ratio(1 / max(odds, 1e-300))}",
                "for an anomaly right at the threshold",
            ),
        ],
        warnings=_not_concave(model),
        notes=[
            f"At these costs the cheapest choice is {cheapest}, at {rounded(cost)} an anomaly. A "
            "price on a missed TOI is not a safety standard."
        ],
    )


def _ratio(value: float) -> str:
    return rounded(value) if 1e-4 < value < 1e7 else f"{value:.0e}"


def _not_concave(model: Gaussians) -> list[str]:
    if model.separation < 0:
        return ["TOI score lower than clutter here, so the ranking runs the wrong way."]
    if model.hook is None:
        return []
    where = (
        f"beyond {rate(model.hook)} of the clutter"
        if model.spread > 1
        else f"before {rate(model.hook)} of the clutter"
    )
    if not 0.001 < model.hook < 0.999:
        where = "only in a corner too small to see"
    return [
        f"This curve is not concave: with unequal spreads it bends the wrong way {where}. A "
        "well-used score never does, so distrust a fitted curve there."
    ]


def distributions(model: Gaussians, threshold: float) -> Chart:
    ends = (
        model.separation - 3.5 * model.spread,
        model.separation + 3.5 * model.spread,
        -3.5,
        3.5,
        threshold,
    )
    scores = np.unique(np.append(np.linspace(min(ends), max(ends), 300), threshold))
    clutter, toi = model.densities(scores)
    dug = scores >= threshold
    series = [
        Series("line", "Clutter", scores, clutter),
        Series("line", "TOI", scores, toi, RED),
        Series("area", "", scores[dug], clutter[dug]),
        Series("area", "", scores[dug], toi[dug], RED),
        Series(
            "dashed", "Threshold", [threshold] * 2, [0, 1.05 * max(clutter.max(), toi.max())], GREY
        ),
    ]
    return Chart(
        "Scores",
        Axis("Score (higher is more TOI-like)"),
        Axis("Density"),
        series,
        "Everything right of the threshold is dug.",
    )


def roc(
    model: Gaussians,
    threshold: float,
    cheapest: float,
    observed: tuple[Floats, Floats] | None,
    *,
    hull: bool,
) -> Chart:
    fpf, tpf = model.rates(np.linspace(8, -8, 400))
    x, y = model.rates(threshold)
    slope = min(model.likelihood_ratio(threshold), 1e6)
    run = np.array([-0.15, 0.15]) / np.hypot(1, slope)
    series = [_CHANCE]
    if observed:
        at = thin(np.arange(len(observed[0])))
        series.append(Series("line", "Yours", observed[0][at], observed[1][at], GREY))
        if hull:
            series.append(Series("dashed", "Its concave hull", *concave_hull(*observed), GREEN))
    series += [
        Series("line", "Model", np.r_[0, fpf, 1], np.r_[0, tpf, 1]),
        Series("dashed", "Slope", x + run, y + slope * run, ORANGE),
        Series("marker", "Threshold", [x], [y], ORANGE),
        Series("marker", "Cheapest", *model.rates([cheapest]), GREEN, symbol="diamond"),
    ]
    return Chart(
        "The ROC", CLUTTER_DUG, TOI_FOUND, series, "Each threshold is one point on this curve."
    )


def one_point(point: Detectability) -> Answer:
    bounds = f"{point.auc_min:.3f} to {point.auc_max:.3f}"
    text = (
        f"Finding {rate(point.hit)} of the TOI while digging {rate(point.false_alarm)} of the "
        f"clutter allows an ROC area from {bounds}."
    )
    warnings = []
    if point.d_prime is None:
        warnings.append(
            "A rate of 0% or 100% has no finite d′. It usually means that the sample was too "
            "small to show the errors."
        )
    if point.hit < point.false_alarm:
        warnings.append(
            "This is worse than chance: reversing every decision would do better. Check that "
            "the two rates are not swapped."
        )
    figures = [
        Figure(
            "d′",
            "undefined" if point.d_prime is None else f"{point.d_prime:.3f}",
            "if scores are equal Gaussians",
        ),
        Figure(
            "Area, on that assumption", "undefined" if point.auc is None else f"{point.auc:.3f}"
        ),
        Figure("Area, on none", bounds, "for any curve that does not bend back"),
    ]
    return Answer("What one operating point implies", text, figures=figures, warnings=warnings)


def region(point: Detectability) -> Chart:
    x, low, high = possible_region(point.hit, point.false_alarm)
    series = [_CHANCE, Series("band", "Possible", x, low, BLUE, high)]
    if point.d_prime is not None:
        series.append(
            Series(
                "line", "Equal Gaussians", *Gaussians(point.d_prime).rates(np.linspace(8, -8, 300))
            )
        )
    series.append(Series("marker", "The point", [point.false_alarm], [point.hit], ORANGE))
    return Chart("Where the ROC could lie", CLUTTER_DUG, TOI_FOUND, series)


def two_lists(names: Sequence[str], result: Comparison) -> list[Answer | Chart]:
    low, high = result.interval
    title = (
        f"{names[0] if low > 0 else names[1]} ranks better"
        if low > 0 or high < 0
        else "Neither list is clearly better"
    )
    figures = [
        Figure(
            "Difference in area",
            f"{result.difference:+.4f}",
            f"95% interval {low:+.4f} to {high:+.4f}",
        )
    ]
    figures += [
        Figure(name, f"{digs:,} digs", f"to the last TOI; area {curve.area:.4f}")
        for name, digs, curve in zip(names, result.digs_to_last_toi, result.curves, strict=True)
    ]
    series = []
    for name, curve, color in zip(names, result.curves, (BLUE, ORANGE), strict=True):
        at = thin(np.arange(len(curve.toi)))
        series.append(Series("line", name, curve.fpf[at], curve.tpf[at], color))
    text = (
        "The area judges the whole ranking, but the last TOI sets the cost, and the two can "
        "disagree."
    )
    return [
        Answer(
            title,
            text,
            figures=figures,
            notes=["The interval is DeLong's, for two rankings of the same anomalies."],
        ),
        Chart("Both ROCs", CLUTTER_DUG, TOI_FOUND, series, wide=True),
    ]
