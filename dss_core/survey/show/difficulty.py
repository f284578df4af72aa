"""A site's DDD, among the published sites."""

from collections.abc import Sequence

import numpy as np

from dss_core.display.blocks import (
    BLUE,
    GREY,
    RED,
    Answer,
    Axis,
    Block,
    Chart,
    Figure,
    Listing,
    Marked,
    Series,
    Tone,
)
from dss_core.display.phrases import rounded
from dss_core.errors import name_some
from dss_core.survey import ddd as scale
from dss_core.survey.ddd import METRICS, NEEDED, FalseAlarmModel, SiteMetrics, published_sites

_TONES: dict[str, Tone] = dict(
    zip(scale.CATEGORIES, ("good", "good", "caution", "caution", "bad", "bad"), strict=True)
)
_MOST_ON_THE_LADDER = 30  # of the user's own sites
_DDD_AXIS = Axis("Degree of difficulty (DDD)", log=True)
_SHORT = (
    "ZMOS",
    "MSNR",
    "Pol. uncert.",
    "Pol. reliab.",
    "Pol. jitter",
    "Data misfit",
    "Data reliab.",
    "Data noise",
    "Data badness",
    "L123 misfit",
)


def answer(site: SiteMetrics) -> Answer:
    ddd = site.ddd
    if ddd is None:
        missing = [METRICS[name][0] for name in NEEDED if name not in site.values]
        figures = [
            Figure(
                METRICS[name][0],
                rounded(value),
                f"published median {rounded(scale.published_median(name))}",
            )
            for name, value in site.values.items()
        ]
        return Answer(
            "No DDD without soundings",
            f"Polarizabilities alone cannot give {name_some(missing, 9)}, which the DDD needs.",
            figures=figures,
        )
    category, model = scale.category(ddd), FalseAlarmModel.from_published()
    rate, low, high = model.predict(ddd, site.error_factor)
    harder = sum(other.ddd < ddd for other in published_sites())
    text = f"{site.site} is harder than {harder} of the {len(published_sites())} published sites."
    label, note = "Degree of difficulty (DDD)", "lower is easier"
    if site.error_factor > 1:
        label += ", estimated"
        ends = (ddd / site.error_factor, ddd * site.error_factor)
        note = f"from {rounded(ends[0])} to {rounded(ends[1])}"
        best, worst = (scale.category(end).lower() for end in ends)
        span = f"is all “{best}”" if best == worst else f"runs from “{best}” to “{worst}”"
        text += f" This is an estimate: its range {span}."
    warnings = []
    if not model.log_ddd.min() - 0.05 <= np.log(ddd) <= model.log_ddd.max() + 0.05:
        warnings.append(
            "No published site with ground truth has a DDD like this, so the rate is extrapolated."
        )
    return Answer(
        f"{category} site",
        text,
        _TONES[category],
        [
            Figure(label, rounded(ddd), note),
            Figure(
                "False alarm rate to expect",
                f"{rate:.0%}",
                f"{low:.0%} to {high:.0%}, at 9 sites in 10",
            ),
            Figure("Nearest published site", scale.nearest_published(ddd)[0].metrics.site),
        ],
        warnings,
        [
            "The false alarm rate is the share of clutter dug to reach the last TOI. It rests "
            f"on only {len(model.log_ddd)} published sites; predicting each from the others "
            f"was off by {100 * model.leave_one_out_error():.0f} percentage points on average.",
            "The DDD's formula was recovered from the table in SERDP MR-2226; it is not the "
            "authors' own.",
        ],
    )


def among_published(sites: Sequence[SiteMetrics]) -> list[Block]:
    """The first site is the one in focus. Sites with no DDD have no place here."""
    return [*placing(sites), *published_values(sites)]


def placing(sites: Sequence[SiteMetrics]) -> list[Block]:
    """Where the first site stands, what that means for its digs, and why."""
    if not (rated := _rated(sites)):
        return []
    site, ddd = rated[0]
    return [_ladder(rated), _expected_rate(site, ddd), _drivers(site)]


def published_values(sites: Sequence[SiteMetrics]) -> list[Block]:
    if not (rated := _rated(sites)):
        return []
    _, ddd = rated[0]
    return [_nearest(ddd), all_metrics(sites)]


def _rated(sites: Sequence[SiteMetrics]) -> list[tuple[SiteMetrics, float]]:
    return [(site, site.ddd) for site in sites if site.ddd is not None]


