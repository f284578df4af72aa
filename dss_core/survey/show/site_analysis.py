"""A site's anomalies: reliability, channel ranges, features, and one anomaly in detail."""

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.display.blocks import (
    BLUE,
    CLUTTER_DUG,
    GREY,
    PALETTE,
    RED,
    TOI_FOUND,
    Axis,
    Chart,
    Listing,
    Series,
    joined,
    thin,
)
from dss_core.display.phrases import count
from dss_core.emi.reliability import DATA_TOLERANCE, POLARIZABILITY_TOLERANCE, log_size, reliability
from dss_core.emi.show import AXIS_NAMES, TIME, polarizability_axis
from dss_core.roc.empirical import EmpiricalRoc
from dss_core.survey.anomalies import SoundingFit
from dss_core.survey.inputs import Setup
from dss_core.survey.site import ChannelCheck, SiteAnalysis, size_and_decay

_CHECK_TITLE = "The rankings against the dig results"

_MOST_OF_A_KIND = 3000  # points; more slow the browser


def channels(site: SiteAnalysis) -> Listing:
    gates, used = len(site.time_ms), dict(zip(AXIS_NAMES, site.features.last, strict=True))
    rows = [
        [
            name,
            f"{values.mean():.1f}",
            f"1 to {used[name]} ({site.time_ms[used[name] - 1]:.2g} ms)" if name in used else "",
        ]
        for name, values in site.reliability.items()
    ]
    caption = (
        f"Reliability is the channel, of {gates}, at which a decay turns ragged. The L1 and "
        "L123 matches use the site's mean for each axis."
    )
    return Listing(
        "Reliability and channel ranges",
        ["Decay", "Mean reliability", "Channels used"],
        rows,
        caption,
    )


def reliability_by_channel(site: SiteAnalysis) -> Chart:
    gates = np.arange(1, len(site.time_ms) - 1)
    series = [
        Series(
            "line" if name in AXIS_NAMES else "dashed",
            name,
            gates,
            1 - np.searchsorted(np.sort(values), gates) / len(values),
            PALETTE[i],
        )
        for i, (name, values) in enumerate(site.reliability.items())
    ]
    return Chart(
        "Reliability by channel",
        Axis("Channel"),
        Axis("Anomalies still reliable", percent=True),
        series,
    )


def setup_note(setup: Setup) -> str:
    return (
        f"Inverted for a {setup.sensor.name} at a height of {setup.sensor.height_m:g} m "
        f"({setup.height_from}), with the noise of {setup.background.n_used:,} backgrounds."
    )


def roc_before_and_after(check: ChannelCheck) -> Chart | Listing:
    if not check.has_both_classes:
        return areas_before_and_after(check)
    series = []
    for (name, roc), color in zip(_rocs(check).items(), (GREY, BLUE, RED), strict=True):
        at = thin(np.arange(len(roc.toi)))
        series.append(
            Series("line", f"{name}: area {roc.area:.3f}", roc.fpf[at], roc.tpf[at], color)
        )
    return Chart(_CHECK_TITLE, CLUTTER_DUG, TOI_FOUND, series, _check_caption(check))


def areas_before_and_after(check: ChannelCheck) -> Listing:
    rows = [
        [name, f"{roc.area:.3f}" if check.has_both_classes else "unknown"]
        for name, roc in _rocs(check).items()
    ]
    return Listing(_CHECK_TITLE, ["Ranking", "ROC area"], rows, _check_caption(check))


def _rocs(check: ChannelCheck) -> dict[str, EmpiricalRoc]:
    return {
        "L123, all channels": check.all_channels,
        "L123, automatic ranges": check.automatic,
        "The dig list": check.dig_list,
    }


def _check_caption(check: ChannelCheck) -> str:
    if not check.has_both_classes:
        return (
            "An ROC needs both classes, and the ranked anomalies with a result are "
            f"{check.n_toi:,} TOI and {check.n_clutter:,} clutter."
        )
    known = check.n_toi + check.n_clutter
    caption = f"From the {known:,} anomalies with a result."
    if known < check.n_ranked:
        caption += " Those were not dug at random, so this can flatter the ranking that chose them."
    return caption


