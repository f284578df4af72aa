"""A site's ranking as a dig list, and field results matched back to its anomalies."""

import numpy as np

from dss_core.arrays import Floats, Ints
from dss_core.stopdig.entry import read_dig_list
from dss_core.survey.site import SiteAnalysis
from dss_core.tables.reading import Source
from dss_core.tables.writing import Columns, table_bytes


def columns(
    site: SiteAnalysis, easting: Floats | None = None, northing: Floats | None = None
) -> Columns:
    """Cannot-analyze anomalies come first, each with its reason. None is an empty cell."""
    unusable, items = np.flatnonzero(np.isinf(site.ranking.misfit)).tolist(), [*site.library]
    ranked = site.dig_order.tolist()
    rows, blank = unusable + ranked, [None] * len(unusable)
    table: dict[str, list[object]] = {
        "target_id": [site.ids[i] for i in rows],
        "rank": [*blank, *range(1, len(ranked) + 1)],
        "category": ["cannot analyze" if site.problems[i] else None for i in rows],
        "misfit": [*blank, *(float(f"{value:.5g}") for value in site.ranking.misfit[ranked])],
        "best_match": [*blank, *(items[item] for item in site.ranking.item[ranked])],
    }
    optional = {"depth_m": site.depth_m.round(2), "easting": easting, "northing": northing}
    for title, values in optional.items():
        if values is not None and np.isfinite(values).any():
            table[title] = [each if np.isfinite(each) else None for each in values[rows].tolist()]
    return table | {"note": [site.problems[i] or None for i in rows], "result": [None] * len(rows)}


def dig_list(
    site: SiteAnalysis, name: str, easting: Floats | None = None, northing: Floats | None = None
) -> bytes:
    return table_bytes(name, columns(site, easting, northing), ["target_id"])


def outcomes(site: SiteAnalysis, results: Source) -> Ints:
    """The Outcome of each anomaly, in the order of the site's IDs."""
    file = read_dig_list(Source(site.metrics.site, dig_list(site, "list.csv")), [results])
    found = np.zeros(len(site.ids), np.int64)
    found[np.append(np.flatnonzero(np.isinf(site.ranking.misfit)), site.dig_order)[file.rows]] = (
        file.digs.outcome
    )
    return found
