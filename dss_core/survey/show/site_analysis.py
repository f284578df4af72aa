"""A site's anomalies: their reliability, the channel ranges, and how the rankings fare."""

import numpy as np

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
    thin,
)
from dss_core.emi.show import AXIS_NAMES
from dss_core.roc.empirical import EmpiricalRoc
from dss_core.survey.inputs import Setup
from dss_core.survey.site import ChannelCheck, SiteAnalysis

_CHECK_TITLE = "The rankings against the dig results"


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
    note = (
        f"Inverted for a {setup.sensor.name} at a height of {setup.sensor.height_m:g} m "
        f"({setup.height_from}), with the noise of {setup.background.n_used:,} backgrounds."
    )
    if setup.nearest_in:
        note += (
            f" The background drifts by {setup.drift:.2g} times its noise, so each sounding has "
            f"those nearest in {setup.nearest_in} taken off."
        )
    return note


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
