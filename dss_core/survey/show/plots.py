"""All of a site's anomalies at once: by size and decay, and on the map."""

from typing import Literal

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.classify.reasons import Reason
from dss_core.display.blocks import GREY, PALETTE, RED, Axis, Chart, Series, Symbol, thin
from dss_core.stopdig.dig_list import Outcome
from dss_core.survey.flags import size_and_decay
from dss_core.survey.show.analysis import SurveyAnalysis

Colouring = Literal["match", "cluster", "result"]
COLOURINGS = {"match": "Match", "cluster": "Cluster", "result": "Dig result"}
Window = tuple[float, float, float, float]  # from and to along x, and then along y
Groups = list[tuple[str, str, Ints]]  # a name, a colour, and its anomalies in list order

_SYMBOLS: tuple[Symbol, ...] = ("triangle-up", "diamond", "square", "x")
_MOST_PLAIN, _MOST_COLOURED = 1500, 1500  # points; more slow the browser
_MOST_LABELS = 5  # more would lie on one another, so they show only under the pointer


def groups(analysis: SurveyAnalysis, by: Colouring, outcomes: Ints | None) -> Groups:
    """The first group is the plain one. `outcomes` holds each anomaly's dig result, if any."""
    ranked, rows = analysis.ranked, analysis.ranked.rows
    if by == "result":
        found = np.zeros(len(rows), int) if outcomes is None else outcomes[rows]
        return [
            ("Not dug", GREY, rows[found == Outcome.UNKNOWN]),
            ("Clutter", PALETTE[0], rows[found == Outcome.CLUTTER]),
            ("TOI", RED, rows[found == Outcome.TOI]),
        ]
    if by == "cluster":
        plain = "In no cluster"
        names = [f"Cluster {n}" if n else plain for n in analysis.flags.cluster[rows].tolist()]
    elif ranked.method == "classifier":
        plain = "No match"
        names = [_match(ranked.reasons[at], ranked.best_match[at]) or plain for at in rows.tolist()]
    else:  # a library match has a nearest munition for everything, so the best tenth is shown
        plain, is_early = "The rest", (ranked.rank > 0) & (ranked.rank <= len(rows) / 10)
        names = [ranked.best_match[at] if is_early[at] else plain for at in rows.tolist()]
    of_row, others = np.array(names), sorted({*names} - {plain})
    coloured = [(name, PALETTE[i % 6], rows[of_row == name]) for i, name in enumerate(others)]
    return [(plain, GREY, rows[of_row == plain]), *coloured]


def _match(reason: Reason | None, item: str) -> str | None:
    if reason == Reason.MATCHES_UNEXPECTED:
        return "Not expected"
    return item if reason in (Reason.MATCHES, Reason.MATCHES_BESIDE_CLUTTER) else None


def size_against_decay(analysis: SurveyAnalysis, shown: Groups, window: Window | None) -> Chart:
    munitions, flags = analysis.munitions, analysis.flags
    series, caption = _scattered(analysis, flags.size, flags.decay, shown, window)
    expected = slice(munitions.n_expected)
    of_library = size_and_decay(munitions.curves[expected], analysis.windows)
    names = munitions.names[expected]
    if len(names) <= _MOST_LABELS:
        series.append(Series("labelled", "", *of_library, GREY, symbol="square", labels=names))
    else:
        series.append(Series("marker", "Library", *of_library, GREY, symbol="square", labels=names))
    return Chart(
        "Size against decay",
        Axis("Size (early polarizability)", log=True),
        Axis("Decay (late over early)", log=True),
        series,
        f"Munitions are large and decay slowly. {caption}",
    )


def site_plot(analysis: SurveyAnalysis, shown: Groups, window: Window | None) -> Chart:
    axes = Axis("Easting"), Axis("Northing")
    if analysis.easting is None or analysis.northing is None:
        return Chart("The site", *axes, caption="The file has no coordinates.")
    series, caption = _scattered(analysis, analysis.easting, analysis.northing, shown, window)
    return Chart("The site", *axes, series, caption, equal_scale=True)


def _scattered(
    analysis: SurveyAnalysis, x: Floats, y: Floats, shown: Groups, window: Window | None
) -> tuple[list[Series], str]:
    """Of a crowd, some are drawn, spread evenly down the list. Zooming in draws more of them."""
    in_view = np.isfinite(x) & np.isfinite(y)
    n_unplaced = int(np.sum(~in_view))
    if window:
        in_view &= (window[0] <= x) & (x <= window[1]) & (window[2] <= y) & (y <= window[3])
    series, n_drawn = [], 0
    for number, (name, color, members) in enumerate(shown):
        most = max(_MOST_COLOURED // (len(shown) - 1), 300) if number else _MOST_PLAIN
        drawn = thin(members[in_view[members]], most)
        n_drawn += len(drawn)
        series.append(
            Series(
                "points" if number else "dots",
                name,
                x[drawn],
                y[drawn],
                color,
                symbol=_SYMBOLS[(number - 1) % len(_SYMBOLS)] if number else "circle",
                labels=[analysis.site.ids[at] for at in drawn.tolist()],
            )
        )
    caption = "Drag to zoom; click an anomaly to see it."
    if n_drawn < in_view.sum():
        caption += f" It shows {n_drawn:,} of {in_view.sum():,}; zoom in for the rest."
    if n_unplaced:
        caption += f" It leaves out {n_unplaced:,} with no such values."
    return series, caption