def size_against_decay(site: SiteAnalysis, order: Ints) -> Chart:
    """`order` is that of the dig list."""
    order = order[np.isin(order, site.usable)]
    best, rest = (
        thin(part, _MOST_OF_A_KIND) for part in np.split(order, [max(1, len(order) // 10)])
    )
    series = []
    for name, entries, color in (("The rest", rest, BLUE), ("Best tenth", best, RED)):
        size, decay = size_and_decay(site.matched[entries])
        series.append(
            Series(
                "points",
                name,
                size,
                decay,
                color,
                symbol="circle" if color == BLUE else "triangle-up",
                labels=[site.ids[i] for i in entries],
            )
        )
    size, decay = size_and_decay(np.array([*site.library.values()]))
    series.append(
        Series("labelled", "Library", size, decay, GREY, symbol="square", labels=[*site.library])
    )
    caption = "Munitions are large and decay slowly. Click an anomaly to see it below."
    if n_unfitted := len(site.ids) - len(order):
        caption += f" It leaves out {n_unfitted:,} with no reliable polarizabilities."
    if (n_shown := len(best) + len(rest)) < len(order):
        caption += f" It shows {n_shown:,} of the {len(order):,}, spread evenly down the list."
    return Chart(
        "Size against decay",
        Axis("Size (early polarizability)", log=True),
        Axis("Decay (late over early)", log=True),
        series,
        caption,
        wide=True,
    )


def polarizabilities(site: SiteAnalysis, entry: int, standing: str) -> Chart:
    """`standing` says where the anomaly is in the dig list, and why."""
    name, library = [*site.library.items()][site.ranking.item[entry]]
    found, time_ms = np.abs(site.matched[entry]).astype(float), site.time_ms
    series = [Series("dashed", name, joined([time_ms] * 3), joined(library), GREY)]
    series += [Series("line", AXIS_NAMES[j], time_ms, found[j], PALETTE[j]) for j in range(3)]
    series.append(_ends(time_ms, found, POLARIZABILITY_TOLERANCE))
    depth = f", {site.depth_m[entry]:.2f} m deep" if np.isfinite(site.depth_m[entry]) else ""
    caption = f"{standing} L123 misfit {site.ranking.misfit[entry]:.2g}{depth}."
    return Chart(
        f"{site.ids[entry]} over its best match, {name}",
        TIME,
        polarizability_axis(np.vstack([library, found[:, :1] + 0 * library])),
        series,
        caption,
    )


def soundings(name: str, time_ms: Floats, fit: SoundingFit) -> Chart:
    by_strength = np.argsort(-np.abs(fit.observed[:, :5]).sum(axis=1))
    shown = by_strength[np.linspace(0, len(by_strength) * 0.7, 6).astype(int)]
    observed, fitted = np.abs(fit.observed[shown]), np.abs(fit.predicted[shown])
    series = [
        Series("dots", "Observed", np.tile(time_ms, len(shown)), observed.ravel()),
        Series("line", "Fitted", joined([time_ms] * len(shown)), joined(fitted), PALETTE[1]),
        Series("dashed", "Noise", time_ms, fit.std, GREY),
        _ends(time_ms, observed, DATA_TOLERANCE),
    ]
    caption = (
        f"Six of {len(by_strength)} decays, strong to weak. The data support "
        f"{count(fit.objects, 'object')}."
    )
    return Chart(
        f"{name}: soundings and fit", TIME, Axis("Size of the response", log=True), series, caption
    )


def _ends(time_ms: Floats, decays: Floats, tolerance: float) -> Series:
    last = reliability(log_size(decays), tolerance) - 1
    return Series(
        "points",
        "Reliable to here",
        time_ms[last],
        decays[np.arange(len(decays)), last],
        RED,
        symbol="x",
    )