def _ladder(rated: Sequence[tuple[SiteMetrics, float]]) -> Chart:
    rows = sorted(
        [(p.ddd, p.metrics.site, False) for p in published_sites()]
        + [(ddd, site.site, True) for site, ddd in rated[:_MOST_ON_THE_LADDER]]
    )
    series = []
    for own, name, color in ((False, "Published", GREY), (True, "Yours", RED)):
        at = [i for i, row in enumerate(rows) if row[2] == own]
        series.append(
            Series(
                "labelled",
                name,
                [rows[i][0] for i in at],
                at,
                color,
                symbol="diamond" if own else "circle",
                labels=[rows[i][1] for i in at],
            )
        )
    site, ddd = rated[0]
    if site.error_factor > 1:
        row = rows.index((ddd, site.site, True))
        series.insert(
            0,
            Series(
                "band",
                "Range",
                [ddd / site.error_factor, ddd * site.error_factor],
                [row - 0.4] * 2,
                RED,
                [row + 0.4] * 2,
            ),
        )
    axis = Axis(
        _DDD_AXIS.title,
        log=True,
        limits=(min(rows[0][0], ddd / site.error_factor) / 1.5, rows[-1][0] * 20),
    )
    caption = ""
    if len(rated) > _MOST_ON_THE_LADDER:
        caption = f"{_MOST_ON_THE_LADDER} of your {len(rated):,} sites. “All the metrics” has all."
    return Chart("Among the published sites", axis, Axis(""), series, caption, n_rows=len(rows))


def _expected_rate(site: SiteMetrics, ddd: float) -> Chart:
    model, known = (
        FalseAlarmModel.from_published(),
        [p for p in published_sites() if p.false_alarm_rate],
    )
    grid = np.geomspace(min(0.4, ddd), max(20, ddd), 50)
    rate, low, high = model.predict(grid)
    series = [
        Series("band", "90% prediction interval", grid, low, BLUE, high),
        Series("line", "", grid, rate),
        Series(
            "points",
            "Published",
            [p.ddd for p in known],
            [p.false_alarm_rate or 0 for p in known],
            GREY,
            labels=[p.metrics.site for p in known],
        ),
        Series(
            "marker",
            "Yours",
            [ddd],
            [model.predict(ddd)[0]],
            RED,
            symbol="diamond",
            labels=[site.site],
        ),
    ]
    return Chart(
        "False alarm rate against difficulty",
        _DDD_AXIS,
        Axis("Clutter dug to reach the last TOI", percent=True),
        series,
    )


def _drivers(site: SiteMetrics) -> Listing:
    def effect(factor: float) -> Marked:
        return Marked(
            f"× {rounded(factor)}",
            "bad" if factor > 1.25 else "good" if factor < 0.8 else "neutral",
        )

    rows: list[list[str | Marked]] = [
        [
            METRICS[name][0],
            rounded(site.values[name]),
            rounded(scale.published_median(name)),
            effect(factor),
        ]
        for name, factor in scale.drivers(site)
    ]
    return Listing(
        "What drives the difficulty",
        ["Metric", "This site", "Published median", "Effect on the DDD"],
        rows,
        "Above 1 makes the site harder.",
    )


def _nearest(ddd: float) -> Listing:
    rows = [
        [
            p.metrics.site,
            rounded(p.ddd),
            p.smallest or "not given",
            f"{p.false_alarm_rate:.0%}" if p.false_alarm_rate else "no ground truth",
        ]
        for p in scale.nearest_published(ddd, 5)
    ]
    return Listing(
        "The nearest published sites",
        ["Site", "DDD", "Smallest munition", "False alarm rate"],
        rows,
        "How they turned out, with all three polarizabilities.",
    )


def all_metrics(sites: Sequence[SiteMetrics]) -> Listing:
    thirds = {
        name: np.quantile([p.metrics.values[name] for p in published_sites()], [1 / 3, 2 / 3])
        for name in METRICS
    }

    def cell(name: str, value: float | None) -> str | Marked:
        if value is None:
            return ""
        higher_is_easier = METRICS[name][1] < 0
        tones: tuple[Tone, ...] = (
            ("bad", "neutral", "good") if higher_is_easier else ("good", "neutral", "bad")
        )
        return Marked(rounded(value), tones[np.searchsorted(thirds[name], value)])

    entries = [(p.ddd, p.metrics.site, p.metrics) for p in published_sites()] + [
        (ddd, f"▶ {site.site}", site) for site, ddd in _rated(sites)
    ]
    rows = [
        [
            name,
            *(cell(metric, site.values.get(metric)) for metric in METRICS),
            rounded(ddd),
            Marked(scale.category(ddd), _TONES[scale.category(ddd)]),
        ]
        for ddd, name, site in sorted(entries, key=lambda entry: entry[0])
    ]
    caption = (
        "Yours are marked ▶. Green is the best third of the published values, and red the worst."
    )
    return Listing(
        "All the metrics", ["Site", *_SHORT, "DDD", "Category"], rows, caption, wide=True
    )
